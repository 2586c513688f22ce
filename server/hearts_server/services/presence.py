"""Which Play stream is a player's newest, and whether they are listening for turns at all."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from hearts_server.services.settings import HOUR, SECOND
from hearts_server.store.kind import packed
from hearts_server.store.store import Store


class _Line(Struct, frozen=True):
    stream: int  # grows with each new stream
    connected_until: int


class Presence:
    def __init__(self, store: Store) -> None:
        self._documents = store.documents(packed("line", _Line, expiry=lambda line: line.connected_until + HOUR))

    async def connected(self, players: Iterable[str]) -> list[bool]:
        """Whether each has a Play stream open or is polling ListTurns, to within about 25 seconds."""
        ids = list(players)
        lines = zip(ids, await self._documents.get_many(ids), strict=True)
        return [line is not None and line.connected_until > self._documents.now(id) for id, line in lines]

    async def claim(self, player: str, on_replaced: Callable[[], None]) -> tuple[int, Callable[[], None]]:
        """Become the player's newest stream. Returns its number, and what to call when it ends."""
        line = await self._documents.update(
            player, lambda old, now: _Line(max(now, old.stream + 1 if old else 0), now + 25 * SECOND)
        )

        def check(latest: _Line | None) -> None:
            if latest and latest.stream > line.stream:
                on_replaced()

        def hang_up(latest: _Line | None, now: int) -> _Line | None:
            return _Line(line.stream, now) if latest and latest.stream == line.stream else latest

        def release() -> None:
            stop()
            self._documents.submit(player, hang_up, lambda _: None)

        stop = self._documents.follow(player, check)
        self._documents.submit(player, None, lambda got: check(got if isinstance(got, _Line) else None))
        return line.stream, release

    def renew(self, player: str, stream: int = 0, extra: int = 0) -> None:
        """Count the player as connected for at least ten seconds and `extra` milliseconds more."""

        def renewed(line: _Line | None, now: int) -> _Line:
            if line and line.stream >= stream and line.connected_until > now + extra + 12 * SECOND:
                return line
            return _Line(max(stream, line.stream if line else 0), now + extra + 25 * SECOND)

        self._documents.submit(player, renewed, lambda _: None)

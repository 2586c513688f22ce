"""One player's open matches, kept current for as long as a call needs them."""

from collections.abc import Callable
from functools import partial

from hearts_server.errors import Reason, Refusal
from hearts_server.matches.match import Match
from hearts_server.services.matches import Matches
from hearts_server.store.ledgers import Ledgers, Shelf

_PAGE = 1_000


class Agenda:
    """Calls `on_match` with each match as it is first read and after every change, and `wake` to ask for `catch_up`.

    A match that has ended is reported once and then dropped.
    """

    def __init__(
        self,
        player: str,
        matches: Matches,
        ledgers: Ledgers,
        on_match: Callable[[Match], None],
        wake: Callable[[], None],
    ) -> None:
        self.is_behind = True
        self._player, self._documents, self._ledgers = player, matches.documents, ledgers
        self._on_match, self._wake = on_match, wake
        self._position = 0
        self._stops: dict[str, Callable[[], None]] = {}
        self._stop_ledger: Callable[[], None] | None = None

    async def catch_up(self) -> None:
        """Take in the matches that the player has joined since the last call."""
        if self._stop_ledger is None:
            self._stop_ledger = await self._ledgers.follow(self._player, self._fall_behind)
        self.is_behind = False
        while True:
            rows = await self._ledgers.page(self._player, Shelf.OPEN, self._position, _PAGE)
            new = [id for id, _ in rows if id not in self._stops]
            for id in new:
                self._stops[id] = self._documents.follow(id, partial(self._changed, id))
            for id, outcome in zip(new, await self._documents.try_many(new), strict=True):
                if isinstance(outcome, Refusal) and outcome.reason is Reason.DAMAGED_DATA:
                    continue  # one broken match must not keep the player from the others
                if isinstance(outcome, Exception):
                    raise outcome
                if id in self._stops:
                    self._changed(id, self._documents.latest(id))
            self._position = rows[-1][1] if rows else self._position
            if len(rows) < _PAGE:
                return

    def close(self) -> None:
        for stop in filter(None, (*self._stops.values(), self._stop_ledger)):
            stop()
        self._stops.clear()

    def _fall_behind(self) -> None:
        self.is_behind = True
        self._wake()

    def _changed(self, id: str, match: Match | None) -> None:
        if match is not None:
            self._on_match(match)
            if match.ended and id in self._stops:
                self._stops.pop(id)()

"""Renaming, banning and erasing a player, and carrying that to their matches.

The newest matches are done at once. A few seconds later, when no replica still trusts an old copy of the player, their
deadline goes through all of them a page at a time, so the work finishes whichever replica dies.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec.structs import replace

from hearts_server.errors import Reason, Refusal
from hearts_server.logs import log
from hearts_server.matches.log import renamed
from hearts_server.matches.match import Match
from hearts_server.matches.seating import leave
from hearts_server.services.applications import Applications
from hearts_server.services.door import Door
from hearts_server.services.matches import Matches
from hearts_server.services.players import Player, Players
from hearts_server.services.settings import SECOND
from hearts_server.services.text import checked_name
from hearts_server.store.ledgers import Ledgers, Shelf

_PAGE = 25
_SHELVES = tuple(Shelf)


class Profiles:
    def __init__(
        self, players: Players, applications: Applications, matches: Matches, ledgers: Ledgers, door: Door
    ) -> None:
        self._players, self._applications, self._matches = players, applications, matches
        self._ledgers, self._door = ledgers, door
        players.documents.on_due = self._carry_on
        # Each is awaited after a player is renamed, banned or erased, at least once and until it succeeds.
        self.on_changed: list[Callable[[Player], Awaitable[None]]] = []

    async def rename(self, id: str, name: str) -> Player:
        name = checked_name(name)
        return await self._change(id, lambda player: replace(player, name=name))

    async def set_banned(self, id: str, banned: bool) -> Player:
        log.info("player banned" if banned else "player unbanned", player_id=id)
        return await self._change(id, lambda player: replace(player, banned=banned))

    async def erase(self, id: str) -> None:
        await self._change(id, lambda player: replace(player, name="", tokens=(), erased=True))
        log.info("player erased", player_id=id)

    async def _change(self, id: str, change: Callable[[Player], Player]) -> Player:
        def owing(player: Player, now: int) -> Player:
            changed = change(player)
            return player if changed == player else replace(changed, owed=now + 4 * SECOND, progress=(0, 0))

        player = await self._players.change(id, owing)
        self._door.forget(id)
        if player.owed:
            await self._tell(player)
            for shelf in _SHELVES:
                await self._carry(player, await self._ledgers.page(id, shelf, 0, _PAGE, newest_first=True))
        return player

    async def _carry_on(self, id: str) -> None:
        player = await self._players.documents.get(id)
        if player is None or not 0 < player.owed <= self._players.documents.now(id):
            return
        shelf, position = player.progress
        after: Player | None
        if player.progress == (0, 0):
            await self._tell(player)
        if shelf < len(_SHELVES):
            rows = await self._ledgers.page(id, _SHELVES[shelf], position, _PAGE)
            await self._carry(player, rows)
            after = replace(player, progress=(shelf, rows[-1][1]) if rows else (shelf + 1, 0))
        else:
            if player.erased:
                await self._applications.forget_user(player)
                await self._ledgers.close(id)
            after = None if player.erased else replace(player, owed=0, progress=(0, 0))
        # If the player changed meanwhile, their deadline still stands and this step is done again.
        await self._players.documents.update(id, lambda latest, _: after if latest == player else latest)

    async def _tell(self, player: Player) -> None:
        for hook in self.on_changed:
            await hook(player)

    async def _carry(self, player: Player, rows: list[tuple[str, int]]) -> None:
        def carried(match: Match, now: int) -> Match:
            if player.erased or player.banned:
                with suppress(Refusal):  # not theirs to leave
                    match = leave(match, player.id, now)
            return renamed(match, player.id, player.name)

        for id, _ in rows:
            try:
                await self._matches.change(id, carried)
            except Refusal as refusal:
                if refusal.reason not in (Reason.MATCH_NOT_FOUND, Reason.DAMAGED_DATA):
                    raise

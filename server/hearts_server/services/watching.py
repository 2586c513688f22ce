"""Following one match's events, and one owner's lists of matches."""

from collections.abc import AsyncGenerator
from time import monotonic

from hearts_server.matches.events import Event, events_after
from hearts_server.matches.log import steps
from hearts_server.matches.match import Match
from hearts_server.matches.seating import belongs
from hearts_server.services import ids
from hearts_server.services.credentials import Caller, Role
from hearts_server.services.matches import Matches, match_not_found
from hearts_server.services.streams import Streams
from hearts_server.store.ledgers import Ledgers, Shelf

HEARTBEAT_SECONDS = 10


class Watching:
    def __init__(self, matches: Matches, ledgers: Ledgers, streams: Streams) -> None:
        self._matches, self._ledgers, self._streams = matches, ledgers, streams

    async def events(
        self, caller: Caller, address: str, id: str, cursor: str, linger: bool
    ) -> AsyncGenerator[tuple[list[Event], Match | None]]:
        """What is new and the match after it, or nothing for a heartbeat. A slow reader gets more at a time."""
        if not ids.is_id(id):
            raise match_not_found()
        async with self._streams.open("watch", caller, address) as stream:
            stop = self._matches.documents.follow(id, stream.wake)
            try:
                match, told = await self._matches.read(caller, id), None
                while True:
                    events = events_after(match, caller.id, cursor, told)
                    if match.ended and not linger:
                        yield _up_to_the_end(events, match)
                        return
                    if events or told is None:
                        beat = monotonic() + HEARTBEAT_SECONDS
                        yield events, match
                    elif monotonic() >= beat:
                        beat = monotonic() + HEARTBEAT_SECONDS
                        yield [], None
                    told, cursor = match, match.cursor
                    await stream.sleep(beat)
                    match = await self._matches.admit(caller, self._matches.documents.latest(id))
            finally:
                stop()

    async def listed(self, caller: Caller, shelf: Shelf, before: int, size: int) -> tuple[list[Match], int]:
        """A page of the caller's matches, newest first, and the position to go on from, or zero."""
        owner = caller.require(Role.PLAYER, Role.APPLICATION)
        rows = await self._ledgers.page(owner, shelf, before, size, newest_first=True)
        found = await self._matches.find_many(id for id, _ in rows)
        wanted = [m for m in found if m and belongs(m, owner) and bool(m.ended) == (shelf is Shelf.ENDED)]
        return wanted, rows[-1][1] if len(rows) == size else 0

    async def results(self, caller: Caller, after: int, size: int, wait: int) -> tuple[list[tuple[Match, int]], int]:
        """The caller's next ended matches with their positions, and the position to go on from."""
        owner, until = caller.require(Role.PLAYER, Role.APPLICATION), monotonic() + wait / 1000
        results, after = await self._results(owner, after, size)
        if results or not wait:
            return results, after
        async with self._streams.open("results", caller) as stream:
            stop = await self._ledgers.follow(owner, stream.wake)
            try:
                while True:
                    results, after = await self._results(owner, after, size)
                    if results or monotonic() >= until:
                        return results, after
                    await stream.sleep(until)
            finally:
                stop()

    async def _results(self, owner: str, after: int, size: int) -> tuple[list[tuple[Match, int]], int]:
        while rows := await self._ledgers.page(owner, Shelf.ENDED, after, size):
            found = await self._matches.find_many(id for id, _ in rows)
            after = rows[-1][1]
            results = [(match, row[1]) for match, row in zip(found, rows, strict=True) if match and match.ended]
            if results:
                return results, after
        return [], after


def _up_to_the_end(events: list[Event], match: Match) -> tuple[list[Event], Match]:
    """Leaves out what was said after the end, from the view's cursor too, unless the reader is already past it."""
    if match.table.phrases or match.table.rematch:
        ending = next(after for _, _, after in steps(match.log) if after.ended)
        if match.sequence - len(events) <= ending.sequence:
            return [event for event in events if event.sequence <= ending.sequence], ending
    return events, match

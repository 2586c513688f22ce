"""The quick-match queue.

The queue is one stored value, so taking players out of it and naming their match is one atomic step. Making that match
is then owed: whoever formed the table does it, or else the queue's deadline. A table stays in the queue for a while
after that, until every replica would find it under each player's own name. So nobody is seated twice.
"""

import asyncio
import random
from contextlib import suppress
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace

from hearts_server.matches.match import SPECTATOR, Match, Seat
from hearts_server.matches.seating import STAND_IN
from hearts_server.services import ids
from hearts_server.services.credentials import Caller
from hearts_server.services.limits import Limits
from hearts_server.services.matches import Matches
from hearts_server.services.players import Players
from hearts_server.services.settings import HOUR, SECOND, Settings
from hearts_server.services.tables import fresh_setup
from hearts_server.store.kind import packed
from hearts_server.store.store import Store

LONGEST_CALL = 3 * SECOND
_DROPPED_AFTER = 5 * SECOND
_TABLE_STAYS = 20 * SECOND
_BOT_DELAY = 800


class _Ticket(Struct, frozen=True):
    player: str
    joined: int
    here_until: int


class _Table(Struct, frozen=True):
    match_id: str
    tickets: tuple[_Ticket, ...]
    formed: int
    made: int = 0


class _Queue(Struct, frozen=True):
    changed: int
    waiting: tuple[_Ticket, ...] = ()
    tables: tuple[_Table, ...] = ()

    def table_of(self, player: str) -> _Table | None:
        return next((t for t in reversed(self.tables) if any(player == ticket.player for ticket in t.tickets)), None)


class _Placement(Struct, frozen=True):
    """A player's latest quick match."""

    match_id: str
    formed: int


class Standing(Struct, frozen=True):
    """How the wait is going."""

    waiting: int
    bots_in: int


class QuickMatch:
    def __init__(self, settings: Settings, store: Store, players: Players, matches: Matches, limits: Limits) -> None:
        self._settings, self._players, self._matches, self._limits = settings, players, matches, limits
        self._queues = store.documents(packed("queue", _Queue, due=_owed, expiry=_expiry))
        self._queues.on_due = self._make_owed_matches
        self._placements = store.documents(
            packed("placement", _Placement, expiry=lambda placement: placement.formed + settings.idle_lifetime)
        )

    async def join(self, caller: Caller, wait: int) -> Match | Standing:
        player, id = await self._players.calling(caller), _queue_id(caller)
        await self._limits.check_open_matches(caller)
        until, changed = monotonic() + wait / 1000, asyncio.Event()
        stop = self._queues.follow(id, lambda _: changed.set())
        try:
            while True:
                checked = self._queues.now(id)
                finished_with, match = await self._current(player.id)
                if match:
                    return match
                ticket = _Ticket(player.id, checked, checked + wait + _DROPPED_AFTER)
                queue = await self._enqueue(id, ticket, finished_with)
                while (standing := self._standing(queue, player.id)) and standing.bots_in:
                    if monotonic() >= until:
                        return standing
                    with suppress(TimeoutError):
                        async with asyncio.timeout(min(until - monotonic(), standing.bots_in / 1000)):
                            await changed.wait()
                    changed.clear()
                    queue = self._queues.latest(id) or _Queue(0)
                table = queue.table_of(player.id)
                if table and table.match_id != finished_with:
                    return await self._make_match(id, table)
                if standing is None:  # they left the queue by another call
                    return Standing(0, 0)
        finally:
            stop()

    async def leave(self, caller: Caller) -> str:
        """The id of the caller's match if it is too late, or else empty."""
        player, id = (await self._players.calling(caller)).id, _queue_id(caller)

        def without(queue: _Queue | None, now: int) -> _Queue | None:
            if queue is None or all(ticket.player != player for ticket in queue.waiting):
                return queue
            return replace(queue, changed=now, waiting=tuple(t for t in queue.waiting if t.player != player))

        queue = await self._queues.update(id, without)
        if queue and (table := queue.table_of(player)) and not table.made:
            await self._make_match(id, table)
        _, match = await self._current(player)
        return match.setup.id if match else ""

    async def _current(self, player: str) -> tuple[str, Match | None]:
        """The id of the player's latest quick match, and the match if they are still in it."""
        placement = await self._placements.get(player)
        match = await self._matches.find(placement.match_id) if placement else None
        seat = match.seat_of(player) if match and not match.ended else SPECTATOR
        is_playing = match and seat != SPECTATOR and not match.table.seats[seat].left
        return placement.match_id if placement else "", match if is_playing else None

    async def _enqueue(self, id: str, ticket: _Ticket, finished_with: str) -> _Queue:
        match_id = ids.new_id(ids.MATCH)

        def enqueue(old: _Queue | None, now: int) -> _Queue:
            queue = old or _Queue(now)
            table = queue.table_of(ticket.player)
            # After a long pause, a table of this player's may have come and gone since their placement was read.
            if (table and table.match_id != finished_with) or now - ticket.joined > _TABLE_STAYS // 2:
                return queue
            waiting = {other.player: other for other in queue.waiting if other.here_until > now}
            mine = waiting[ticket.player] = replace(ticket, joined=waiting.get(ticket.player, ticket).joined)
            tables = tuple(table for table in queue.tables if not table.made or table.made + _TABLE_STAYS > now)
            if len(waiting) == 4 or now - mine.joined >= self._settings.quick_match_wait:
                return _Queue(now, (), (*tables, _Table(match_id, tuple(waiting.values()), now)))
            return _Queue(now, tuple(waiting.values()), tables)

        return await self._queues.update(id, enqueue)

    def _standing(self, queue: _Queue, player: str) -> Standing | None:
        now = self._queues.now("")
        here = {ticket.player: ticket for ticket in queue.waiting if ticket.here_until > now or ticket.player == player}
        if player not in here:
            return None
        return Standing(len(here), max(here[player].joined + self._settings.quick_match_wait - now, 0))

    async def _make_owed_matches(self, id: str) -> None:
        queue = await self._queues.get(id)
        for table in queue.tables if queue else ():
            if not table.made:
                await self._make_match(id, table)

    async def _make_match(self, id: str, table: _Table) -> Match:
        players = await asyncio.gather(*[self._players.find(ticket.player) for ticket in table.tickets])
        seats = [Seat(player.id, player.name) for player in players if player and not player.banned]
        seats += [Seat(bot=STAND_IN)] * (4 - len(seats))
        random.shuffle(seats)
        setup = replace(
            fresh_setup(table.match_id),
            application="" if id == "guests" else id,
            turn_timeout=self._settings.public_turn_timeout,
            bot_delay=_BOT_DELAY,
            no_hints=True,
        )
        match, placement = await self._matches.arrange(setup, seats), _Placement(table.match_id, table.formed)

        def place(old: _Placement | None, _: int) -> _Placement:
            return old if old and old.formed > placement.formed else placement

        def mark(queue: _Queue | None, now: int) -> _Queue | None:
            if queue is None or table not in queue.tables or table.made:
                return queue
            return replace(queue, tables=tuple(replace(t, made=now) if t == table else t for t in queue.tables))

        await asyncio.gather(*[self._placements.update(ticket.player, place) for ticket in table.tickets])
        await self._queues.update(id, mark)
        return match


def _queue_id(caller: Caller) -> str:
    """An application's players meet only each other."""
    return caller.application or "guests"


def _owed(queue: _Queue) -> int | None:
    return min((table.formed + SECOND for table in queue.tables if not table.made), default=None)


def _expiry(queue: _Queue) -> int | None:
    return None if _owed(queue) else queue.changed + HOUR

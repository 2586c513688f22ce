"""Stored matches: reading, changing and moving in them, and keeping the lists that mention them true."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence

from hearts_server import metrics
from hearts_server.errors import Reason, Refusal
from hearts_server.logs import log
from hearts_server.matches import seating
from hearts_server.matches.clock import next_move_due
from hearts_server.matches.entries import Settled
from hearts_server.matches.log import append, read_match
from hearts_server.matches.match import SPECTATOR, EndCause, Match, Phase, Seat, Setup
from hearts_server.matches.moves import make_move
from hearts_server.services import ids
from hearts_server.services.autoplay import with_bot_moves, with_replacement
from hearts_server.services.credentials import Caller, Role
from hearts_server.services.invites import Invites
from hearts_server.services.players import Players
from hearts_server.services.settings import DAY, MINUTE, SECOND, Settings
from hearts_server.store.index import Index
from hearts_server.store.kind import Kind
from hearts_server.store.ledgers import Owner, Shelf
from hearts_server.store.store import Store

STATISTICS = ("matches", "wins", "hands", "points", "moons")


class Move:
    """One player's move, as a change to a stored match. Afterwards, `fault` says if it was replaced as illegal."""

    __slots__ = ("_is_pass", "_names", "_player", "fault", "made", "turn")

    def __init__(self, player: str, names: Sequence[str], is_pass: bool, turn: int) -> None:
        self._player, self._names, self._is_pass, self.turn = player, names, is_pass, turn
        self.fault: Refusal | None = None
        self.made = 0  # this move and the bots' moves that followed it

    def __call__(self, before: Match | None, now: int) -> Match:
        if before is None:
            raise match_not_found()
        seat, self.fault, self.made = seating.seat_of(before, self._player), None, 0
        try:
            match = make_move(before, seat, self._names, self._is_pass, self.turn, now)
        except Refusal as refusal:
            if not before.setup.tournament or seat not in before.to_act or refusal.reason is Reason.STALE_TURN:
                raise
            match, self.fault = with_replacement(before, seat, refusal, now), refusal
        if match is before:
            return before
        match = with_bot_moves(match, now)
        self.made = match.moves - before.moves
        return match


class Matches:
    def __init__(self, settings: Settings, store: Store, players: Players, invites: Invites) -> None:
        self._settings, self._store, self._players, self._invites = settings, store, players, invites
        # Idle deadlines are rounded up to this, so that most moves leave theirs as it is, which Redis does not log.
        self._idle_step = min(min(settings.waiting_lifetime, settings.idle_lifetime) // 1000 or 1, MINUTE)
        self.documents = store.documents(Kind("match", lambda match: match.log, read_match, self._due, self._expiry))
        # Each is awaited after a match ends, at least once and until it succeeds.
        self.on_ended: list[Callable[[Match], Awaitable[None]]] = []
        # Whether someone outside a tournament's `no_spectators` match may read it.
        self.tournament_admits: Callable[[Match, Caller], Awaitable[bool]] | None = None

    def now(self, match: Match) -> int:
        return self.documents.now(match.setup.id)

    async def find(self, id: str) -> Match | None:
        return await self.documents.get(id) if ids.is_id(id) else None

    async def find_many(self, ids: Iterable[str]) -> list[Match | None]:
        """For lists: a match that is damaged counts as missing, so that it hides no others."""
        found: list[Match | None] = []
        for outcome in await self.documents.try_many(ids):
            if isinstance(outcome, BaseException) and getattr(outcome, "reason", None) is not Reason.DAMAGED_DATA:
                raise outcome
            found.append(outcome if isinstance(outcome, Match) else None)
        return found

    async def read(self, caller: Caller, id: str) -> Match:
        """Raises MATCH_NOT_FOUND, NO_SPECTATORS or OTHER_APPLICATION."""
        return await self.admit(caller, await self.find(id))

    async def admit(self, caller: Caller, match: Match | None) -> Match:
        if match is None:
            raise match_not_found()
        if seating.belongs(match, caller.id) or caller.role is Role.OPERATOR:
            return match
        if match.setup.tournament and self.tournament_admits and await self.tournament_admits(match, caller):
            return match
        if caller.role is Role.APPLICATION:
            raise other_application()
        if match.setup.no_spectators:
            raise Refusal(Reason.NO_SPECTATORS, "Only this match's own players may read it; send a player's token.")
        return match

    async def arrange(self, setup: Setup, seats: Sequence[Seat]) -> Match:
        """Create a match, or return the one that has this id already."""
        match = await self._update(setup.id, lambda match, now: match or seating.create(setup, seats, now))
        log.info("match created", match_id=setup.id)
        return match

    async def change(self, id: str, command: Callable[[Match, int], Match]) -> Match:
        def checked(match: Match | None, now: int) -> Match:
            if match is None:
                raise match_not_found()
            return command(match, now)

        if not ids.is_id(id):
            raise match_not_found()
        return await self._update(id, checked)

    async def move(self, id: str, move: Move) -> Match:
        if not ids.is_id(id):
            raise match_not_found()
        match = await self.documents.update(id, move)
        metrics.MOVES.inc(move.made)
        if move.fault:
            raise move.fault
        return match

    async def delete(self, id: str) -> None:
        """Remove a match for good, ending it first so that nobody's list of open matches keeps it."""
        if await self.find(id):
            await self.change(id, lambda match, now: seating.abandon(match, EndCause.CANCELLED, now))
            await self.documents.update(id, lambda *_: None)

    def public_tables(self, application: str) -> Index:
        return self._store.index(f"public-{application}")

    def idle_until(self, match: Match) -> int:
        if match.setup.tournament:  # its tournament ends it
            return match.time + 36_500 * DAY
        waiting = match.phase is Phase.WAITING
        return match.time + (self._settings.waiting_lifetime if waiting else self._settings.idle_lifetime)

    async def _update(self, id: str, command: Callable[[Match | None, int], Match]) -> Match:
        made = 0

        def step(before: Match | None, now: int) -> Match:
            nonlocal made
            match = command(before, now)
            if match is not before:
                match = with_bot_moves(match, now)
            made = match.moves - (before.moves if before else 0)
            return match

        match = await self.documents.update(id, step)
        metrics.MOVES.inc(made)
        if not match.is_settled:
            await self._settle(match)
        return match

    async def _settle(self, match: Match) -> None:
        """Do what is owed outside the match's partition. Until this is noted in the match, its deadline stays near."""
        setup, revision = match.setup, match.table.revision
        work = [self._store.ledgers.enter(setup.id, revision, self._owners(match))]
        if setup.invite:
            work.append(self._invites.settle(match))
        if setup.public:
            index = self.public_tables(setup.application)
            work.append(index.add(setup.id) if match.phase is Phase.WAITING else index.remove(setup.id))
        await asyncio.gather(*work)
        if match.ended:
            for hook in self.on_ended:
                await hook(match)
            log.info("match ended", match_id=setup.id, cause=match.end_cause and match.end_cause.name)
        await self.documents.update(
            setup.id, lambda m, now: append(m, Settled(revision), now) if m and m.table.settled < revision else m
        )

    def _owners(self, match: Match) -> list[Owner]:
        setup, owners = match.setup, []
        for id in dict.fromkeys(filter(None, (*match.table.known, setup.creator, setup.application))):
            shelves: tuple[Shelf, ...] = (Shelf.OPEN,)
            if match.ended and not seating.belongs(match, id):
                shelves = (Shelf.TRACES,)
            elif match.ended:
                shelves = (
                    (Shelf.ENDED, Shelf.TRACES) if setup.tournament and id in match.table.known else (Shelf.ENDED,)
                )
            lifetimes = self._players.ledger_lifetime(id), self._settings.ended_lifetime
            owners.append(Owner(id, *lifetimes, shelves, _is_committed(match, id), _statistics(match, id)))
        return owners

    def _due(self, match: Match) -> int | None:
        if match.ended:
            return None if match.is_settled else match.ended
        if match.is_settled:
            idle = self.idle_until(match)
            idle += -idle % self._idle_step
        else:
            idle = match.time + SECOND
        return min(next_move_due(match) or idle, idle)

    def _expiry(self, match: Match) -> int | None:
        if match.ended and match.is_settled and not match.setup.tournament:
            return match.ended + self._settings.ended_lifetime
        return None


def _is_committed(match: Match, owner: str) -> bool:
    """Only what they chose and have not left counts, or a stranger could use up their limit with reservations."""
    if match.setup.tournament:
        return False
    seat = match.seat_of(owner)
    return (
        owner in (match.table.host, match.setup.application) if seat == SPECTATOR else not match.table.seats[seat].left
    )


def _statistics(match: Match, player: str) -> tuple[int, ...]:
    """What the match adds to each of STATISTICS."""
    seat = match.seat_of(player)
    if seat == SPECTATOR or match.phase is not Phase.FINISHED or match.setup.fixed:
        return ()
    won = seat in match.winners and not match.table.seats[seat].left
    moons = sum(result.moon_shooter == seat for result in match.results)
    return 1, int(won), len(match.results), match.scores[seat], moons


def match_not_found() -> Refusal:
    return Refusal(Reason.MATCH_NOT_FOUND, "There is no match with that id, or it has expired; check the id.")


def other_application() -> Refusal:
    return Refusal(Reason.OTHER_APPLICATION, "That match is outside your application; use one of its own.")

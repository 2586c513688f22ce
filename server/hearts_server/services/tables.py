"""Getting people to a table: creating, joining and rematches."""

import secrets
from collections.abc import Sequence
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from hearts.v1.match_service_pb2 import CreateMatchRequest, JoinMatchRequest, SeatRequest
from hearts_server.bots.catalog import check_bot
from hearts_server.errors import Reason, Refusal, quoted
from hearts_server.matches import seating, talk
from hearts_server.matches.match import SPECTATOR, Match, Phase, Seat, Setup
from hearts_server.rules.deal import digest
from hearts_server.rules.house import MOST_HANDS
from hearts_server.services import ids
from hearts_server.services.credentials import Caller, Role
from hearts_server.services.invites import Invites, invite_not_found
from hearts_server.services.limits import Limits
from hearts_server.services.matches import Matches, match_not_found, other_application
from hearts_server.services.players import Players
from hearts_server.services.settings import DAY, SECOND, Settings
from hearts_server.services.text import checked_labels, checked_text
from hearts_server.store.kind import packed
from hearts_server.store.store import Store
from hearts_server.wire.rules import deal_from, rules_from
from hearts_server.wire.times import milliseconds_from


class _Request(Struct, frozen=True):
    """A CreateMatch that may come again."""

    body: bytes  # its hash
    match_id: str
    time: int


def fresh_setup(id: str) -> Setup:
    """The default game, with its own secret and its own random numbers."""
    return Setup(id, 0, tuple(secrets.randbits(64) for _ in range(4)), secret=secrets.token_hex(32))


class Tables:
    def __init__(
        self, settings: Settings, store: Store, players: Players, matches: Matches, invites: Invites, limits: Limits
    ) -> None:
        self._settings, self._players, self._matches = settings, players, matches
        self._invites, self._limits = invites, limits
        self._requests = store.documents(packed("request", _Request, expiry=lambda request: request.time + DAY))

    async def create(self, caller: Caller, request: CreateMatchRequest) -> Match:
        caller.require(Role.PLAYER, Role.APPLICATION)
        setup = self._setup(caller, request)
        key = ids.hashed_id(caller.id, checked_text(request.request_id, "requestId", 128))
        body = sha256(request.SerializeToString(deterministic=True)).digest()
        if request.request_id and (earlier := await self._requests.get(key)):
            id = _same_request(earlier, body).match_id
            if await self._matches.find(id):
                return await self._matches.change(id, lambda match, _: match)
        seats = await self._seats(caller, request)
        await self._limits.check_open_matches(caller)
        if request.request_id:
            claim = await self._requests.update(key, lambda earlier, now: earlier or _Request(body, setup.id, now))
            setup = replace(setup, id=_same_request(claim, body).match_id)
        return await self._matches.arrange(replace(setup, invite=await self._invites.reserve(setup.id)), seats)

    async def _look_up(self, caller: Caller, code: str, address: str) -> Match:
        async with self._limits.trying_invite(address):
            match = await self._matches.find(await self._invites.match_id(code))
            if match is None:
                raise invite_not_found()
        if caller.role is Role.APPLICATION and caller.id != match.setup.application:
            raise other_application()
        return match

    async def preview(self, caller: Caller, code: str, address: str) -> Match:
        """An invite shows a table that is waiting to anyone, and one in play to those who may watch it."""
        match = await self._look_up(caller, code, address)
        return match if match.hand is None else await self._matches.admit(caller, match)

    async def join(self, caller: Caller, request: JoinMatchRequest, address: str) -> Match:
        player = await self._players.calling(caller)
        if request.invite_code:
            match = await self._look_up(caller, request.invite_code, address)
            if request.match_id not in ("", match.setup.id):
                raise Refusal(Reason.INVALID_REQUEST, "That inviteCode is for another match than matchId; give one.")
        elif not request.match_id:
            raise Refusal(Reason.INVALID_REQUEST, "Give an inviteCode, or the matchId of a public match.")
        elif found := await self._matches.find(request.match_id):
            match = found
            if not match.setup.public and not seating.belongs(match, player.id):
                raise Refusal(Reason.INVITE_REQUIRED, "That match is not public; ask its host for the invite code.")
        else:
            raise match_not_found()
        if match.seat_of(player.id) == SPECTATOR:
            if match.setup.application not in ("", player.application):
                raise other_application()
            if player.id != match.table.host:
                await self._limits.check_open_matches(caller)
        wanted = request.seat if request.HasField("seat") else None
        return await self._matches.change(
            match.setup.id, lambda match, now: seating.join(match, player.id, player.name, wanted, request.entropy, now)
        )

    async def public(self, caller: Caller, before: int, size: int) -> tuple[list[Match], int]:
        """A page of the waiting public matches that the caller could join, and the position to go on from, or zero."""
        index = self._matches.public_tables(caller.application)
        rows = await index.page(before, size, newest_first=True)
        found = await self._matches.find_many(id for id, _ in rows)
        waiting = {match.setup.id: match for match in found if match and match.phase is Phase.WAITING}
        await index.remove(*(id for id, _ in rows if id not in waiting))
        is_open = [match for match in waiting.values() if Seat() in match.table.seats]
        return is_open, rows[-1][1] if len(rows) == size else 0

    async def rematch(self, caller: Caller, id: str) -> Match:
        player, new_id = await self._players.calling(caller), ids.new_id(ids.MATCH)
        await self._limits.check_open_matches(caller)

        def join(match: Match, now: int) -> Match:
            return seating.join(match, player.id, player.name, None, "", now)

        old = await self._matches.change(id, lambda match, _: match)
        seating.seat_of(old, player.id)
        rematch = await self._matches.find(old.table.rematch)
        if rematch and not (rematch.ended and rematch.hand is None):
            rematch = await self._matches.change(rematch.setup.id, join)  # first, so that a refusal changes nothing
            await self._matches.change(id, lambda match, now: talk.offer_rematch(match, player.id, new_id, "", now))
            return rematch
        lapsed = rematch.setup.id if rematch else ""
        old = await self._matches.change(id, lambda m, now: talk.offer_rematch(m, player.id, new_id, lapsed, now))
        fresh = fresh_setup(old.table.rematch)
        if not await self._matches.find(fresh.id):
            setup = replace(old.setup, id=fresh.id, seeds=fresh.seeds, secret=fresh.secret, deals=(), fixed_key="")
            setup = replace(setup, creator=player.id, labels=(), invite=await self._invites.reserve(fresh.id))
            seats = [Seat(reserved_for=seat.player) if seat.player else seat for seat in old.table.seats]
            await self._matches.arrange(setup, seats)
        return await self._matches.change(fresh.id, join)

    def _setup(self, caller: Caller, request: CreateMatchRequest) -> Setup:
        _check_not_both(request, "seed", "deals")
        _check_not_both(request, "bots", "seats")
        _check_not_both(request, "public", "no_spectators")
        if len(request.deals) > MOST_HANDS:
            raise Refusal(Reason.INVALID_DEAL, f"A match takes at most {MOST_HANDS} deals.")
        setup = fresh_setup(ids.new_id(ids.MATCH))
        turn_timeout = milliseconds_from(request.turn_timeout, "turnTimeout", 7 * DAY, 50)
        return replace(
            setup,
            secret="" if request.seed or request.deals else setup.secret,
            deals=tuple(deal_from(deal, f"Deal {number}") for number, deal in enumerate(request.deals, 1)),
            fixed_key=digest(checked_text(request.seed, "seed", 256)) if request.seed else "",
            rules=rules_from(request.rules),
            creator=caller.id,
            application=caller.application,
            public=request.public,
            no_spectators=request.no_spectators,
            no_hints=request.no_hints,
            turn_timeout=turn_timeout or (self._settings.public_turn_timeout if request.public else 0),
            bot_delay=milliseconds_from(request.bot_delay, "botDelay", 10 * SECOND),
            labels=checked_labels(request.labels),
        )

    async def _seats(self, caller: Caller, request: CreateMatchRequest) -> Sequence[Seat]:
        if request.seat_at_once:
            caller.require(Role.APPLICATION)
        if request.seats:
            named = [seat.player_id for seat in request.seats if seat.player_id]
            if len(request.seats) != 4:
                raise Refusal(Reason.INVALID_REQUEST, f"seats has {len(request.seats)} entries; give all four.")
            if twice := next((id for id in named if named.count(id) > 1), None):
                raise Refusal(Reason.INVALID_REQUEST, f"Player {quoted(twice)} has two seats; give them one.")
            return [await self._seat(caller, seat, request.seat_at_once) for seat in request.seats]
        seats = []
        if caller.role is Role.PLAYER and not request.spectate:
            seats.append(Seat(caller.id, (await self._players.calling(caller)).name))
        empty = 4 - len(seats) - len(request.bots)
        if empty < 0:
            raise Refusal(Reason.INVALID_REQUEST, "There are more bots than seats; give three, or four with spectate.")
        return [*seats, *[Seat()] * empty, *(Seat(bot=check_bot(name)) for name in request.bots)]

    async def _seat(self, caller: Caller, wanted: SeatRequest, at_once: bool) -> Seat:
        if not wanted.player_id:
            return Seat(bot=check_bot(wanted.bot)) if wanted.HasField("bot") else Seat()
        player = await self._players.within_reach(caller, wanted.player_id)
        return Seat(player.id, player.name) if at_once or player.id == caller.id else Seat(reserved_for=player.id)


def _check_not_both(request: CreateMatchRequest, *fields: str) -> None:
    if all(getattr(request, field) for field in fields):
        first, second = (request.DESCRIPTOR.fields_by_name[field].json_name for field in fields)
        raise Refusal(Reason.INVALID_REQUEST, f"Give {first} or {second}, not both.")


def _same_request(earlier: _Request, body: bytes) -> _Request:
    if earlier.body != body:
        raise Refusal(Reason.REQUEST_ID_REUSED, "That requestId was used with another body; choose a new one.")
    return earlier

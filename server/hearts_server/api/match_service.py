"""MatchService."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from hearts.v1 import match_pb2
from hearts.v1 import match_service_pb2 as pb
from hearts_server.api.call import Call
from hearts_server.bots.catalog import check_bot
from hearts_server.errors import Reason, Refusal
from hearts_server.matches import seating, talk
from hearts_server.matches.match import Match
from hearts_server.matches.view import view_of
from hearts_server.services.credentials import Role
from hearts_server.services.ids import numbers_from, page_size_from
from hearts_server.services.matches import Move
from hearts_server.services.services import Services
from hearts_server.services.settings import MINUTE
from hearts_server.store.ledgers import Shelf
from hearts_server.wire.events import event_message
from hearts_server.wire.fragments import wrapper
from hearts_server.wire.matches import match_message, match_result_message, record_message
from hearts_server.wire.times import milliseconds_from
from hearts_server.wire.views import encoder_for

_after_pass, _after_play = wrapper(pb.PassCardsResponse, "view"), wrapper(pb.PlayCardResponse, "view")
_after_events = wrapper(pb.WatchMatchResponse, "view")


class MatchService:
    def __init__(self, services: Services) -> None:
        self._matches, self._tables, self._watching = services.matches, services.tables, services.watching
        self._public_url = services.settings.public_url.rstrip("/")

    async def CreateMatch(self, request: pb.CreateMatchRequest, call: Call) -> pb.CreateMatchResponse:
        return pb.CreateMatchResponse(match=self._seen(await self._tables.create(call.caller, request), call))

    async def GetInvite(self, request: pb.GetInviteRequest, call: Call) -> pb.GetInviteResponse:
        match = await self._tables.preview(call.caller, request.invite_code, call.address)
        return pb.GetInviteResponse(
            match=self._seen(match, call), url=f"{self._public_url}/#/join/{match.setup.invite}"
        )

    async def JoinMatch(self, request: pb.JoinMatchRequest, call: Call) -> pb.JoinMatchResponse:
        return pb.JoinMatchResponse(match=self._seen(await self._tables.join(call.caller, request, call.address), call))

    async def StartMatch(self, request: pb.StartMatchRequest, call: Call) -> pb.StartMatchResponse:
        host, bot = call.caller.require(Role.PLAYER, Role.APPLICATION), check_bot(request.bot or seating.STAND_IN)
        match = await self._matches.change(
            request.match_id, lambda match, now: seating.start(match, host, bot, request.entropy, now)
        )
        return pb.StartMatchResponse(match=self._seen(match, call))

    async def LeaveMatch(self, request: pb.LeaveMatchRequest, call: Call) -> pb.LeaveMatchResponse:
        player = call.caller.require(Role.PLAYER)
        await self._matches.change(request.match_id, lambda match, now: seating.leave(match, player, now))
        return pb.LeaveMatchResponse()

    async def RemovePlayer(self, request: pb.RemovePlayerRequest, call: Call) -> pb.RemovePlayerResponse:
        host = call.caller.require(Role.PLAYER, Role.APPLICATION)
        match = await self._matches.change(
            request.match_id, lambda match, now: seating.remove(match, host, request.player_id, now)
        )
        return pb.RemovePlayerResponse(match=self._seen(match, call))

    async def GetMatch(self, request: pb.GetMatchRequest, call: Call) -> pb.GetMatchResponse:
        return pb.GetMatchResponse(match=self._seen(await self._matches.read(call.caller, request.match_id), call))

    async def ListMatches(self, request: pb.ListMatchesRequest, call: Call) -> pb.ListMatchesResponse:
        (before,), size = numbers_from(request.page_token, 1, "pageToken"), page_size_from(request.page_size, 20, 100)
        shelf = Shelf.ENDED if request.ended else Shelf.OPEN
        matches, last = await self._watching.listed(call.caller, shelf, before, size)
        return pb.ListMatchesResponse(matches=[self._seen(m, call) for m in matches], next_page_token=str(last or ""))

    async def PassCards(self, request: pb.PassCardsRequest, call: Call) -> bytes:
        move = Move(call.caller.require(Role.PLAYER), request.cards[:], True, request.turn)
        return _after_pass(self._view(await self._matches.move(request.match_id, move), call))

    async def PlayCard(self, request: pb.PlayCardRequest, call: Call) -> bytes:
        move = Move(call.caller.require(Role.PLAYER), [request.card], False, request.turn)
        return _after_play(self._view(await self._matches.move(request.match_id, move), call))

    async def WatchMatch(self, request: pb.WatchMatchRequest, call: Call) -> AsyncIterator[bytes]:
        news = self._watching.events(call.caller, call.address, request.match_id, request.after, request.linger)
        async with aclosing(news):
            async for events, match in news:
                message = pb.WatchMatchResponse(events=map(event_message, events)).SerializeToString()
                events.clear()  # an idle watcher keeps nothing of what it was sent
                yield message + _after_events(self._view(match, call)) if match else b""

    async def GetRecord(self, request: pb.GetRecordRequest, call: Call) -> pb.GetRecordResponse:
        return pb.GetRecordResponse(record=record_message(await self._matches.read(call.caller, request.match_id)))

    async def SayPhrase(self, request: pb.SayPhraseRequest, call: Call) -> pb.SayPhraseResponse:
        player = call.caller.require(Role.PLAYER)
        if request.phrase not in match_pb2.Phrase.values()[1:]:
            raise Refusal(Reason.INVALID_REQUEST, f"phrase must be one of {', '.join(match_pb2.Phrase.keys()[1:])}.")
        await self._matches.change(request.match_id, lambda match, now: talk.say(match, player, request.phrase, now))
        return pb.SayPhraseResponse()

    async def OfferRematch(self, request: pb.OfferRematchRequest, call: Call) -> pb.OfferRematchResponse:
        return pb.OfferRematchResponse(
            match=self._seen(await self._tables.rematch(call.caller, request.match_id), call)
        )

    async def ListResults(self, request: pb.ListResultsRequest, call: Call) -> pb.ListResultsResponse:
        (after,), size = numbers_from(request.after, 1, "cursor"), page_size_from(request.page_size, 100, 100)
        wait = milliseconds_from(request.wait, "wait", MINUTE)
        results, last = await self._watching.results(call.caller, after, size, wait)
        messages = [match_result_message(match, call.caller.id, str(position)) for match, position in results]
        return pb.ListResultsResponse(results=messages, cursor=str(last))

    def _seen(self, match: Match, call: Call) -> match_pb2.Match:
        return match_message(match, call.caller.id, self._matches.now(match))

    def _view(self, match: Match, call: Call) -> bytes:
        seat = match.seat_of(call.caller.id)
        return encoder_for(match.setup.id, match.setup.rules, seat).encode(
            view_of(match, seat, self._matches.now(match))
        )

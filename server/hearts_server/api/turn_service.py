"""TurnService."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from hearts.v1 import turn_service_pb2 as pb
from hearts_server.api.call import Call
from hearts_server.services.credentials import Role
from hearts_server.services.ids import numbers_from, page_size_from
from hearts_server.services.play import Play
from hearts_server.services.services import Services
from hearts_server.services.settings import MINUTE
from hearts_server.services.turns import encoded_turn, urgency
from hearts_server.wire.fragments import wrapper
from hearts_server.wire.times import milliseconds_from

_as_turn = wrapper(pb.ListTurnsResponse, "turns")


class TurnService:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def ListTurns(self, request: pb.ListTurnsRequest, call: Call) -> bytes:
        after = tuple(numbers_from(request.page_token, 3, "pageToken"))
        size, wait = page_size_from(request.page_size, 100, 1_000), milliseconds_from(request.wait, "wait", MINUTE)
        matches, cursor = await self._services.turns.open(call.caller, request.after, 0 if request.page_token else wait)
        rest = [match for match in matches if urgency(match) > after]
        token = ".".join(map(str, urgency(rest[size - 1]))) if len(rest) > size else ""
        turns = [encoded_turn(m, m.seat_of(call.caller.id), self._services.matches.now(m)) for m in rest[:size]]
        ending = pb.ListTurnsResponse(next_page_token=token, cursor=cursor).SerializeToString()
        return b"".join(map(_as_turn, turns)) + ending

    async def Play(self, requests: AsyncIterator[pb.PlayRequest], call: Call) -> AsyncIterator[bytes]:
        call.caller.require(Role.PLAYER)
        services = self._services
        async with services.streams.open("play", call.caller) as stream:
            play = Play(stream, services.matches, services.store.ledgers, services.presence)
            async with aclosing(play.run(requests)) as responses:
                async for response in responses:
                    yield response

"""A player with a connection of its own, and the three ways in which it can move."""

import asyncio
from abc import ABC, abstractmethod

import grpc
import msgspec
from google.protobuf.duration_pb2 import Duration

from bench.bots import rest
from bench.bots.sitting import Move, Sitting, Turn
from bench.orders import Create
from hearts.v1 import match_service_pb2 as matches
from hearts.v1 import player_service_pb2, rules_pb2
from hearts.v1 import turn_service_pb2 as turns
from hearts.v1.match_service_pb2_grpc import MatchServiceStub
from hearts.v1.player_service_pb2_grpc import PlayerServiceStub
from hearts.v1.turn_service_pb2_grpc import TurnServiceStub

MOST_MOVES = 1_000
WAIT = 30


def own_channel(address: str) -> grpc.aio.Channel:
    """Left to itself, gRPC would carry all of a process's channels on one connection."""
    return grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)])


class Player(ABC):
    """Tables are set up over gRPC, however moves are made."""

    def __init__(self, grpc_address: str, http_address: str, sitting: Sitting, tasks: asyncio.TaskGroup) -> None:
        self._channel, self._http_address = own_channel(grpc_address), http_address
        self._matches, self._turns = MatchServiceStub(self._channel), TurnServiceStub(self._channel)
        self._sitting, self._tasks = sitting, tasks

    async def start(self) -> None:
        request = player_service_pb2.CreatePlayerRequest(name="Benchmark bot")
        self._token = (await PlayerServiceStub(self._channel).CreatePlayer(request)).token
        self._metadata = (("authorization", f"Bearer {self._token}"),)
        self._tasks.create_task(self._listen())

    async def create(self, order: Create) -> tuple[str, str]:
        """The new match's invite code and id."""
        rules = rules_pb2.Rules(hand_limit=order.hand_limit, target_score=order.target_score)
        reply = await self._matches.CreateMatch(matches.CreateMatchRequest(rules=rules), metadata=self._metadata)
        return reply.match.invite_code, reply.match.id

    async def join(self, invite_code: str, seat: int) -> str:
        request = matches.JoinMatchRequest(invite_code=invite_code, seat=seat)
        return (await self._matches.JoinMatch(request, metadata=self._metadata)).match.id

    @abstractmethod
    async def _listen(self) -> None:
        """Hands every turn and every ending to the sitting."""


class StreamPlayer(Player):
    """Answers each message of turns with one message of moves."""

    async def _listen(self) -> None:
        self._outbox = asyncio.Queue[list[Move]]()
        stream = self._turns.Play(metadata=self._metadata)
        self._tasks.create_task(self._write(stream))
        async for reply in stream:
            if reply.refusals:
                raise RuntimeError(f"A move was refused: {reply.refusals[0]}")
            self._sitting.take(reply.turns, self._outbox.put_nowait)
            for result in reply.results:
                self._sitting.finish(result.match_id)
        raise RuntimeError("The server ended the Play stream.")

    async def _write(self, stream: "grpc.aio.StreamStreamCall[turns.PlayRequest, turns.PlayResponse]") -> None:
        while True:
            moves = await self._outbox.get()
            while not self._outbox.empty():
                moves += self._outbox.get_nowait()
            for start in range(0, len(moves), MOST_MOVES):
                request = turns.PlayRequest()
                for match_id, cards, turn in moves[start : start + MOST_MOVES]:
                    request.moves.add(match_id=match_id, cards=cards, turn=turn)
                await stream.write(request)


class PollingPlayer(Player):
    """Waits in ListTurns, makes one call for each turn, all at once, and asks again when they have been answered."""

    async def _listen(self) -> None:
        self._tasks.create_task(self._read_results())
        calls: set[asyncio.Task[None]] = set()

        def send(moves: list[Move]) -> None:
            for move in moves:
                calls.add(call := self._tasks.create_task(self._move(*move)))
                call.add_done_callback(calls.discard)

        cursor = ""
        while True:
            listed, cursor = await self._list_turns(cursor)
            self._sitting.take(listed, send)
            if calls:
                await asyncio.wait(calls)

    async def _read_results(self) -> None:
        request = matches.ListResultsRequest(wait=Duration(seconds=WAIT))
        while True:
            reply = await self._matches.ListResults(request, metadata=self._metadata)
            request.after = reply.cursor
            for result in reply.results:
                self._sitting.finish(result.match_id)

    @abstractmethod
    async def _list_turns(self, after: str) -> tuple[list[Turn], str]: ...

    @abstractmethod
    async def _move(self, match_id: str, cards: list[str], turn: int) -> None: ...


class UnaryPlayer(PollingPlayer):
    async def _list_turns(self, after: str) -> tuple[list[Turn], str]:
        request = turns.ListTurnsRequest(wait=Duration(seconds=WAIT), after=after, page_size=MOST_MOVES)
        reply = await self._turns.ListTurns(request, metadata=self._metadata)
        return list(reply.turns), reply.cursor

    async def _move(self, match_id: str, cards: list[str], turn: int) -> None:
        if len(cards) == 1:
            play = matches.PlayCardRequest(match_id=match_id, card=cards[0], turn=turn)
            await self._matches.PlayCard(play, metadata=self._metadata)
        else:
            passing = matches.PassCardsRequest(match_id=match_id, cards=cards, turn=turn)
            await self._matches.PassCards(passing, metadata=self._metadata)


class RestPlayer(PollingPlayer):
    async def _listen(self) -> None:
        self._http = rest.Connections(self._http_address, self._token)
        await super()._listen()

    async def _list_turns(self, after: str) -> tuple[list[Turn], str]:
        body = await self._http.call("GET", f"/v1/turns?wait={WAIT}s&pageSize={MOST_MOVES}&after={after}")
        reply = msgspec.json.decode(body, type=rest.Turns)
        return list(reply.turns), reply.cursor

    async def _move(self, match_id: str, cards: list[str], turn: int) -> None:
        if len(cards) == 1:
            await self._http.call("POST", f"/v1/matches/{match_id}:play", {"card": cards[0], "turn": turn})
        else:
            await self._http.call("POST", f"/v1/matches/{match_id}:pass", {"cards": cards, "turn": turn})

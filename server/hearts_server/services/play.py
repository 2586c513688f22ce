"""One player's Play stream.

Nothing is queued for the reader but the ids of the matches that have changed, so a slow one costs no more than its
matches do, and gets each turn as it is when it reads. A fast writer is not read from until its moves are answered.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from functools import partial
from time import monotonic

from hearts.v1.turn_service_pb2 import PlayRequest, PlayResponse
from hearts.v1.turn_service_pb2 import Refusal as RefusedMove
from hearts_server import metrics
from hearts_server.errors import Reason, Refusal
from hearts_server.logs import log
from hearts_server.matches.match import SPECTATOR, Match
from hearts_server.matches.moves import move_seed
from hearts_server.matches.view import view_of
from hearts_server.services import ids
from hearts_server.services.agenda import Agenda
from hearts_server.services.matches import Matches, Move, match_not_found
from hearts_server.services.presence import Presence
from hearts_server.services.streams import Stream
from hearts_server.store.ledgers import Ledgers
from hearts_server.wire.fragments import heads
from hearts_server.wire.matches import match_result_message
from hearts_server.wire.views import TurnEncoder

MOST_MOVES = 1_000
_HEARTBEAT_SECONDS, _RENEW_SECONDS = 0.7, 10
_MOST_IN_A_MESSAGE = 500

_TURN = heads(PlayResponse, "turns")


class _Told:
    """The turn last sent in one match, and when it opened."""

    __slots__ = ("encoder", "opened", "turn")

    def __init__(self, match: Match) -> None:
        self.turn = self.opened = 0
        self.encoder = TurnEncoder(match.setup.id, match.setup.rules)


class Play:
    def __init__(self, stream: Stream, matches: Matches, ledgers: Ledgers, presence: Presence) -> None:
        self._stream, self._player = stream, stream.caller.id
        self._documents, self._presence = matches.documents, presence
        self._agenda = Agenda(self._player, matches, ledgers, self._on_match, stream.wake)
        self._news: dict[str, tuple[Match, int]] = {}
        self._told: dict[str, _Told] = {}
        self._refusals: list[RefusedMove] = []
        self._unanswered = self._made = 0
        self._has_room = asyncio.Event()
        self._caller_has_finished = False

    async def run(self, requests: AsyncIterator[PlayRequest]) -> AsyncGenerator[bytes]:
        """Encoded PlayResponses."""
        replaced = Refusal(Reason.STREAM_REPLACED, "You opened a newer Play stream, which has your turns from now on.")
        number, release = await self._presence.claim(self._player, partial(self._stream.end, replaced))
        reader = asyncio.create_task(self._read(requests))
        beat, renewal = 0.0, monotonic() + _RENEW_SECONDS
        try:
            while True:
                if self._agenda.is_behind:
                    await self._agenda.catch_up()
                message, now = self._message(), monotonic()
                if message or now >= beat:
                    beat = now + _HEARTBEAT_SECONDS
                    yield message
                if now >= renewal:
                    renewal = now + _RENEW_SECONDS
                    self._presence.renew(self._player, number)
                if self._caller_has_finished and not (self._unanswered or self._refusals or self._news):
                    return
                await self._stream.sleep(beat)
        finally:
            metrics.MOVES.inc(self._made)
            reader.cancel()
            self._agenda.close()
            release()

    async def _read(self, requests: AsyncIterator[PlayRequest]) -> None:
        try:
            async for request in requests:
                if len(request.moves) > MOST_MOVES:
                    raise Refusal(Reason.REQUEST_TOO_LARGE, f"Send at most {MOST_MOVES} moves in one message.")
                self._unanswered += len(request.moves)
                for sent in request.moves:
                    id, cards = sent.match_id, sent.cards[:]
                    move = Move(self._player, cards, len(cards) != 1, sent.turn)
                    if id in self._told or ids.is_id(id):
                        self._documents.submit(id, move, partial(self._on_outcome, id, move))
                    else:
                        self._on_outcome(id[:64], move, match_not_found())
                while self._unanswered + len(self._refusals) > MOST_MOVES:
                    self._has_room.clear()
                    await self._has_room.wait()
            self._caller_has_finished = True
            self._stream.wake()
        except Exception as error:
            self._stream.end(error)

    def _on_outcome(self, id: str, move: Move, outcome: Match | Exception) -> None:
        self._unanswered -= 1
        if isinstance(outcome, Match):
            self._made += move.made
            if (told := self._told.get(id)) and told.turn == move.turn:
                told.turn = 0  # so that the turn comes again if a failover loses this move
            if move.fault:
                self._refuse(id, move, move.fault)
        elif isinstance(outcome, Refusal):
            self._refuse(id, move, outcome)
        else:
            log.error("move failed", match_id=id, exc_info=outcome)
            self._refuse(id, move, Refusal(Reason.INTERNAL, "The server failed; its log has the cause."))
        if not self._unanswered and (self._caller_has_finished or not self._has_room.is_set()):
            self._has_room.set()
            self._stream.wake()

    def _refuse(self, id: str, move: Move, refusal: Refusal) -> None:
        metrics.REFUSALS.labels(refusal.reason.name).inc()
        self._refusals.append(
            RefusedMove(match_id=id, turn=move.turn, reason=refusal.reason.name, message=refusal.message)
        )
        self._stream.wake()

    def _on_match(self, match: Match, seat: int) -> None:
        if seat != SPECTATOR and (seat in match.to_act or match.ended or match.table.seats[seat].bot):
            self._news[match.setup.id] = match, seat
            self._stream.wake()
        else:
            self._news.pop(match.setup.id, None)

    def _message(self) -> bytes:
        parts = []
        if self._made:
            metrics.MOVES.inc(self._made)
            self._made = 0
        if self._refusals:
            parts.append(PlayResponse(refusals=self._refusals).SerializeToString())
            self._refusals = []
            self._has_room.set()
        news, self._news = list(self._news.items()), {}
        if len(news) > _MOST_IN_A_MESSAGE:
            self._news = dict(news[_MOST_IN_A_MESSAGE:])
            self._stream.wake()
        for id, (match, seat) in news[:_MOST_IN_A_MESSAGE]:
            if match.ended:
                self._told.pop(id, None)
                parts.append(PlayResponse(results=[match_result_message(match, self._player)]).SerializeToString())
                continue
            told = self._told.get(id) or self._told.setdefault(id, _Told(match))
            occupant = match.table.seats[seat]
            turn, opened = (-1, 0) if occupant.bot else (match.turn_of(seat), match.opened)
            if told.turn == turn and told.opened == opened:
                continue
            told.turn, told.opened = turn, opened
            if not occupant.bot:
                view, seed = view_of(match, seat, self._documents.now(id)), move_seed(match.setup.seeds[seat], turn)
                contents = told.encoder.encode_turn(view, seed)
                parts += (_TURN[len(contents)], contents)
            elif not occupant.left:
                parts.append(PlayResponse(timed_out_match_ids=[id]).SerializeToString())
        return b"".join(parts)

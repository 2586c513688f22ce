"""One seat's part in one set of tables, whatever carries its moves."""

import asyncio
import random
import time
from collections.abc import Callable, Iterable
from typing import TypeAlias

from bench.bots import rest
from bench.orders import Play, Report, Timing
from hearts.v1 import turn_service_pb2, view_pb2

Turn: TypeAlias = turn_service_pb2.Turn | rest.Turn
Move: TypeAlias = tuple[str, list[str], int]  # the match, the cards and the turn
Send: TypeAlias = Callable[[list[Move]], None]

_PASSING = (view_pb2.PHASE_PASSING, "PHASE_PASSING")


class Sitting:
    """Answers each turn once, with a random legal move. Turns wait until `play` allows them."""

    def __init__(self) -> None:
        self._tables: dict[str, int] = {}
        self._latest: dict[str, int] = {}
        self._waiting: list[tuple[Turn, Send]] = []
        self._order: Play | None = None
        self._unfinished: set[str] = set()
        self._report = Report()
        self._done = asyncio.Event()

    def begin(self, match_ids: list[str]) -> None:
        self._tables = {match_id: table for table, match_id in enumerate(match_ids)}

    async def play(self, order: Play) -> Report:
        self._order, self._unfinished, self._report = order, set(self._tables), Report()
        self._done.clear()
        waiting: dict[Send, list[Turn]] = {}
        for turn, send in self._waiting:
            waiting.setdefault(send, []).append(turn)
        self._waiting = []
        for send, turns in waiting.items():
            self._answer(turns, send)
        await self._done.wait()
        self._order = None
        return self._report

    def take(self, turns: Iterable[Turn], send: Send) -> None:
        fresh = []
        for turn in turns:
            match_id, number = turn.match_id, turn.view.turn
            if number > self._latest.get(match_id, 0):
                self._latest[match_id] = number
                fresh.append(turn)
        self._answer(fresh, send)

    def finish(self, match_id: str) -> None:
        self._unfinished.discard(match_id)
        if not self._unfinished:
            self._done.set()

    def _answer(self, turns: list[Turn], send: Send) -> None:
        order, moves = self._order, []
        for turn in turns:
            if order is None or 0 < order.last_turn < turn.view.turn:
                self._waiting.append((turn, send))
            elif order.think:
                wait = random.uniform(0, 2 * order.think)
                asyncio.get_running_loop().call_later(wait, self._answer_timed, turn, send, order, time.monotonic())
            else:
                moves.append(self._move(turn, order))
        if moves:
            send(moves)

    def _answer_timed(self, turn: Turn, send: Send, order: Play, came: float) -> None:
        move, view = self._move(turn, order), turn.view
        if view.phase not in _PASSING:
            card = 100 * view.hand_number + 4 * len(view.tricks) + len(view.trick.cards)
            self._report.timings.append(Timing(self._tables[turn.match_id], card, came, time.monotonic()))
        send([move])

    def _move(self, turn: Turn, order: Play) -> Move:
        match_id, view = turn.match_id, turn.view
        legal, count = view.legal_cards, 3 if view.phase in _PASSING else 1
        first = int(random.random() * (len(legal) - count + 1))
        self._report.moves += 1
        if view.turn == order.last_turn:
            self.finish(match_id)
        return match_id, legal[first : first + count], view.turn

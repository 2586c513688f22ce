"""Compares what clients were told with what is stored."""

from collections import Counter
from typing import NamedTuple

from hearts.v1 import match_pb2, view_pb2
from tests.chaos.ledger import Move
from tests.chaos.referee import objection


class Promise(NamedTuple):
    keeps_acknowledged: bool
    keeps_history: bool  # With replicas, a stream can show a move that is lost before it is acknowledged.


class Finding(NamedTuple):
    kind: str
    match_id: str
    detail: str


def check(ledger, promise):
    checks = [_refusals, _streams]
    if ledger.record is not None:
        checks += [_record, _applied_once]
    if promise.keeps_acknowledged:
        checks += [_nothing_lost]
    return [Finding(kind, ledger.match_id, detail) for each in checks for kind, detail in each(ledger, promise)]


def stored_moves(record):
    """Each move in the record, and who chose it."""
    turns, moves = Counter(), {}
    for hand in record.hands:
        made = [(each.seat, each.cards, each.mover) for each in hand.passes]
        made += [(each.seat, [each.card], each.mover) for each in hand.plays]
        for seat, cards, mover in made:
            turns[seat] += 1
            moves[Move(seat, turns[seat], frozenset(cards))] = mover
    return moves


def lost_moves(ledger):
    return ledger.acknowledged.keys() - (stored_moves(ledger.record) if ledger.record else {}).keys()


def _refusals(ledger, _):
    for surprise in ledger.surprises:
        yield "unexpected refusal", surprise


def _record(ledger, _):
    if ledger.record.phase != view_pb2.PHASE_FINISHED or len(ledger.record.hands) != ledger.record.rules.hand_limit:
        yield "unfinished", f"{view_pb2.Phase.Name(ledger.record.phase)} after {len(ledger.record.hands)} hands"
    for hand in ledger.record.hands:
        if problem := objection(hand):
            yield "illegal record", f"hand {hand.hand_number}: {problem}"


def _applied_once(ledger, _):
    """A move that was applied again would stand at a turn for which nobody sent it."""
    for move, mover in stored_moves(ledger.record).items():
        if mover == match_pb2.MOVER_PLAYER and move not in ledger.sent:
            yield "applied twice", f"{move} is stored, and was not sent for that turn"


def _nothing_lost(ledger, _):
    if ledger.record is None:
        yield "lost", "the match is gone"
        return
    finished = ledger.record.phase == view_pb2.PHASE_FINISHED
    for move in lost_moves(ledger) if finished else ():
        yield "lost", f"{move} was acknowledged, and is not stored"
    for move, (sequence, cursor) in ledger.acknowledged.items():
        if [event.cursor for event in ledger.stored_events[move.seat][sequence - 1 : sequence]] != [cursor]:
            yield "lost", f"the reply to {move} showed a history that is not the stored one"
    for seat, times in ledger.times_in_results.items():
        if finished and times != 1:
            yield "result", f"seat {seat} has it {times} times in its results"


def _streams(ledger, promise):
    for reading in ledger.readings:
        sequences = [event.sequence for event in reading.events]
        if sequences != list(range(1, len(sequences) + 1)):
            yield "stream", f"seat {reading.seat} read the events {sequences}"
        elif reading.history_changed:
            if promise.keeps_history:
                yield "history changed", f"for seat {reading.seat}, after event {len(sequences)}"
        elif ledger.record is not None and reading.events != ledger.stored_events[reading.seat]:
            yield "stream", f"seat {reading.seat} read other events than the stored ones, and was not told"

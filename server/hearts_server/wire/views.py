"""Views and turns as encoded messages. Every move makes one, so they are joined from `Fragments`."""

from google.protobuf.duration_pb2 import Duration

from hearts.v1 import turn_service_pb2, view_pb2
from hearts_server.matches.match import SPECTATOR, Phase
from hearts_server.matches.view import HandView, View
from hearts_server.rules.cards import CLUBS, DIAMONDS, HEARTS, NAMES, SPADES, CardSet, names_of
from hearts_server.rules.hand import Trick
from hearts_server.rules.house import PassDirection, Rules
from hearts_server.rules.scoring import HandResult
from hearts_server.wire.enums import DIRECTIONS, PHASES
from hearts_server.wire.fragments import Fragments, heads
from hearts_server.wire.rules import rules_message


def trick_message(trick: Trick) -> view_pb2.Trick:
    return view_pb2.Trick(leader=trick.leader, cards=[NAMES[card] for card in trick.cards], winner=trick.winner)


def result_message(result: HandResult) -> view_pb2.HandResult:
    return view_pb2.HandResult(points=result.points, moon_shooter=result.moon_shooter)


def _state(key: tuple[Phase, tuple[int, ...], tuple[int, ...], int]) -> view_pb2.View:
    phase, to_act, winners, seat = key
    return view_pb2.View(phase=PHASES[phase], to_act=to_act, winners=winners, seat=None if seat == SPECTATOR else seat)


def _hand_state(key: tuple[int, PassDirection, bool]) -> view_pb2.View:
    number, direction, broken = key
    return view_pb2.View(hand_number=number, pass_direction=DIRECTIONS[direction], hearts_broken=broken)


def _history(key: tuple[tuple[int, ...], tuple[HandResult, ...]]) -> bytes:
    scores, results = key
    return view_pb2.View(scores=scores).SerializeToString() + b"".join([_RESULT[result] for result in results])


def _cards(field: str) -> Fragments[CardSet]:
    return Fragments(lambda cards: view_pb2.View(**{field: names_of(cards)}))  # type: ignore[arg-type]


_SEQUENCE = Fragments[int](lambda sequence: view_pb2.View(sequence=sequence))
_TURN = Fragments[int](lambda turn: view_pb2.View(turn=turn))
_POINTS = Fragments[tuple[int, ...]](lambda points: view_pb2.View(points=points))
_RESULT = Fragments[HandResult](lambda result: view_pb2.View(results=[result_message(result)]))
_STATE, _HAND_STATE, _HISTORY = Fragments(_state), Fragments(_hand_state), Fragments(_history, 20_000)
_HELD, _LEGAL, _PASSED, _RECEIVED = map(_cards, ("cards", "legal_cards", "passed", "received"))
_SECONDS = Fragments[int](lambda seconds: Duration(seconds=seconds))
_MILLISECONDS = Fragments[int](lambda milliseconds: Duration(nanos=milliseconds * 1_000_000))
_CURSOR, _TIME_LEFT, _TRICKS, _TRICK, _LAST_TRICK = (
    heads(view_pb2.View, field) for field in ("cursor", "time_left", "tricks", "trick", "last_trick")
)
_CARD = [view_pb2.Trick(cards=[name]).SerializeToString() for name in NAMES]
_LEADER = [view_pb2.Trick(leader=seat).SerializeToString() for seat in range(4)]
_WINNER = [view_pb2.Trick(winner=seat).SerializeToString() for seat in range(4)]
_TRICK_SIZE = trick_message(Trick(0, (0, 1, 2, 3), 0)).ByteSize()  # the same for every finished trick
_EARLIER_LEADER = [_TRICKS[_TRICK_SIZE] + leader for leader in _LEADER]
_LAST_LEADER = [_LAST_TRICK[_TRICK_SIZE] + leader for leader in _LEADER]
_NO_HAND = _POINTS[0, 0, 0, 0] + _TRICK[0]

_RULES = Fragments[Rules](lambda rules: turn_service_pb2.Turn(rules=rules_message(rules)), 1_000)
_MATCH_ID, _VIEW = heads(turn_service_pb2.Turn, "match_id"), heads(turn_service_pb2.Turn, "view")


def view_bytes(view: View) -> bytes:
    """An encoded `hearts.v1.View`."""
    cursor = view.cursor.encode()
    parts = [
        _SEQUENCE[view.sequence],
        _CURSOR[len(cursor)],
        cursor,
        _STATE[view.phase, view.to_act, view.winners, view.seat],
        _HISTORY[view.scores, view.results],
        _TURN[view.turn],
    ]
    if view.time_left is not None:
        duration = _SECONDS[view.time_left // 1000] + _MILLISECONDS[view.time_left % 1000]
        parts += (_TIME_LEFT[len(duration)], duration)
    if trick := view.last_trick:
        a, b, c, d = trick.cards
        parts += (_LAST_LEADER[trick.leader], _CARD[a], _CARD[b], _CARD[c], _CARD[d], _WINNER[trick.winner])
    if view.hand:
        _add_hand(parts, view, view.hand)
    else:
        parts.append(_NO_HAND)
    return b"".join(parts)


def _add_hand(parts: list[bytes], view: View, hand: HandView) -> None:
    for trick in hand.tricks:
        a, b, c, d = trick.cards
        parts += (_EARLIER_LEADER[trick.leader], _CARD[a], _CARD[b], _CARD[c], _CARD[d], _WINNER[trick.winner])
    on_table = _LEADER[hand.leader] if view.phase is Phase.PLAYING else b""
    for card in hand.trick:
        on_table += _CARD[card]
    held, legal = hand.cards, hand.legal if view.to_move else 0
    parts += (
        _HAND_STATE[hand.hand_number, hand.direction, hand.hearts_broken],
        _POINTS[hand.points],
        _TRICK[len(on_table)],
        on_table,
        _PASSED[hand.passed],
        _RECEIVED[hand.received],
        _HELD[held & CLUBS],
        _HELD[held & DIAMONDS],
        _HELD[held & HEARTS],
        _HELD[held & SPADES],
        _LEGAL[legal & CLUBS],
        _LEGAL[legal & DIAMONDS],
        _LEGAL[legal & HEARTS],
        _LEGAL[legal & SPADES],
    )


def view_message(view: View) -> view_pb2.View:
    return view_pb2.View.FromString(view_bytes(view))


def turn_bytes(match_id: str, rules: Rules, view: View, seed: int) -> bytes:
    """An encoded `hearts.v1.Turn`."""
    name, contents = match_id.encode(), view_bytes(view)
    ending = turn_service_pb2.Turn(seed=seed).SerializeToString()
    return b"".join((_MATCH_ID[len(name)], name, _RULES[rules], _VIEW[len(contents)], contents, ending))

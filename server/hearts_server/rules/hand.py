"""One hand, from the deal to the thirteenth trick.

`after_pass` and `after_play` trust their caller: `legal.py` says which moves are allowed.
"""

from msgspec import Struct
from msgspec.structs import replace

from hearts_server.rules.cards import (
    HEARTS,
    JACK_OF_DIAMONDS,
    PENALTIES,
    QUEEN_OF_SPADES,
    SUIT_OF,
    TWO_OF_CLUBS,
    Card,
    CardSet,
)
from hearts_server.rules.deal import Deal
from hearts_server.rules.house import SEATS_ON, PassDirection, Rules

SEATS = range(4)
_ONLY = ((0,), (1,), (2,), (3,))


class Trick(Struct, frozen=True, gc=False):
    """A finished trick. Card i came from seat (leader + i) % 4."""

    leader: int
    cards: tuple[Card, ...]
    winner: int


class Hand(Struct, frozen=True, gc=False):
    """The whole truth of a hand, hidden cards included. Tuples of four are by seat."""

    direction: PassDirection
    dealt: Deal
    held: tuple[CardSet, ...]
    passing: bool
    to_act: tuple[int, ...]
    leader: int = 0
    passed: tuple[CardSet, ...] = (0, 0, 0, 0)
    received: tuple[CardSet, ...] = (0, 0, 0, 0)
    trick: tuple[Card, ...] = ()
    tricks: tuple[Trick, ...] = ()
    taken: tuple[CardSet, ...] = (0, 0, 0, 0)
    points: tuple[int, ...] = (0, 0, 0, 0)
    hearts_broken: bool = False

    @property
    def is_over(self) -> bool:
        return not self.to_act


def new_hand(deal: Deal, direction: PassDirection) -> Hand:
    hand = Hand(direction, deal, deal, passing=True, to_act=tuple(SEATS))
    return _ready_to_play(hand) if direction is PassDirection.NONE else hand


def after_pass(hand: Hand, seat: int, cards: CardSet) -> Hand:
    """The cards leave the seat at once, and arrive only when all four have passed."""
    hand = replace(
        hand,
        held=_with(hand.held, seat, hand.held[seat] ^ cards),
        passed=_with(hand.passed, seat, cards),
        to_act=tuple(other for other in hand.to_act if other != seat),
    )
    return hand if hand.to_act else _ready_to_play(hand)


def after_play(hand: Hand, card: Card, rules: Rules) -> Hand:
    """The hand after the seat to act has played `card`."""
    seat, bit = hand.to_act[0], 1 << card
    held = list(hand.held)
    held[seat] ^= bit
    trick = hand.trick + (card,)  # noqa: RUF005 - half the cost of unpacking, on the hottest line there is
    broken = hand.hearts_broken or bit & (PENALTIES if rules.queen_breaks_hearts else HEARTS) != 0
    if len(trick) < 4:
        return replace(hand, held=tuple(held), trick=trick, to_act=_ONLY[(seat + 1) % 4], hearts_broken=broken)

    cards = 1 << trick[0] | 1 << trick[1] | 1 << trick[2] | bit
    highest = (cards & SUIT_OF[trick[0]]).bit_length() - 1
    winner = (hand.leader + trick.index(highest)) % 4
    return replace(
        hand,
        held=tuple(held),
        trick=(),
        tricks=(*hand.tricks, Trick(hand.leader, trick, winner)),
        leader=winner,
        to_act=_ONLY[winner] if held[seat] else (),
        taken=_with(hand.taken, winner, hand.taken[winner] | cards),
        points=_with(hand.points, winner, hand.points[winner] + points_in(cards, rules)),
        hearts_broken=broken,
    )


def points_in(cards: CardSet, rules: Rules) -> int:
    points = (cards & HEARTS).bit_count()
    if cards & QUEEN_OF_SPADES:
        points += 13
    if rules.jack_of_diamonds and cards & JACK_OF_DIAMONDS:
        points -= 10
    return points


def _ready_to_play(hand: Hand) -> Hand:
    received = tuple(hand.passed[(seat - SEATS_ON[hand.direction]) % 4] for seat in SEATS)
    held = tuple(hand.held[seat] | received[seat] for seat in SEATS)
    leader = next(seat for seat in SEATS if held[seat] & TWO_OF_CLUBS)
    return replace(hand, held=held, received=received, passing=False, leader=leader, to_act=_ONLY[leader])


def _with(values: tuple[int, ...], seat: int, value: int) -> tuple[int, ...]:
    changed = list(values)
    changed[seat] = value
    return tuple(changed)

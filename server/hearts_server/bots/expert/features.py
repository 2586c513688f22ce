"""What the policy notices, as numbers of rows in its table of weights. It is told one seat's cards and no others.

Each feature crosses a few small counts and has a block of rows to itself. Changing one means training again.
"""

from itertools import accumulate

from hearts_server.bots.expert.compiler import inlined
from hearts_server.bots.expert.machine import count, either, lowest
from hearts_server.bots.expert.position import HEARTS, JACK, QUEEN, SUIT, Position

_SIZES = (960, 512, 252, 256, 320, 144, 960, 840, 1600)
_HOLDING, _QUEEN, _MOON, _TRICK, _HONOURS, _STAGE, _CARD, _RANK, _GUARDS, ROWS = accumulate(_SIZES, initial=0)

_LEADING, _DUCKING, _TOPPING, _DISCARDING, _PASSING = range(5)
_TENS_UP = 0x1F00_1F00_1F00_1F00
_SPADES_UNDER_QUEEN = QUEEN - (1 << 48)


@inlined
def _holding(held: int, out: int, suit: int) -> int:
    """A suit's length here and elsewhere, and whether its highest and lowest cards are here."""
    mine, theirs = held >> 16 * suit & SUIT, out >> 16 * suit & SUIT
    ends = 2 * (mine > theirs) + (mine & -mine < theirs & -theirs)
    return _HOLDING + ((suit * 6 + min(count(mine), 5)) * 10 + min(count(theirs), 9)) * 4 + ends


@inlined
def _honours(held: int, out: int) -> int:
    spades = 2 * (held & QUEEN * 6 != 0) + (out & QUEEN * 6 != 0)
    guards = min(count(held & _SPADES_UNDER_QUEEN), 4)
    return _HONOURS + ((spades * 5 + guards) * 2 + (held & QUEEN != 0)) * 8 + min(count(held & _TENS_UP), 7)


@inlined
def situation(at: Position, held: int, queen_holder: int) -> tuple[int, ...]:
    """`queen_holder` is how many seats on the queen is, if this seat passed her there, and otherwise zero."""
    out, led = at.unplayed & ~held, at.best >> 4
    later_voids = (at.voids >> 4 * led & 15) * 17 >> at.seat + 1 & 7 >> at.place
    followers = either((held >> 16 * led & SUIT == 0) & (at.place != 0), 3, min(count(later_voids), 2))
    queen = either(out & QUEEN != 0, 4 + queen_holder, (held & QUEEN != 0) + 2 * (at.table & QUEEN != 0))

    sole_taker = lowest(at.takers | 16)
    moon = (sole_taker - at.seat & 3) + 4 * (sole_taker == at.winner)
    moon = either(count(at.takers) == 1, moon, 8)
    progress = either(count(at.takers) > 1, 6, min(count(HEARTS & ~(at.unplayed | at.table)) + 1 >> 1, 5))

    overcards = min(count((out >> at.best) & SUIT >> (at.best & 15)), 3)
    stakes = (at.place * 4 + count(at.table & HEARTS)) * 2 + (at.table & JACK != 0)
    jack = 2 * (held & JACK != 0) + (out & JACK != 0)
    return (
        _holding(held, out, 0),
        _holding(held, out, 1),
        _holding(held, out, 2),
        _holding(held, out, 3),
        _honours(held, out),
        _QUEEN + ((at.place * 4 + led) * 4 + followers) * 8 + queen,
        _MOON + (moon * 7 + progress) * 4 + at.place,
        _TRICK + (stakes * 4 + overcards) * 2 + (at.unplayed & HEARTS == HEARTS),
        _STAGE + (count(held) * 3 + jack) * 3 + (at.place + 1 >> 1),
    )


@inlined
def situation_before_passing(held: int, out: int, seats_on: int) -> tuple[int, ...]:
    return (
        _holding(held, out, 0),
        _holding(held, out, 1),
        _holding(held, out, 2),
        _holding(held, out, 3),
        _honours(held, out),
        _STAGE + 126 + seats_on,
    )


@inlined
def option(at: Position, held: int, card: int) -> tuple[int, ...]:
    way = either(card ^ at.best < 16, _DUCKING + (card > at.best), _DISCARDING)
    voids = min(count(at.voids >> (card >> 4) * 4 & 15), 2)
    return _option(either(at.place == 0, _LEADING, way), held, at.unplayed & ~held, card, voids)


@inlined
def option_to_pass(held: int, out: int, card: int, seats_on: int) -> tuple[int, ...]:
    return _option(_PASSING, held, out, card, seats_on - 1)


@inlined
def _option(way: int, held: int, out: int, card: int, detail: int) -> tuple[int, ...]:
    suit, below = SUIT << (card & 48), (1 << card) - 1
    others, theirs = held & suit ^ 1 << card, out & suit
    kind = way * 4 + (card >> 4)
    exposure = either(others != 0, min(count(theirs & (others & -others) - 1), 3), 4)  # of the lowest card kept
    return (
        _CARD + (way * 3 + detail) * 64 + card,
        _RANK + (kind * 7 + min(count(theirs & below), 6)) * 6 + min(count(theirs & ~below), 5),
        _GUARDS + ((kind * 4 + min(count(others & below), 3)) * 4 + min(count(others & ~below), 3)) * 5 + exposure,
    )

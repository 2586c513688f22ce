"""What a finished hand scores, and when the match is over."""

from msgspec import Struct

from hearts_server.rules.cards import PENALTIES
from hearts_server.rules.hand import SEATS, Hand
from hearts_server.rules.house import MOST_HANDS, Moon, Rules


class HandResult(Struct, frozen=True, cache_hash=True, gc=False):
    points: tuple[int, ...]
    moon_shooter: int | None = None


def result_of(hand: Hand, rules: Rules) -> HandResult:
    shooter = next((seat for seat in SEATS if hand.taken[seat] & PENALTIES == PENALTIES), None)
    if shooter is None:
        return HandResult(hand.points)
    own, others = (0, 26) if rules.moon is Moon.ADD_TO_OTHERS else (-26, 0)
    # Adjusting the points taken, not replacing them, leaves the jack of diamonds with its taker.
    points = tuple(hand.points[seat] + (own - 26 if seat == shooter else others) for seat in SEATS)
    return HandResult(points, shooter)


def lowest(scores: tuple[int, ...]) -> tuple[int, ...]:
    """The seats that win if the match ends now."""
    return tuple(seat for seat in SEATS if scores[seat] == min(scores))


def is_match_over(scores: tuple[int, ...], hands_played: int, target_reached: bool, rules: Rules) -> bool:
    """`target_reached` is whether anyone has been at the target score after any hand: scores can fall again."""
    if hands_played >= (rules.hand_limit or MOST_HANDS):
        return True
    return target_reached and not (rules.play_out_ties and len(lowest(scores)) > 1)

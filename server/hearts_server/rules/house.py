"""The house rules. Enum values are those of the protos, and are stored."""

from enum import IntEnum

from msgspec import Struct

from hearts_server.errors import Reason, Refusal

MOST_HANDS = 500
HIGHEST_TARGET = 10_000
LONGEST_CYCLE = 16


class PassDirection(IntEnum):
    LEFT = 1
    RIGHT = 2
    ACROSS = 3
    NONE = 4


SEATS_ON = {PassDirection.LEFT: 1, PassDirection.RIGHT: 3, PassDirection.ACROSS: 2, PassDirection.NONE: 0}


class Moon(IntEnum):
    ADD_TO_OTHERS = 1
    SUBTRACT_FROM_SHOOTER = 2


class Rules(Struct, frozen=True, cache_hash=True, omit_defaults=True, gc=False):
    """`Rules()` is the default game. Raises INVALID_RULES."""

    pass_cycle: tuple[PassDirection, ...] = tuple(PassDirection)
    target_score: int = 100
    hand_limit: int = 0
    queen_breaks_hearts: bool = False
    points_on_first_trick: bool = False
    hearts_lead_anytime: bool = False
    hearts_instead_of_queen: bool = False
    jack_of_diamonds: bool = False
    moon: Moon = Moon.ADD_TO_OTHERS
    play_out_ties: bool = False

    def __post_init__(self) -> None:
        if not 1 <= len(self.pass_cycle) <= LONGEST_CYCLE:
            raise Refusal(Reason.INVALID_RULES, f"passCycle takes at most {LONGEST_CYCLE} directions.")
        if not 1 <= self.target_score <= HIGHEST_TARGET:
            raise Refusal(Reason.INVALID_RULES, f"targetScore must be from 1 to {HIGHEST_TARGET}, or left out.")
        if not 0 <= self.hand_limit <= MOST_HANDS:
            raise Refusal(Reason.INVALID_RULES, f"handLimit must be from 1 to {MOST_HANDS}, or left out.")

    def direction(self, hand_number: int) -> PassDirection:
        return self.pass_cycle[(hand_number - 1) % len(self.pass_cycle)]

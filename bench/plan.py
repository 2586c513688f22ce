"""How much to measure."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    runs: int = 5
    hands: int = 8  # a match ends after this many, or at 100 points
    scale: float = 1  # of every number of tables and watchers, and of the time spent watching an idle replica
    profile: bool = False

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)


def turns_in(hands: int) -> int:
    """One seat's moves in the first hands of a default match: thirteen plays each, and a pass in three of four."""
    return 14 * hands - hands // 4

"""Who sits where when a deal is replayed."""

from collections.abc import Sequence
from itertools import permutations
from typing import TypeVar

Entrant = TypeVar("Entrant")

_ORDERS = [(0, *others) for others in permutations((1, 2, 3))]


def rotations(table: Sequence[Entrant], deal: int, cycle: int = 4) -> list[tuple[Entrant, ...]]:
    """Four seatings, by seat, in which each of the four at `table` holds each of the deal's hands once.

    Rotating keeps neighbours, and it matters who passes to you. So the order round the table changes after every
    `cycle` deals (counted from 0), the length of the pass cycle: in six cycles each order meets each direction.
    """
    order = [table[place] for place in _ORDERS[deal // cycle % len(_ORDERS)]]
    return [tuple(order[(seat - shift) % 4] for seat in range(4)) for shift in range(4)]

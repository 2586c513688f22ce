"""What the benchmark tells a bot process, and what that answers: one line of JSON each way.

A bot process plays one seat of every table. `peers/bot.js` takes the same orders.
"""

from typing import TypeAlias

from msgspec import Struct


class Create(Struct, tag=True):
    """Creates tables. Given to seat 0 alone. Zero leaves a rule at its default; the peers know only `hand_limit`."""

    count: int
    hand_limit: int = 0
    target_score: int = 0


class Join(Struct, tag=True):
    """Sits down at these tables, and makes no move until `Play`."""

    tables: list[str]


class Play(Struct, tag=True):
    """Plays until every match has ended, or, with our own bots, until `last_turn` has been sent at every table."""

    think: float = 0  # the mean of a random wait before each move, in seconds; with one, moves are timed
    last_turn: int = 0


class Timing(Struct, array_like=True):
    """When the turn to play one card came, and when that card was sent, on the clock that all processes share."""

    table: int
    card: int  # 100 * the hand's number + the cards played before it
    came: float
    sent: float


class Report(Struct):
    tables: list[str] = []  # what to join with after `Create`, and the matches' ids after `Join`
    moves: int = 0
    timings: list[Timing] = []


Order: TypeAlias = Create | Join | Play

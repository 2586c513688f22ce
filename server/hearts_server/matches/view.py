"""What one seat may see.

`hand_view` is the only function that reads hidden cards on anyone's behalf. Replies, events, bots and hints all get
their cards from it. It adds what may be seen, and never strips a copy of the truth.
"""

from msgspec import Struct

from hearts_server.matches.clock import deadline_of
from hearts_server.matches.match import SPECTATOR, Match, Phase
from hearts_server.rules.cards import Card, CardSet
from hearts_server.rules.hand import Hand, Trick
from hearts_server.rules.house import PassDirection, Rules
from hearts_server.rules.legal import legal_cards
from hearts_server.rules.scoring import HandResult


class HandView(Struct, frozen=True, gc=False):
    """One seat's knowledge of a hand: all that a built-in bot is given."""

    rules: Rules
    hand_number: int
    scores: tuple[int, ...]
    direction: PassDirection
    passing: bool
    tricks: tuple[Trick, ...]
    leader: int  # of the trick on the table; zero while passing
    trick: tuple[Card, ...]
    points: tuple[int, ...]
    hearts_broken: bool
    seat: int
    cards: CardSet
    passed: CardSet
    received: CardSet
    legal: CardSet


class View(Struct, frozen=True, gc=False):
    """One reader's knowledge of a match."""

    sequence: int
    cursor: str
    phase: Phase
    hand: HandView | None
    results: tuple[HandResult, ...]
    scores: tuple[int, ...]
    last_trick: Trick | None
    to_act: tuple[int, ...]
    time_left: int | None
    winners: tuple[int, ...]
    seat: int
    turn: int
    to_move: bool  # false while a bot stands in, though the seat is to act


def hand_view(
    hand: Hand, seat: int, rules: Rules, hand_number: int = 1, scores: tuple[int, ...] = (0, 0, 0, 0)
) -> HandView:
    """The hand as `seat` sees it. SPECTATOR sees only what is on the table."""
    if seat == SPECTATOR:
        cards = passed = received = legal = 0
    else:
        cards, passed, received = hand.held[seat], hand.passed[seat], hand.received[seat]
        legal = legal_cards(hand, seat, rules)
    return HandView(
        rules,
        hand_number,
        scores,
        hand.direction,
        hand.passing,
        hand.tricks,
        hand.leader,
        hand.trick,
        hand.points,
        hand.hearts_broken,
        seat,
        cards,
        passed,
        received,
        legal,
    )


def current_hand(match: Match, seat: int) -> HandView:
    """The seat's view of the latest hand of a match that has started."""
    if match.hand is None:
        raise ValueError("no hand has been dealt")
    return hand_view(match.hand, seat, match.setup.rules, match.hand_number, match.scores)


def view_of(match: Match, seat: int, now: int) -> View:
    hand, to_act, deadline = match.hand, match.to_act, deadline_of(match)
    return View(
        match.sequence,
        match.cursor,
        match.phase,
        current_hand(match, seat) if hand else None,
        match.results,
        match.scores,
        hand.tricks[-1] if hand and hand.tricks else match.earlier_trick,
        to_act,
        None if deadline is None else max(deadline - max(now, match.time), 0),
        match.winners if match.ended else (),
        seat,
        0 if seat == SPECTATOR else match.turn_of(seat),
        seat in to_act and not match.table.seats[seat].bot,
    )

"""The moves made so far, packed so that any turn's can be found without replaying the log. Not stored.

Each is four bytes: the seat and the mover, then three cards or one and padding. In every pass and every trick each seat
moves once, so the moves of turn n are the nth four.
"""

from hearts_server.matches.entries import Passed, Played
from hearts_server.matches.match import Match, Mover
from hearts_server.rules.cards import card_set, cards_of
from hearts_server.rules.hand import SEATS

_SIZE, _NO_CARD = 4, 255

# By mover, seat and card.
PACKED_PLAYS = {
    mover: [[bytes((4 * mover + seat, card, _NO_CARD, _NO_CARD)) for card in range(52)] for seat in SEATS]
    for mover in Mover
}


def packed_pass(entry: Passed) -> bytes:
    return bytes((4 * entry.mover + entry.seat, *cards_of(entry.cards)))


def move_in_turn(match: Match, seat: int, turn: int) -> Passed | Played | None:
    """None if the seat has not made that move."""
    if turn < 1:
        return None
    moves = match.earlier_made if turn <= match.earlier_turns else match.made
    first = 4 * _SIZE * (turn - 1 if turn <= match.earlier_turns else turn - 1 - match.earlier_turns)
    for at in range(first, min(first + 4 * _SIZE, len(moves)), _SIZE):
        who, *cards = moves[at : at + _SIZE]
        if who % 4 == seat:
            mover = Mover(who // 4)
            return Played(cards[0], mover) if _NO_CARD in cards else Passed(seat, card_set(cards), mover)
    return None

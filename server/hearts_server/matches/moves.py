"""Passing and playing."""

from collections.abc import Sequence

from msgspec.structs import replace

from hearts_server.errors import Reason, Refusal
from hearts_server.matches.entries import Passed, Played, Seated
from hearts_server.matches.log import append
from hearts_server.matches.made import move_in_turn
from hearts_server.matches.match import Match, Mover
from hearts_server.matches.seating import STAND_IN
from hearts_server.rules.cards import CardSet, parse_card, parse_set
from hearts_server.rules.hand import Hand
from hearts_server.rules.legal import check_pass, check_play

TIMEOUTS_BEFORE_STAND_IN = 3

_MASK = (1 << 64) - 1
_PLAYED = [Played(card, Mover.PLAYER) for card in range(52)]


def make_move(match: Match, seat: int, names: Sequence[str], is_pass: bool, turn: int, now: int) -> Match:
    """The match after a player's move, or the same match if they have made that move before. Zero is the open turn."""
    if turn and turn != match.turn_of(seat):
        _check_repeat(match, seat, names, is_pass, turn)
        return match
    if is_pass:
        cards = _three_cards(names)
        check_pass(_open_hand(match, seat), seat, cards)
        return append(match, Passed(seat, cards, Mover.PLAYER), now)
    card = parse_card(names[0])
    check_play(_open_hand(match, seat), seat, card, match.setup.rules)
    return append(match, _PLAYED[card], now)


def move_for(match: Match, seat: int, cards: CardSet, mover: Mover, now: int) -> Match:
    """The match after a move that the server makes for a seat. It is checked like any other."""
    hand = match.hand
    if hand is None or cards.bit_count() != (3 if hand.passing else 1):
        raise ValueError("a built-in bot chose the wrong number of cards")
    if hand.passing:
        check_pass(hand, seat, cards)
        match = append(match, Passed(seat, cards, mover), now)
    else:
        check_play(hand, seat, cards.bit_length() - 1, match.setup.rules)
        match = append(match, Played(cards.bit_length() - 1, mover), now)
    if match.table.timeouts[seat] >= TIMEOUTS_BEFORE_STAND_IN and not match.ended and not match.setup.tournament:
        return append(match, Seated(seat, replace(match.table.seats[seat], bot=STAND_IN)), now)
    return match


def move_seed(seat_seed: int, turn: int) -> int:
    """32 random bits for one move of one seat (SplitMix64)."""
    mixed = seat_seed + turn * 0x9E3779B97F4A7C15 & _MASK
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    return ((mixed ^ mixed >> 27) * 0x94D049BB133111EB & _MASK) >> 32


def _open_hand(match: Match, seat: int) -> Hand:
    if match.ended:
        raise Refusal(Reason.WRONG_PHASE, "The match is over; create or join another.")
    if match.hand is None:
        raise Refusal(Reason.WRONG_PHASE, "The match has not started; wait for the seats to fill.")
    if match.table.seats[seat].bot:
        raise Refusal(Reason.BOT_STANDING_IN, "A bot is keeping your seat; join the match again to take it back.")
    return match.hand


def _three_cards(names: Sequence[str]) -> CardSet:
    if len(names) != 3:
        raise Refusal(Reason.INVALID_PASS, f"A pass is three cards and a play is one, but you sent {len(names)}.")
    cards = parse_set(names)
    if cards.bit_count() != 3:
        raise Refusal(Reason.INVALID_PASS, "That pass has a card twice; choose three different cards.")
    return cards


def _check_repeat(match: Match, seat: int, names: Sequence[str], is_pass: bool, turn: int) -> None:
    """Raises STALE_TURN unless the player made this very move in that turn."""
    made, problem = move_in_turn(match, seat, turn), "has not come"
    if made is not None:
        cards = made.cards if isinstance(made, Passed) else 1 << made.card
        if made.mover is Mover.PLAYER and is_pass == isinstance(made, Passed) and _are(names, cards):
            return
        problem = {
            Mover.PLAYER: "was used for another move",
            Mover.TIMEOUT: "timed out, and a move was made for you",
            Mover.BOT: "was played by the bot that kept your seat",
            Mover.ILLEGAL_MOVE: "was played for you after an illegal move",
        }[made.mover]
    raise Refusal(
        Reason.STALE_TURN, f"Turn {turn} {problem}. Your next turn is {match.turn_of(seat)}; read the view again."
    )


def _are(names: Sequence[str], cards: CardSet) -> bool:
    try:
        return len(names) == cards.bit_count() and parse_set(names) == cards
    except Refusal:
        return False

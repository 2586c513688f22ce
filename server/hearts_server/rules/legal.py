"""Which moves are allowed, and why the others are not. A refusal names only cards that the mover knows."""

from hearts_server.errors import Reason, Refusal
from hearts_server.rules.cards import (
    HEARTS,
    NAMES,
    PENALTIES,
    QUEEN_OF_SPADES,
    SUIT_NAMES,
    SUIT_OF,
    TWO_OF_CLUBS,
    Card,
    CardSet,
    spelt,
)
from hearts_server.rules.hand import Hand
from hearts_server.rules.house import Rules


def legal_cards(hand: Hand, seat: int, rules: Rules) -> CardSet:
    """The cards that a seat may choose from: three while passing, else one. Empty only if it is not to act."""
    if seat not in hand.to_act:
        return 0
    held = hand.held[seat]
    if hand.trick:
        return held & SUIT_OF[hand.trick[0]] or _discards(held, hand, rules)
    if hand.passing:
        return held
    return _leads(held, hand, rules) if hand.tricks else TWO_OF_CLUBS


def _discards(held: CardSet, hand: Hand, rules: Rules) -> CardSet:
    if hand.tricks or rules.points_on_first_trick:
        return held
    return held & ~PENALTIES or held


def _leads(held: CardSet, hand: Hand, rules: Rules) -> CardSet:
    if hand.hearts_broken or rules.hearts_lead_anytime:
        return held
    others = held & ~HEARTS
    if others == QUEEN_OF_SPADES and rules.hearts_instead_of_queen:
        return held
    return others or held


def check_pass(hand: Hand, seat: int, cards: CardSet) -> None:
    """Raises a Refusal unless the seat may pass these three cards now."""
    if not hand.passing:
        raise Refusal(Reason.WRONG_PHASE, "There is no passing now; play one card when it is your turn.")
    if seat not in hand.to_act:
        raise Refusal(Reason.NOT_YOUR_TURN, "You have already passed; wait for the others.")
    if missing := cards & ~hand.held[seat]:
        raise Refusal(Reason.CARD_NOT_HELD, f"You do not hold {spelt(missing)}; pass three of your own cards.")


def check_play(hand: Hand, seat: int, card: Card, rules: Rules) -> None:
    """Raises a Refusal unless the seat may play this card now."""
    if hand.passing:
        raise Refusal(Reason.WRONG_PHASE, "Cards are still being passed; play starts when all four have passed three.")
    legal = legal_cards(hand, seat, rules)
    if legal >> card & 1:
        return
    if not legal:
        raise Refusal(Reason.NOT_YOUR_TURN, f"Seat {hand.to_act[0]} is to play; wait for your turn.")
    if not hand.held[seat] >> card & 1:
        raise Refusal(Reason.CARD_NOT_HELD, f"You do not hold {NAMES[card]}; play one of {spelt(legal)}.")
    if not hand.trick and not hand.tricks:
        raise Refusal(Reason.MUST_LEAD_TWO_OF_CLUBS, "The first trick opens with 2C, so you must lead it.")
    if not hand.trick:
        raise Refusal(Reason.HEARTS_NOT_BROKEN, f"Hearts are not broken yet, so lead one of {spelt(legal)}.")
    if legal & SUIT_OF[hand.trick[0]]:
        suit = SUIT_NAMES[hand.trick[0] // 13].capitalize()
        raise Refusal(Reason.MUST_FOLLOW_SUIT, f"{suit} were led and you hold {spelt(legal)}, so you must play one.")
    raise Refusal(
        Reason.NO_POINTS_ON_FIRST_TRICK, f"Points may not go on the first trick, so play one of {spelt(legal)}."
    )

"""Replays a recorded hand in OpenSpiel, which shares no code with the server."""

import pyspiel

from hearts.v1 import rules_pb2

GAME = pyspiel.load_game("hearts", {"qs_breaks_hearts": False})
DIRECTIONS = {
    rules_pb2.PASS_DIRECTION_NONE: 0,
    rules_pb2.PASS_DIRECTION_LEFT: 1,
    rules_pb2.PASS_DIRECTION_ACROSS: 2,
    rules_pb2.PASS_DIRECTION_RIGHT: 3,
}


def objection(hand):
    """Why the hand is not a legal one of the default game, if it is not."""
    steps = [(pyspiel.PlayerId.CHANCE, held.cards[n]) for n in range(13) for held in hand.deal.hands]
    steps += [(passed.seat, card) for passed in hand.passes for card in passed.cards]
    steps += [(play.seat, play.card) for play in hand.plays]
    state = GAME.new_initial_state()
    state.apply_action(DIRECTIONS[hand.pass_direction])
    for seat, card in steps:
        action = "23456789TJQKA".index(card[0]) * 4 + "CDHS".index(card[1])
        if state.current_player() != seat or action not in state.legal_actions():
            return f"{card} from seat {seat} is not legal"
        state.apply_action(action)
    if not state.is_terminal():
        return "it is not complete"
    points = [26 - round(reward) for reward in state.returns()]
    return None if points == list(hand.points) else f"it scores {points}, not {list(hand.points)}"

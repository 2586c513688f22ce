"""The bot that chooses among its legal moves by its seed alone."""

from hearts_server.matches.view import HandView
from hearts_server.rules.cards import CardSet


def choose(view: HandView, seed: int) -> CardSet:
    legal, chosen = view.legal, 0
    for _ in range(3 if view.passing else 1):
        seed, skipped = divmod(seed, legal.bit_count())
        rest = legal
        for _ in range(skipped):
            rest &= rest - 1
        chosen |= rest & -rest
        legal &= ~chosen
    return chosen

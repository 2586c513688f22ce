"""Deals, and the shuffle that anyone can redo. `Record` in the protos states the same function."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import TypeAlias

from hearts_server.errors import Reason, Refusal
from hearts_server.rules.cards import NAMES, CardSet, card_set, parse_card

Deal: TypeAlias = tuple[CardSet, ...]

_ENCODED_NAMES = [name.encode() for name in NAMES]


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def deal_key(secret: str, entropy: Iterable[str]) -> str:
    """The key that all of a match's deals come from."""
    return digest(":".join([secret, *map(digest, entropy)]))


def shuffled(key: str, hand_number: int) -> Deal:
    prefix = f"{key}:{hand_number}:".encode()
    hashes = [sha256(prefix + name).digest() for name in _ENCODED_NAMES]
    order = sorted(range(52), key=hashes.__getitem__)
    return tuple(card_set(order[start : start + 13]) for start in range(0, 52, 13))


def parse_deal(hands: Sequence[Sequence[str]], what: str = "The deal") -> Deal:
    """Raises INVALID_CARD or INVALID_DEAL, naming the deal as `what`."""
    if len(hands) != 4:
        raise Refusal(Reason.INVALID_DEAL, f"{what} has {len(hands)} hands; give four.")
    deal, seen = [], 0
    for seat, names in enumerate(hands):
        if len(names) != 13:
            raise Refusal(Reason.INVALID_DEAL, f"{what} gives seat {seat} {len(names)} cards; give each seat 13.")
        before = seen
        for card in map(parse_card, names):
            if seen >> card & 1:
                raise Refusal(Reason.INVALID_DEAL, f"{what} has {NAMES[card]} twice; use each of the 52 cards once.")
            seen |= 1 << card
        deal.append(seen ^ before)
    return tuple(deal)

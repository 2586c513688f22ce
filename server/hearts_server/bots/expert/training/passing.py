"""Learns the terms of `shapes.py`, by telling the deal that the policy's passes left from one shuffled afresh."""

import numpy as np
from numpy.typing import NDArray

from hearts_server.bots.expert.compiler import kernel
from hearts_server.bots.expert.deals import stirred
from hearts_server.bots.expert.machine import Integers, Weights, count, lowest
from hearts_server.bots.expert.policy import after_others_pass, after_pass, kept_after_passing
from hearts_server.bots.expert.position import DECK, NOBODY, World, dealt_to, given
from hearts_server.bots.expert.shapes import TERMS, terms
from hearts_server.bots.expert.training.practice import shuffled

_DEALS_PER_STEP = 4096


def fit_shapes(weights: Weights, steps: int, seed: int) -> NDArray[np.float32]:
    """Logistic regression with Adagrad."""
    random, found = np.random.default_rng(seed), np.zeros((_DEALS_PER_STEP, 2, 24), np.int64)
    shapes, squares = np.zeros(TERMS), np.full(TERMS, 10.0)
    for _ in range(steps):
        _contrast(shuffled(_DEALS_PER_STEP, random), weights, int(random.integers(1 << 62)), found)
        true, false = shapes[found].sum(axis=2).T
        surprise = np.repeat(1 / (1 + np.exp(true - false)), 24)
        slope = np.bincount(found[:, 0].ravel(), surprise, TERMS) - np.bincount(found[:, 1].ravel(), surprise, TERMS)
        squares += slope**2
        shapes += 0.2 * slope / np.sqrt(squares)
    return shapes.astype(np.float32)


@kernel
def _contrast(deals: Integers, weights: Weights, state: int, found: Integers) -> None:
    for row in range(len(deals)):
        dealt, seats_on = World(deals[row, 0], deals[row, 1], NOBODY, deals[row, 2]), 1 + row % 3
        held = dealt_to(dealt, 0)
        passed = held ^ kept_after_passing(held, DECK & ~held, 10, seats_on, weights[dealt.bold & 1])
        true = false = after_pass(after_others_pass(dealt, 0, seats_on, weights), 0, passed, seats_on)
        received = dealt_to(true, 0) & ~held
        rest, left, across = DECK & ~held & ~received, 13 - 3 * (seats_on == 1), 13 - 3 * (seats_on == 2)
        while rest:
            state, chance = stirred(state)
            seat = 1 + (chance * count(rest) >= left) + (chance * count(rest) >= left + across)
            false = given(false, 1 << lowest(rest), seat)
            rest, left, across = rest & rest - 1, left - (seat == 1), across - (seat == 2)
        for index in range(12):
            found[row, 0, index], found[row, 0, 12 + index] = terms(true, 0, passed, received, seats_on, index)
            found[row, 1, index], found[row, 1, 12 + index] = terms(false, 0, passed, received, seats_on, index)

"""What the policy should learn from one choice, once every option has been played out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_server.bots.expert.compiler import inlined
from hearts_server.bots.expert.machine import (
    UNIT,
    WIDTH,
    Floats,
    Integers,
    Weights,
    aligned,
    dot,
    keep,
    rectified,
    summed,
)


class Lesson(NamedTuple):
    """Working space for one choice, and the gradient summed over many."""

    features: Integers  # of each option
    results: Floats
    chances: Floats
    outlook: Weights
    outlook_slope: NDArray[np.float32]
    slopes: NDArray[np.float32]


def new_lesson(weights: Weights) -> Lesson:
    outlook, outlook_slope = np.zeros((1, WIDTH), np.int16), np.zeros(WIDTH, np.float32)
    slopes = aligned(np.zeros(weights.shape, np.float32))
    return Lesson(np.zeros((13, 3), np.int64), np.zeros(13), np.zeros(13), outlook, outlook_slope, slopes)


@inlined
def learn(lesson: Lesson, size: int, situation: tuple[int, ...], weights: Weights, plan: int, heat: float) -> None:
    """Adds the gradient of the expected result plus `heat` times the entropy. Fills in the options' chances."""
    features, results, chances, outlook, outlook_slope, slopes = lesson
    keep(outlook, 0, rectified(summed(weights[plan], situation)))
    total = mean = 0.0
    for i in range(size):
        rows = features[i, 0], features[i, 1], features[i, 2]
        merit = dot(summed(outlook, (0,)), summed(weights[plan], rows)) / UNIT**2
        chances[i] = np.exp(min(max(merit, -300.0), 300.0))
        results[i] -= heat * merit
        total += chances[i]
    for i in range(size):
        chances[i] /= total
        mean += chances[i] * results[i]

    lanes = range(len(outlook_slope))
    for lane in lanes:
        outlook_slope[lane] = 0
    for i in range(size):
        push = np.float32(chances[i] * (results[i] - mean) / UNIT)
        for part in range(3 if abs(push) > 1e-7 else 0):
            slope, weight = slopes[plan, features[i, part]], weights[plan, features[i, part]]
            for lane in lanes:
                slope[lane] += push * np.float32(outlook[0, lane])
                outlook_slope[lane] += push * np.float32(weight[lane] * (outlook[0, lane] > 0))
    for row in situation:
        slope = slopes[plan, row]
        for lane in lanes:
            slope[lane] += outlook_slope[lane]

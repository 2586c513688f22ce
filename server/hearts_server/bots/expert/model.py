"""All that the expert has learned. There is one model for the plain game and one for the jack of diamonds."""

from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from hearts_server.bots.expert.features import ROWS
from hearts_server.bots.expert.machine import WIDTH, Weights, aligned
from hearts_server.bots.expert.shapes import TERMS


class Model(NamedTuple):
    weights: Weights  # of `policy.py`, by plan, row and column
    shapes: NDArray[np.float32]  # of `shapes.py`


@cache
def trained(jack_of_diamonds: bool) -> Model:
    return load(Path(__file__).with_name("jack.npz" if jack_of_diamonds else "plain.npz"))


def load(path: Path) -> Model:
    """Raises ValueError unless the file fits the present features: compiled code checks no bounds."""
    try:
        with np.load(path) as arrays:
            model = Model(aligned(arrays["weights"].astype(np.int16)), arrays["shapes"].astype(np.float32))
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is not a model of the expert's") from None
    if model.weights.shape != (2, ROWS, WIDTH) or model.shapes.shape != (TERMS,):
        raise ValueError(f"{path} was trained for other features")
    return model


def save(model: Model, path: Path) -> None:
    with path.open("wb") as file:
        np.savez_compressed(file, weights=model.weights, shapes=model.shapes)

"""What passes between a run and its workers."""

from collections.abc import Iterator
from typing import IO, TypeVar

import msgspec

from hearts_server.arena.outcomes import Outcome
from hearts_server.arena.plan import Plan

Message = TypeVar("Message")


class Order(msgspec.Struct):
    """Play the deals from `first` to just before `end`. A worker keeps to the settings of its first order."""

    plan: Plan
    keep_records: bool
    echo: bool
    first: int = 0
    end: int = 0


class Delivery(msgspec.Struct):
    """The answer to an order, unless there is an `error`."""

    first: int = 0
    outcomes: list[Outcome] = []
    seconds: float = 0.0
    wants_batches: bool = False
    error: str = ""


def send(pipe: IO[bytes], message: Order | Delivery) -> None:
    data = msgspec.msgpack.encode(message)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def received(pipe: IO[bytes], kind: type[Message]) -> Iterator[Message]:
    """Ends when the other side does, even in mid-message."""
    while size := int.from_bytes(pipe.read(4)):
        data = pipe.read(size)
        if len(data) < size:
            return
        yield msgspec.msgpack.decode(data, type=kind)

"""What the store needs to know about one kind of value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import msgpack

T = TypeVar("T")


def _never(_: object) -> None:
    return None


@dataclass(frozen=True, slots=True)
class Kind(Generic[T]):
    """Values must be immutable. Times are milliseconds on the store's clock."""

    name: str  # part of its keys
    encode: Callable[[T], bytes]
    decode: Callable[[bytes, T | None], T]  # is also given an earlier copy, in case that spares it work
    due: Callable[[T], int | None] = _never  # when it next needs attention
    expiry: Callable[[T], int | None] = _never  # when Redis may drop it
    version: int = 1  # raise it whenever a release before would misread, or drop a field of, what this one writes


def packed(
    name: str, shape: type[T], *, due: Callable[[T], int | None] = _never, expiry: Callable[[T], int | None] = _never
) -> Kind[T]:
    """A kind that is stored as MessagePack, and checked against `shape` when read."""
    decoder = msgpack.Decoder(shape)
    return Kind(name, msgpack.encode, lambda data, _: decoder.decode(data), due, expiry)

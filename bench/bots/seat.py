"""A process that plays one seat of every table: `python -m bench.bots.seat WAY GRPC_ADDRESS HTTP_ADDRESS SEAT`."""

import asyncio
import os
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

import msgspec
import uvloop

from bench.bots.players import Player, RestPlayer, StreamPlayer, UnaryPlayer
from bench.bots.sitting import Sitting
from bench.orders import Create, Join, Order, Report

Result = TypeVar("Result")

# The kind of player, and whether each table gets its own. Otherwise one player sits at every table.
WAYS: dict[str, tuple[type[Player], bool]] = {
    "stream": (StreamPlayer, False),
    "stream-each": (StreamPlayer, True),
    "unary": (UnaryPlayer, False),
    "rest": (RestPlayer, False),
}
AT_ONCE = 16


class Seat:
    def __init__(self, number: int, new_player: Callable[[Sitting], Player], each: bool) -> None:
        self._number, self._new_player, self._each = number, new_player, each
        self._sitting = Sitting()
        self._players: list[Player] = []
        self._created: dict[str, str] = {}

    async def follow(self, order: Order) -> Report:
        if isinstance(order, Create):
            players = await self._players_for(order.count)
            self._created = dict(await several(order.count, lambda table: players[table].create(order)))
            return Report(tables=list(self._created))
        if isinstance(order, Join):
            match_ids = list(self._created.values()) or await self._join(order.tables)
            self._sitting.begin(match_ids)
            return Report(tables=match_ids)
        return await self._sitting.play(order)

    async def _join(self, invites: list[str]) -> list[str]:
        players = await self._players_for(len(invites))
        return await several(len(invites), lambda table: players[table].join(invites[table], self._number))

    async def _players_for(self, tables: int) -> list[Player]:
        """By table. Players stay connected from one set of tables to the next."""
        new = [self._new_player(self._sitting) for _ in range((tables if self._each else 1) - len(self._players))]
        await several(len(new), lambda index: new[index].start())
        self._players += new
        return self._players if self._each else self._players * tables


async def several(count: int, make: Callable[[int], Awaitable[Result]]) -> list[Result]:
    gate = asyncio.Semaphore(AT_ONCE)

    async def gated(index: int) -> Result:
        async with gate:
            return await make(index)

    return await asyncio.gather(*map(gated, range(count)))


async def orders() -> AsyncIterator[Order]:
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        yield msgspec.json.decode(line, type=Order)


def tell(report: Report) -> None:
    print(msgspec.json.encode(report).decode(), flush=True)


async def main(way: str, grpc_address: str, http_address: str, number: str) -> None:
    kind, each = WAYS[way]
    try:
        async with asyncio.TaskGroup() as tasks:
            seat = Seat(int(number), lambda sitting: kind(grpc_address, http_address, sitting, tasks), each)
            async for order in orders():
                tell(await seat.follow(order))
            os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)  # an ordinary exit would wait for the thread that reads orders


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))

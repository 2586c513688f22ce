"""Idle spectators, each on its own connection: `python -m bench.bots.watchers sse|grpc ADDRESS COUNT`.

It reads a line of match ids, shares the watchers out among them, and answers once each has had its first message.
"""

import asyncio
import sys
from collections.abc import AsyncIterator

import uvloop

from bench.bots.players import own_channel
from bench.bots.seat import several
from hearts.v1.match_service_pb2 import WatchMatchRequest
from hearts.v1.match_service_pb2_grpc import MatchServiceStub


async def _sse(address: str, match_id: str) -> AsyncIterator[object]:
    host, _, port = address.partition(":")
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(f"GET /v1/matches/{match_id}/events HTTP/1.1\r\nhost: {address}\r\n\r\n".encode())
    if not (status := await reader.readline()).startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"A watcher was refused: {status.decode()}")
    async for line in reader:
        if line.startswith(b"data:"):
            yield line


async def _grpc(address: str, match_id: str) -> AsyncIterator[object]:
    async with own_channel(address) as channel:
        async for message in MatchServiceStub(channel).WatchMatch(WatchMatchRequest(match_id=match_id)):
            yield message


async def _drain(messages: AsyncIterator[object]) -> None:
    async for _ in messages:
        pass
    raise RuntimeError("The server ended a watcher's stream.")


async def main(way: str, address: str, count: str) -> None:
    watch, match_ids = {"sse": _sse, "grpc": _grpc}[way], input().split()
    async with asyncio.TaskGroup() as tasks:

        async def add(index: int) -> None:
            messages = watch(address, match_ids[index % len(match_ids)])
            await anext(messages)
            tasks.create_task(_drain(messages))

        await several(int(count), add)
        print("watching", flush=True)


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))

"""A `grpc.aio` call that does nothing: `python -m bench.empty_call serve ADDRESS`, and `… call ADDRESS SEAT`.

The callers take the bots' orders, and call as the unary bots do: with a token, a quarter of the tables at once.
"""

import asyncio
import sys

import grpc
import uvloop

from bench.bots.players import own_channel
from bench.bots.seat import orders, tell
from bench.orders import Create, Join, Report

CALLS_PER_TABLE = 200
_METADATA = (("authorization", "Bearer " + "0" * 43),)


async def _nothing(request: bytes, context: object) -> bytes:
    return b""


async def serve(address: str) -> None:
    server = grpc.aio.server()
    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(_nothing)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("bench.Empty", {"Nothing": handler})])
    server.add_insecure_port(address)
    await server.start()
    await server.wait_for_termination()


async def call(address: str) -> None:
    nothing: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = own_channel(address).unary_unary("/bench.Empty/Nothing")
    at_once = 1
    async for order in orders():
        if isinstance(order, Create):
            tell(Report(tables=[""] * order.count))
        elif isinstance(order, Join):
            at_once = -(-len(order.tables) // 4)
            tell(Report())
        else:
            for _ in range(CALLS_PER_TABLE):
                await asyncio.gather(*(nothing(b"", metadata=_METADATA) for _ in range(at_once)))
            tell(Report(moves=CALLS_PER_TABLE * at_once))


if __name__ == "__main__":
    uvloop.run({"serve": serve, "call": call}[sys.argv[1]](sys.argv[2]))

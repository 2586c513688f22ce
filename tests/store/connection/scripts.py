"""What the connection's tests run, and how they watch it."""

import asyncio
import contextlib

import pytest

from hearts_server.errors import Reason, Refusal
from hearts_server.store.connection import Script

COUNT = Script("#!lua\nreturn redis.call('INCR', KEYS[1])")
READ = Script("#!lua flags=no-writes\nreturn redis.call('GET', KEYS[1])")
APPEND = Script("#!lua\nredis.call('INCR', KEYS[2]) return redis.call('RPUSH', KEYS[1], ARGV[1])")
LIST = Script("#!lua flags=no-writes\nreturn redis.call('LRANGE', KEYS[1], 0, -1)")
PUBLISH = Script("#!lua\nreturn redis.call('PUBLISH', ARGV[1], ARGV[2])")


async def refused(call, reason=Reason.STORE_UNAVAILABLE):
    with pytest.raises(Refusal) as refusal:
        await call
    assert refusal.value.reason is reason
    return refusal.value.message


async def persistently(connection, *call, **options):
    async with asyncio.timeout(60):
        while True:
            with contextlib.suppress(Refusal):
                return await connection.run(*call, **options)


@contextlib.asynccontextmanager
async def listening(connection):
    """Yields a function that returns once a new message has come through."""
    heard = []
    listener = asyncio.create_task(connection.listen("inbox", heard.append))

    async def hear(word):
        async with asyncio.timeout(60):
            while word not in heard:
                await persistently(connection, PUBLISH, ["{any}"], ["inbox", word])
                await asyncio.sleep(0.05)

    try:
        yield hear
    finally:
        listener.cancel()

import asyncio
import signal
import time

import pytest

from hearts_server.errors import Reason
from hearts_server.store.connection import Script, ScriptError
from tests.chaos.setups import OneNode, Server
from tests.harness.processes import eventually, free_port
from tests.store.connection.scripts import COUNT, READ, listening, persistently, refused


@pytest.fixture
def node():
    with OneNode() as setup:
        yield setup


async def test_values_go_there_and_back_unchanged(node, connected):
    echo = Script("return {KEYS[1], ARGV[1], ARGV[2], ARGV[3], 7, false, {}}")
    every_byte = bytes(range(256)) * 4000
    reply = await connected(node.url).run(echo, ["nøkkel"], [every_byte, -(2**62), ""])
    assert reply == ["nøkkel".encode(), every_byte, b"-4611686018427387904", b"", 7, None, []]


async def test_thousands_of_callers_share_one_socket_and_each_gets_its_own_reply(node, connected):
    connection, echo = connected(node.url), Script("return tonumber(ARGV[1])")
    calls = [asyncio.create_task(connection.run(echo, [], [number])) for number in range(3000)]
    await asyncio.sleep(0)
    for call in calls[::3]:
        call.cancel()
    replies = await asyncio.gather(*calls, return_exceptions=True)
    assert [reply for reply in replies if isinstance(reply, int)] == [number for number in range(3000) if number % 3]
    assert node.servers[0].ask("CLIENT", "LIST").count("name=hearts ") == 1


async def test_a_caller_that_gives_up_midway_does_not_shift_the_replies(node, connected):
    connection = connected(node.url)
    await connection.run(COUNT, ["n"], [])
    with node.servers[0].away("pause"):
        first, second = (asyncio.create_task(connection.run(COUNT, ["n"], [])) for _ in range(2))
        await asyncio.sleep(0.05)
        first.cancel()
    assert await second == 3


async def test_a_script_whose_reply_is_late_is_not_sent_again(node, connected):
    connection = connected(node.url)
    await connection.run(COUNT, ["n"], [])
    with node.servers[0].away("pause"):
        assert "did not answer" in await refused(connection.run(COUNT, ["n"], []))
    await asyncio.sleep(0.2)
    assert await persistently(connection, READ, ["n"], []) in (b"1", b"2")


async def test_a_pause_of_this_process_is_not_blamed_on_redis(node, connected):
    connection = connected(node.url)
    await connection.run(COUNT, ["n"], [])
    with node.servers[0].away("pause"):
        call = asyncio.create_task(connection.run(COUNT, ["n"], []))
        await asyncio.sleep(0.01)
        time.sleep(3.6)
        await asyncio.sleep(0.01)
    assert await call == 2


async def test_calls_and_subscriptions_come_back_after_a_restart(node, connected):
    connection = connected(node.url)
    async with listening(connection) as hear:
        await hear(b"before")
        await connection.run(COUNT, ["n"], [])
        with node.servers[0].away("kill"):
            await asyncio.sleep(0.05)
            assert "connection refused" in await refused(connection.run(COUNT, ["n"], []))
        assert await connection.run(COUNT, ["n"], []) == 2
        await hear(b"after")


async def test_a_full_redis_refuses_writes_and_still_reads(node, connected):
    connection = connected(node.url)
    await connection.run(COUNT, ["n"], [])
    node.servers[0].ask("CONFIG", "SET", "maxmemory", 1)
    assert "out of memory" in await refused(connection.run(COUNT, ["n"], []), Reason.STORE_FULL)
    assert await connection.run(READ, ["n"], []) == b"1"


async def test_a_fault_in_a_script_is_not_mistaken_for_an_outage(node, connected):
    with pytest.raises(ScriptError, match="nonexistent"):
        await connected(node.url).run(Script("return nothing.here"), [], [])


async def test_each_wrong_setting_is_named(node, connected):
    host = f"127.0.0.1:{node.servers[0].port}"
    node.servers[0].ask("ACL", "SETUSER", "ada", "on", ">secret", "+@all", "~other:*")
    causes = {
        f"redis://{host}": "wants a password",
        f"redis://:secret@{host}": "password is wrong",
        f"redis://ada:secret@{host}": "ACL",
        f"redis://ada:secret@{host}/99": "no database",
        f"redis+cluster://ada:secret@{host}": "must start with redis://",
        f"redis+sentinel://:secret@{host}/main": "Sentinel user name or password",
        f"redis+sentinel://127.0.0.1:{free_port()}/main": "no Sentinel answers",
        f"unix://{node.servers[0].folder}/absent.sock": "no such file",
    }
    messages = await asyncio.gather(*(refused(connected(url).run(COUNT, ["n"], [])) for url in causes))
    for cause, message in zip(causes.values(), messages, strict=True):
        assert cause in message
        assert "secret" not in message and "127.0.0.1" not in message


async def test_a_closed_connection_refuses(node, connected):
    connection = connected(node.url)
    await connection.run(COUNT, ["n"], [])
    await connection.close()
    assert "closed" in await refused(connection.run(COUNT, ["n"], []))
    eventually(lambda: "name=hearts " not in node.servers[0].ask("CLIENT", "LIST"))


async def test_a_retry_that_writes_nothing_still_waits_for_the_first_write(node, connected):
    primary = node.servers[0]
    with Server(f"replicaof 127.0.0.1 {primary.port}") as replica:
        eventually(lambda: primary.replicas_in_step)
        first, second = connected(node.url, wait_replicas=1), connected(node.url, wait_replicas=1)
        await persistently(second, READ, ["n"], [], durable=True)
        replica.signal(signal.SIGSTOP)
        assert "only 0 of 1" in await refused(first.run(COUNT, ["n"], [], durable=True))
        retry = asyncio.create_task(refused(second.run(READ, ["n"], [], durable=True)))
        assert await second.run(READ, ["n"], []) == b"1"
        assert "only 0 of 1" in await retry
        replica.signal(signal.SIGCONT)
        assert await persistently(second, READ, ["n"], [], durable=True) == b"1"
        assert replica.ask("KEYS", "*") == ["n"]
        assert "replica" in await refused(
            connected(node.url.replace(str(primary.port), str(replica.port))).run(READ, ["n"], [])
        )

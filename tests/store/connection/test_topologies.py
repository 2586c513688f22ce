import asyncio
import contextlib
import itertools

import pytest

from hearts_server.errors import Refusal
from tests.chaos.setups import Cluster, OneNode, SentinelGroup, make_certificate
from tests.store.connection.scripts import APPEND, COUNT, LIST, READ, listening, persistently, refused


@contextlib.asynccontextmanager
async def appending(connection, tag):
    """Writes all the while. Afterwards, every acknowledged write must be there, and none twice."""
    keys, numbers, acknowledged, running = [f"{tag}list", f"{tag}count"], itertools.count(), set(), True

    async def write():
        while running:
            number = b"%d" % next(numbers)
            with contextlib.suppress(Refusal):
                await connection.run(APPEND, keys, [number], durable=True)
                acknowledged.add(number)
            await asyncio.sleep(0.01)

    async def progress():
        goal = len(acknowledged) + 20
        async with asyncio.timeout(60):
            while len(acknowledged) < goal:
                await asyncio.sleep(0.02)

    writers = [asyncio.create_task(write()) for _ in range(4)]
    try:
        await progress()
        yield
        await progress()
    finally:
        running = False
        await asyncio.gather(*writers)
    stored = await persistently(connection, LIST, keys[:1], [])
    assert len(stored) == len(set(stored))
    assert acknowledged <= set(stored)


@pytest.mark.parametrize(("kind", "how"), [(SentinelGroup, "pause"), (Cluster, "kill")])
async def test_no_acknowledged_write_is_lost_or_doubled_by_a_failover_over_tls(kind, how, connected, tmp_path):
    with kind(tls=make_certificate(tmp_path)) as setup:
        connection = connected(setup.url, wait_replicas=setup.replicas)
        async with listening(connection) as hear:
            await hear(b"before")
            async with appending(connection, "{a}"):
                setup.flush_scripts()
                await asyncio.to_thread(setup.fail_over, "{a}", how)
            await hear(b"after")
        setup.seeds[0].kill()
        assert int(await persistently(connected(setup.url), READ, ["{a}count"], [])) >= 40


async def test_a_slot_stays_usable_while_it_moves(connected):
    with Cluster() as cluster:
        connection = connected(cluster.url, wait_replicas=1)
        for key in ("{a}stays", "{a}goes"):
            await persistently(connection, COUNT, [key], [], durable=True)
        with cluster.moving(cluster.slot_of("{a}")) as move:
            move("{a}goes")
            cluster.flush_scripts()
            assert await connection.run(COUNT, ["{a}stays"], [], durable=True) == 2
            assert await connection.run(COUNT, ["{a}goes"], [], durable=True) == 2
            assert await connection.run(COUNT, ["{a}new"], [], durable=True) == 1
            assert "moving these keys" in await refused(connection.run(COUNT, ["{a}stays", "{a}goes"], []))
            split = asyncio.create_task(connection.run(COUNT, ["{a}stays", "{a}goes"], []))
            await asyncio.sleep(0.05)
        assert await split == 3

        def move_again():
            with cluster.moving(cluster.slot_of("{a}")):
                pass

        async with appending(connection, "{a}"):
            await asyncio.to_thread(move_again)
        assert await asyncio.gather(*(connection.run(COUNT, [f"{{{n}}}"], []) for n in range(50))) == [1] * 50
        plain = connected(cluster.url.replace("+cluster", "").partition(",")[0])
        assert "must start with redis+cluster://" in await refused(plain.run(COUNT, ["n"], []))


async def test_a_certificate_is_checked_unless_the_url_says_not_to(connected, tmp_path):
    certificate, key = make_certificate(tmp_path)
    with OneNode(tls=(certificate, key)) as node:
        untrusted = node.url.replace(f"ssl_ca_certs={certificate}&", "")
        misnamed = node.url.replace("127.0.0.1", "localhost")
        for url in (untrusted, misnamed):
            assert "certificate is not trusted" in await refused(connected(url).run(COUNT, ["n"], []))
        plain = node.url.partition("?")[0].replace("rediss", "redis")
        assert "TLS" in await refused(connected(plain).run(COUNT, ["n"], []))
        urls = node.url, f"{untrusted}&ssl_cert_reqs=none", f"{misnamed}&ssl_check_hostname=false"
        assert [await connected(url).run(COUNT, ["n"], []) for url in urls] == [1, 2, 3]

"""Finds the server that holds a key: the only one, the one that the Sentinels name, or the owner of the key's slot."""

import asyncio
import contextlib
import random
from binascii import crc_hqx
from collections.abc import Iterator
from typing import Any

from hiredis import ReplyError

from hearts_server.store.connection.link import LinkError, Rejected, Unreachable, fields
from hearts_server.store.connection.node import Node, Shared
from hearts_server.store.connection.url import Endpoint, Login, Target

SLOTS = 16384
STRAGGLER_SECONDS = 0.25  # how long the other servers get, once one has said where things are


def key_slot(key: str | bytes) -> int:
    raw = key.encode() if isinstance(key, str) else key
    tag, closed, _ = raw.partition(b"{")[2].partition(b"}")
    return crc_hqx(tag if tag and closed else raw, 0) % SLOTS


class Topology:
    """One node, which is always in the same place."""

    def __init__(self, target: Target) -> None:
        self.login = target.login
        self._seeds = target.endpoints
        self._nodes: dict[Endpoint, Node] = {}

    def owner(self, key: str | bytes) -> Node | None:
        """As far as is known, with no I/O."""
        return self.node(self._seeds[0])

    def any_primary(self) -> Node | None:
        return self.owner(b"")

    def is_primary(self, node: Node) -> bool:
        return node is self.any_primary()

    def touch_keys(self, node: Node, key: bytes) -> Iterator[bytes]:
        """Unused keys with the prefix of `key` that `node` may accept, the likeliest first."""
        yield key + b":wait"

    def node(self, endpoint: Endpoint) -> Node:
        if endpoint not in self._nodes:
            self._nodes[endpoint] = Node(endpoint, self.login)
        return self._nodes[endpoint]

    async def refresh(self) -> None:
        """Asks where things are now. Raises `LinkError`."""

    def doubt(self) -> None:
        """Refreshes in the background."""

    def close(self) -> None:
        for node in self._nodes.values():
            for lane in node.lanes:
                lane.close()


class _Discovered(Topology):
    """Also asks unprompted, since a primary that was replaced may go on answering as if it had not been."""

    poll_seconds: float

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._looking: Shared[None] = Shared()
        self._polling: Shared[None] = Shared()

    async def refresh(self) -> None:
        self._polling.start(self._poll)
        await self._looking.join(self._look)

    def doubt(self) -> None:
        self._looking.start(self._look)

    def close(self) -> None:
        self._polling.cancel()
        self._looking.cancel()
        super().close()

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(self.poll_seconds)
            with contextlib.suppress(LinkError):
                await self.refresh()

    async def _look(self) -> None:
        raise NotImplementedError

    async def _ask(self, node: Node) -> Any:
        raise NotImplementedError

    async def _answers(self, nodes: list[Node]) -> list[Any]:
        """At least one. A server that hangs does not hold up the rest."""
        tasks = [asyncio.create_task(self._ask(node)) for node in nodes]
        try:
            for finished in asyncio.as_completed(tasks):
                with contextlib.suppress(LinkError):
                    await finished
                    break
            done, _ = await asyncio.wait(tasks, timeout=STRAGGLER_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
        errors = [error for task in done if (error := task.exception())]
        if answers := [task.result() for task in done if not task.exception()]:
            return answers
        rejection = next((error for error in errors if isinstance(error, Rejected)), None)
        raise rejection or Unreachable(str(errors[0]))

    def _keep_only(self, endpoints: set[Endpoint]) -> None:
        for endpoint in self._nodes.keys() - endpoints:
            for lane in self._nodes.pop(endpoint).lanes:
                lane.retire()


class Sentinels(_Discovered):
    poll_seconds = 1.0

    def __init__(self, target: Target, login: Login) -> None:
        super().__init__(target)
        self._service = target.service
        self._sentinels = [Node(endpoint, login) for endpoint in target.endpoints]
        self._primary: Node | None = None

    def owner(self, key: str | bytes) -> Node | None:
        return self._primary

    def close(self) -> None:
        super().close()
        for sentinel in self._sentinels:
            sentinel.prompt.close()

    async def _look(self) -> None:
        # A Sentinel that was cut off still names the old primary, but with a lower epoch.
        _, endpoint = max(await self._answers(self._sentinels))
        self._primary = self.node(endpoint)
        self._keep_only({endpoint})

    async def _ask(self, node: Node) -> tuple[int, Endpoint]:
        try:
            link = await node.prompt.open()
        except Unreachable as error:
            raise Unreachable(f"no Sentinel answers ({error})") from None
        # Midway through a failover, only the second command names the new primary.
        state = link.send(("SENTINEL", "MASTER", self._service))
        address = await link.send(("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._service))
        if address is None:
            raise Rejected(f"the Sentinels know no primary named {self._service!r}")
        for reply in (await state, address):
            if type(reply) is ReplyError:
                raise Rejected(f"a Sentinel said {reply}")
        return int(fields(await state)[b"config-epoch"]), Endpoint(address[0].decode(), int(address[1]))


class Cluster(_Discovered):
    poll_seconds = 5.0

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._owners: list[Node | None] = [None] * SLOTS
        self._primaries: list[Node] = []

    def owner(self, key: str | bytes) -> Node | None:
        return self._owners[key_slot(key)]

    def any_primary(self) -> Node | None:
        return random.choice(self._primaries) if self._primaries else None

    def is_primary(self, node: Node) -> bool:
        return node in self._primaries

    def touch_keys(self, node: Node, key: bytes) -> Iterator[bytes]:
        prefix, opened, _ = key.partition(b"{")
        yield key + b":wait" if opened else b"{%b}:wait" % key
        # A slot that is being moved away takes no new key, so another of the node's slots has to do.
        others = (b"%b{%d}:wait" % (prefix, number) for number in range(1000))
        yield from [other for other in others if self.owner(other) is node][:3]

    def redirect(self, origin: Node, error: str) -> Node:
        """The node that a MOVED or an ASK names."""
        kind, slot, address = error.split()[:3]
        host, _, port = address.rpartition(":")
        node = self.node(Endpoint(host.strip("[]") or origin.endpoint.host, int(port)))
        if kind == "MOVED":
            self._owners[int(slot)] = node
            self.doubt()
        return node

    async def _look(self) -> None:
        # The seeds are names that outlast the nodes' addresses, so some of them are always asked too.
        asked = {*random.sample(self._seeds, min(2, len(self._seeds)))}
        asked |= {node.endpoint for node in random.sample(self._primaries, min(2, len(self._primaries)))}
        try:
            answers = await self._answers([self.node(endpoint) for endpoint in asked])
        except Unreachable:
            if not (rest := {*self._seeds, *self._nodes} - asked):
                raise
            answers = await self._answers([self.node(endpoint) for endpoint in rest])
        owners: list[Node | None] = [None] * SLOTS
        ranges = random.choice(answers)
        for first, last, endpoint in ranges:
            owners[first : last + 1] = [self.node(endpoint)] * (last + 1 - first)
        primaries = {endpoint for _, _, endpoint in ranges}
        self._owners, self._primaries = owners, [self.node(endpoint) for endpoint in primaries]
        self._keep_only(primaries | {*self._seeds})

    async def _ask(self, node: Node) -> list[tuple[int, int, Endpoint]]:
        reply = await (await node.prompt.open()).send(("CLUSTER", "SLOTS"))
        if type(reply) is ReplyError:
            raise Unreachable(f"it said {reply}")
        if not reply:
            raise Unreachable("the Cluster has no slots assigned")
        return [
            (first, last, Endpoint(host.decode() if host else node.endpoint.host, port))
            for first, last, (host, port, *_), *_ in reply
        ]


def topology_of(target: Target) -> Topology:
    if target.sentinel_login:
        return Sentinels(target, target.sentinel_login)
    return Cluster(target) if target.login.mode == "cluster" else Topology(target)

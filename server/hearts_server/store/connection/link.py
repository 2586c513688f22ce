"""One redis-py connection, shared by every caller.

redis-py's clients are not used for scripts: they send a command again when its reply is late, and a WAIT that follows
may land on another connection. Here the commands of one pass of the event loop leave in one write, so that Redis
answers them with one fsync, and replies are matched to callers by their order.
"""

import asyncio
import os
import socket
import ssl
from collections import deque
from collections.abc import Callable
from typing import Any

from hiredis import pack_command
from redis import exceptions
from redis.asyncio import Connection, SSLConnection, UnixDomainSocketConnection
from redis.asyncio.connection import AbstractConnection

from hearts_server.store.connection.url import Endpoint, Target

CONNECT_SECONDS = 2.0
# Not redis-py's time-out, which reads the clock and so would blame Redis for a pause of this process.
TICK_SECONDS = 0.5
SILENT_TICKS = 6

_SCHEME_FOR = {"standalone": "redis://", "sentinel": "redis+sentinel://", "cluster": "redis+cluster://"}


class LinkError(Exception):
    """Its text is a cause that anyone may read: it holds no address and no password."""


class Unreachable(LinkError):
    """Nothing was sent, and trying again may help."""


class Rejected(LinkError):
    """Nothing was sent, and the settings have to change."""


class Lost(LinkError):
    """The command may have run."""


class Link:
    def __init__(self, connection: AbstractConnection) -> None:
        self.is_open = True
        self.on_message: Callable[[bytes], None] | None = None
        self._connection = connection
        self._unsent: list[bytes] = []
        self._has_unsent = asyncio.Event()
        self._waiting: deque[asyncio.Future[Any]] = deque()
        self._silent_ticks = 0
        self._cause = "the connection was closed"
        self._stopping = asyncio.Event()
        self.running = asyncio.create_task(self._run())

    def send(self, *command: str | bytes | int) -> asyncio.Future[Any]:
        """The reply, which is a `RedisError` if Redis refused. Raises `Lost`."""
        if not self.is_open:
            raise Lost(self._cause)
        # redis-py's own method would encode each argument in Python first. The stub allows only one argument.
        self._unsent.append(pack_command(command))  # type: ignore[arg-type]
        self._has_unsent.set()
        self._waiting.append(asyncio.get_running_loop().create_future())
        return self._waiting[-1]

    def retire(self) -> None:
        """Takes no more commands, and closes once those under way are answered."""
        self.is_open = False

    def close(self, cause: str = "the connection was closed") -> None:
        if not self._stopping.is_set():
            self.is_open, self._cause = False, cause
            self._stopping.set()

    async def _run(self) -> None:
        tasks = [asyncio.create_task(work()) for work in (self._write, self._read, self._watch)]
        try:
            await self._stopping.wait()
        finally:
            self.close()
            for task in tasks:
                task.cancel()
            for reply in self._waiting:
                if not reply.done():
                    reply.set_exception(Lost(self._cause))
                    reply.exception()  # Marks it as seen: a caller of several commands stops at the first failure.
            await self._connection.disconnect(nowait=True)

    async def _write(self) -> None:
        while await self._has_unsent.wait() and not self._stopping.is_set():
            self._has_unsent.clear()
            batch, self._unsent = self._unsent, []
            try:
                await self._connection.send_packed_command(b"".join(batch), check_health=False)
            except Exception as error:
                self.close(str(explain(error)))  # Another write would connect anew, unseen.
                return

    async def _read(self) -> None:
        while True:
            try:
                value = await self._connection.read_response(disconnect_on_error=False)
            except (exceptions.ResponseError, exceptions.BusyLoadingError) as refusal:
                value = refusal
            except Exception as error:
                self.close(str(explain(error)))
                return
            self._silent_ticks = 0
            if self.on_message and type(value) is list and value[0] == b"message":
                asyncio.get_running_loop().call_soon(self.on_message, value[2])
            elif not self._waiting:
                self.close("it spoke out of turn")
                return
            elif not (reply := self._waiting.popleft()).done():
                reply.set_result(value)

    async def _watch(self) -> None:
        while self.is_open or self._waiting:
            await asyncio.sleep(TICK_SECONDS)
            self._silent_ticks = self._silent_ticks + 1 if self._waiting else 0
            if self._silent_ticks > SILENT_TICKS:
                self.close(f"it did not answer for {SILENT_TICKS * TICK_SECONDS:g} seconds")
                return
        self.close()


async def open_link(endpoint: Endpoint, target: Target) -> Link:
    """Raises `Unreachable` or `Rejected`."""
    options: dict[str, Any] = {**target.options, "socket_timeout": None, "client_name": "hearts"}
    connection: AbstractConnection
    if endpoint.port is None:
        connection = UnixDomainSocketConnection(path=endpoint.host, **options)
    else:
        connection = (SSLConnection if target.secure else Connection)(host=endpoint.host, port=endpoint.port, **options)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            await connection.connect()  # type: ignore[no-untyped-call]
            await connection.send_command("HELLO", 2)
            reply = await connection.read_response()
        _check(dict(zip(reply[::2], reply[1::2], strict=True)), "cluster" if target.mode == "cluster" else "standalone")
    except BaseException as error:
        await connection.disconnect(nowait=True)
        if isinstance(error, exceptions.RedisError | OSError):
            raise explain(error) from None
        raise
    return Link(connection)


def _check(hello: dict[bytes, Any], wanted_mode: str) -> None:
    version, mode = hello.get(b"version", b"7").decode(), hello.get(b"mode", b"standalone").decode()
    if int(version.partition(".")[0]) < 7:
        raise Rejected(f"it is version {version}, and 7 or later is needed")
    if mode != wanted_mode:
        raise Rejected(f"it runs in {mode} mode, so the URL must start with {_SCHEME_FOR.get(mode, 'redis://')}")
    if mode == "standalone" and hello.get(b"role", b"master") != b"master":
        raise Unreachable("it is a read-only replica, not the primary")


def explain(error: BaseException) -> LinkError:
    """redis-py's own messages name addresses, and Redis's may quote a password."""
    text = str(error)
    if isinstance(error, exceptions.AuthenticationError):
        is_missing = error.status_code == "NOAUTH"
        return Rejected(
            "it wants a password, and the URL has none" if is_missing else "the user name or password is wrong"
        )
    if isinstance(error, exceptions.MaxClientsReachedError):
        return Unreachable("it has reached its maxclients")
    if isinstance(error, exceptions.BusyLoadingError):
        return Unreachable("it is loading its data")
    if isinstance(error, exceptions.InvalidResponse):
        return Rejected("what answers there does not speak Redis's protocol")
    if isinstance(error, exceptions.ResponseError):
        if error.status_code == "BUSY":
            return Unreachable("it is busy with a long script")
        if "DB index" in text:
            return Rejected("it has no database with the URL's number")
        return Rejected(f"it refused the connection with {error.status_code} (it must be version 7 or later)")
    if "Cluster mode is not enabled" in text and not error.__cause__:
        return Rejected("it is not a Cluster, so the URL must start with redis://")
    if isinstance(error, TimeoutError | exceptions.TimeoutError):
        return Unreachable("it did not answer in time")
    if isinstance(error, ssl.SSLCertVerificationError):
        return Rejected(f"its TLS certificate is not trusted ({error.verify_message.split(',')[0]})")
    if isinstance(error, ssl.SSLError):
        return Unreachable(f"TLS failed ({error.reason})")
    if isinstance(error, socket.gaierror):
        return Unreachable("its host name is not known")
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionResetError):
        return Unreachable(os.strerror(error.errno).lower())
    if error.__cause__:
        return explain(error.__cause__)
    return Unreachable("the connection broke (if it always does, check the port and the TLS settings)")

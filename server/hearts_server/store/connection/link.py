"""One socket to one Redis server, shared by every caller.

The commands of one pass of the event loop leave in one write, so Redis answers them with one fsync, and replies are
matched to callers by their order. redis-py lends each caller a socket of its own instead, and sends a command again
when its reply is late. Here nothing is ever sent twice. hiredis does the encoding and the parsing.
"""

import asyncio
import os
import socket
import ssl
from collections import deque
from collections.abc import Callable
from typing import Any, cast

from hiredis import ProtocolError, Reader, ReplyError, pack_command

from hearts_server.store.connection.url import Endpoint, Login

CONNECT_SECONDS = 2.0
# Silence is counted in ticks, not read off the clock, so that a pause of this process is not blamed on Redis.
TICK_SECONDS = 0.5
SILENT_TICKS = 6

Command = tuple[str | bytes | int, ...]
_pack = cast(Callable[[Command], bytes], pack_command)
_SCHEME_FOR = {"standalone": "redis://", "sentinel": "redis+sentinel://", "cluster": "redis+cluster://"}


class LinkError(Exception):
    """Its text is a cause that anyone may read: it holds no address and no password."""


class Unreachable(LinkError):
    """Nothing was sent, and trying again may help."""


class Rejected(LinkError):
    """Nothing was sent, and the settings have to change."""


class Lost(LinkError):
    """The command may have run."""


class Link(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self) -> None:
        self.is_open = False
        self.is_primary = False
        self.on_message: Callable[[bytes], None] | None = None
        self._loop = asyncio.get_running_loop()
        self._reader = Reader()
        self._unsent: list[bytes] = []
        self._waiting: deque[asyncio.Future[Any]] = deque()
        self._silent_ticks = 0
        self._cause = "the connection was closed"
        self.closed = asyncio.Event()

    def send(self, command: Command) -> asyncio.Future[Any]:
        """The reply, which is a `ReplyError` if Redis refused. Raises `Lost`."""
        if not self.is_open:
            raise Lost(self._cause)
        packed = _pack(command)
        if not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent.append(packed)
        reply = self._loop.create_future()
        self._waiting.append(reply)
        return reply

    def retire(self) -> None:
        """Takes no more commands, and closes once those under way are answered."""
        self.is_open = False
        if not self._waiting:
            self.close()

    def close(self, cause: str = "the connection was closed") -> None:
        if self.closed.is_set():
            return
        self.is_open, self._cause = False, cause
        self.closed.set()
        self._timer.cancel()
        self._transport.abort()
        while self._waiting:
            reply = self._waiting.popleft()
            if not reply.done():
                reply.set_exception(Lost(cause))
                reply.exception()  # Marks it as seen: a caller of several commands stops at the first failure.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        self.is_open = True

    def connection_lost(self, exc: Exception | None) -> None:
        if hasattr(self, "_transport"):
            self.close(_describe(exc) if isinstance(exc, OSError) else "it closed the connection")

    def data_received(self, data: bytes) -> None:
        self._silent_ticks = 0
        reader, waiting = self._reader, self._waiting
        reader.feed(data)
        try:
            while (value := reader.gets()) is not False:
                if self.on_message and type(value) is list and value[0] == b"message":
                    self._loop.call_soon(self.on_message, value[2])
                elif not waiting:
                    self.close(f"it said {value}" if type(value) is ReplyError else "it spoke out of turn")
                elif not (reply := waiting.popleft()).done():
                    reply.set_result(value)
        except ProtocolError:
            self.close("what answers there does not speak Redis's protocol")

    def _flush(self) -> None:
        if not self.closed.is_set():
            self._transport.write(b"".join(self._unsent))
        self._unsent.clear()

    def _tick(self) -> None:
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        self._silent_ticks = self._silent_ticks + 1 if self._waiting else 0
        if self._silent_ticks > SILENT_TICKS:
            self.close(f"it did not answer for {SILENT_TICKS * TICK_SECONDS:g} seconds")
        elif not self.is_open and not self._waiting:
            self.close()


async def open_link(endpoint: Endpoint, login: Login) -> Link:
    """Raises `Unreachable` or `Rejected`."""
    loop, link = asyncio.get_running_loop(), Link()
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            if endpoint.port is None:
                await loop.create_unix_connection(lambda: link, endpoint.host)
            else:
                await loop.create_connection(lambda: link, endpoint.host, endpoint.port, ssl=login.tls)
            await _greet(link, login)
    except BaseException as error:
        link.connection_lost(None)
        if isinstance(error, ssl.SSLCertVerificationError):
            raise Rejected(f"its TLS certificate is not trusted ({error.verify_message.split(',')[0]})") from None
        if isinstance(error, OSError):
            raise Unreachable(_describe(error)) from None
        if isinstance(error, Lost):
            raise Unreachable(f"{error} before greeting (are the port and the TLS settings right?)") from None
        raise
    return link


def fields(reply: list[Any]) -> dict[bytes, Any]:
    """Redis writes a map as a list of names and values in turn."""
    return dict(zip(reply[::2], reply[1::2], strict=False))


async def _greet(link: Link, login: Login) -> None:
    credentials = ("AUTH", login.username or "default", login.password) if login.username or login.password else ()
    reply = await link.send(("HELLO", 2, *credentials, "SETNAME", "hearts"))
    if not isinstance(reply, list):
        # An error's text may quote the command, password and all, so only its first words are used.
        text, whose = str(reply), "Sentinel " if login.mode == "sentinel" else ""
        if text.startswith("NOAUTH"):
            raise Rejected(f"it wants a {whose}password, and the URL has none")
        if text.startswith("WRONGPASS"):
            raise Rejected(f"the {whose}user name or password is wrong")
        if text.startswith("DENIED"):
            raise Rejected("it is in protected mode, and needs a password to be set")
        if text.startswith("ERR max number of clients"):
            raise Unreachable("it has reached its maxclients")
        if text.startswith(("LOADING", "BUSY")):
            raise Unreachable("it is busy")
        raise Rejected("it refused HELLO, and Redis 7 or later is needed")
    hello = fields(reply)
    version, mode = hello.get(b"version", b"7").decode(), hello.get(b"mode", b"standalone").decode()
    if int(version.partition(".")[0]) < 7:
        raise Rejected(f"it is version {version}, and 7 or later is needed")
    if mode != login.mode:
        raise Rejected(f"it runs in {mode} mode, so the URL must start with {_SCHEME_FOR.get(mode, 'redis://')}")
    link.is_primary = hello.get(b"role", b"master") == b"master"
    if login.database and type(reply := await link.send(("SELECT", login.database))) is ReplyError:
        raise Rejected(f"database {login.database} cannot be used ({reply})")


def _describe(error: OSError) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    if isinstance(error, socket.gaierror):
        return "its host name is not known"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason})"
    return os.strerror(error.errno).lower() if error.errno else "the connection failed"

"""The least HTTP that a bot needs. A general client would take more CPU than the server that is being measured."""

import asyncio
import re

import msgspec
from msgspec import Raw, Struct

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


class Trick(Struct):
    cards: list[str]


class View(Struct, rename="camel"):
    phase: str
    hand_number: int
    tricks: list[Raw]
    trick: Trick
    legal_cards: list[str]
    turn: int


class Turn(Struct, rename="camel"):
    match_id: str
    view: View


class Turns(Struct):
    turns: list[Turn]
    cursor: str


class Connections:
    """Keeps connections alive, and opens another whenever all are busy."""

    def __init__(self, address: str, token: str) -> None:
        self._host, _, self._port = address.partition(":")
        self._headers = f"host: {address}\r\nauthorization: Bearer {token}\r\ncontent-type: application/json\r\n"
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def call(self, method: str, path: str, body: object = None) -> bytes:
        while self._idle and self._idle[-1][0].at_eof():
            self._idle.pop()[1].close()
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(self._host, self._port)
        content = b"" if body is None else msgspec.json.encode(body)
        head = f"{method} {path} HTTP/1.1\r\n{self._headers}content-length: {len(content)}\r\n\r\n"
        writer.write(head.encode() + content)
        reply_head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(_LENGTH.findall(reply_head)[0]))
        if not reply_head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{method} {path} was refused: {reply.decode()}")
        self._idle.append((reader, writer))
        return reply

"""Keeping followed copies fresh, and dropping the copies that nobody uses.

A write is published to the replicas that follow its value. That is only a hint: every followed copy that has been
quiet for a second is also checked against Redis.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from hearts_server.errors import Refusal
from hearts_server.store.documents import Documents
from hearts_server.store.keys import Keys
from hearts_server.store.scripts import APPEND, NOTICE, OPERATION, REPLACE, TAG_SIZE

_QUIET, _UNUSED = 1_300, 20_000


def hear(kinds: Mapping[str, Documents[Any]], publication: bytes) -> None:
    at = 0
    while at < len(publication):
        key_size, operation_size = NOTICE.unpack_from(publication, at)
        middle = at + NOTICE.size + key_size
        kind, id = Keys.kind_and_id(publication[at + NOTICE.size : middle])
        at = middle + operation_size
        if kind in kinds and id in kinds[kind].copies:
            _apply(kinds[kind], id, publication[middle:at])


def _apply(documents: Documents[Any], id: str, operation: bytes) -> None:
    copy, lane = documents.copies[id]
    # A reply still on its way could be older than this notice, and must not be overtaken.
    if operation and not copy.in_flight:
        action, _, expected, *_ = OPERATION.unpack_from(operation)
        data = operation[OPERATION.size :]
        if data[-TAG_SIZE:] == copy.tag:
            return
        if expected == copy.tag and action in (APPEND, REPLACE):
            with suppress(Refusal):
                copy.load(copy.stored() + data if action == APPEND else data)
                return
    if copy.listeners:
        lane.visit(copy)


async def refresh_forever(kinds: Mapping[str, Documents[Any]]) -> None:
    for round in count(1):
        await asyncio.sleep(0.5)
        for documents in kinds.values():
            quiet_since = documents.now("") - _QUIET
            for copy, lane in documents.followed.values():
                if not quiet_since < copy.confirmed < quiet_since + 2 * _QUIET:
                    lane.visit(copy)
            if round % 10 == 0:
                _drop_unused(documents)


def _drop_unused(documents: Documents[Any]) -> None:
    unused_since = documents.now("") - _UNUSED
    for id, (copy, lane) in list(documents.copies.items()):
        worthless = copy.value is None or copy.confirmed < unused_since
        if worthless and not (copy.listeners or copy.timer or lane.is_visiting(copy)):
            del documents.copies[id]

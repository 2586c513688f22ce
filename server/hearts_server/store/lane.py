"""Shared round trips to Redis.

A lane has one script in flight at a time. Whatever arrives meanwhile goes together in the next: nothing ever waits for
a batch to fill. One node needs one lane; on a cluster each partition has its own, so a dead shard stops only its own.

Changes are computed from this replica's copy, and the script applies each only if the tag is still that copy's. A read
or a refusal goes through the same check, so nothing is ever answered from a stale copy.
"""

import asyncio
from collections.abc import Callable
from os import urandom
from time import monotonic
from typing import Any, TypeAlias

from msgspec import Struct

from hearts_server import metrics
from hearts_server.errors import Reason, Refusal
from hearts_server.logs import log
from hearts_server.store import scripts
from hearts_server.store.clock import Clock
from hearts_server.store.connection import Connection
from hearts_server.store.copy import Copy, Done, Job
from hearts_server.store.scripts import APPEND, CHECK, DELETE, NO_TAG, OPERATION, REPLACE, RESCHEDULE, TAG_SIZE
from hearts_server.tasks import Tasks

_LARGEST_BATCH = 256
# grpc.aio hands over calls that have already arrived one at a time, some passes of the event loop apart. A small batch
# therefore leaves only after this many passes that brought nothing. No pass sleeps, so that takes microseconds.
_QUIET_PASSES, _SMALL_BATCH = 6, 64

_Answers: TypeAlias = list[tuple[Done, Any]]


class _Step(Struct, gc=False):
    """What one batch means to do with one value."""

    copy: Copy[Any]
    jobs: list[Job]
    answers: _Answers
    action: int
    follow: bool
    value: Any
    body: bytes
    tag: bytes
    due: int
    operation: bytes


class Lane:
    def __init__(
        self,
        connection: Connection,
        tasks: Tasks,
        preamble: tuple[bytes, bytes],
        on_deadline: Callable[["Lane", Copy[Any], int], None],
    ) -> None:
        self.clock = Clock()
        self._connection, self._tasks, self._preamble, self._on_deadline = connection, tasks, preamble, on_deadline
        self._waiting: dict[Copy[Any], None] = {}
        self._running = False

    def visit(self, copy: Copy[Any]) -> None:
        """Have the next batch run the copy's jobs, and in any case bring it up to date."""
        self._waiting[copy] = None
        if not self._running:
            self._running = True
            self._tasks.start(self._run())

    def is_visiting(self, copy: Copy[Any]) -> bool:
        return copy.in_flight or copy in self._waiting

    async def _run(self) -> None:
        try:
            while self._waiting:
                await self._take_in_arrivals()
                copies = list(self._waiting)
                self._waiting = dict.fromkeys(copies[_LARGEST_BATCH:])
                now, tags = self.clock.now(), urandom(TAG_SIZE * min(len(copies), _LARGEST_BATCH))
                starts = range(0, len(tags), TAG_SIZE)
                await self._send(
                    [_plan(copy, now, tags[at : at + TAG_SIZE]) for copy, at in zip(copies, starts, strict=False)]
                )
        finally:
            self._running = False

    async def _take_in_arrivals(self) -> None:
        quiet, size = 0, len(self._waiting)
        while quiet < _QUIET_PASSES and size < _SMALL_BATCH:
            await asyncio.sleep(0)
            quiet, size = quiet + 1 if size == len(self._waiting) else 0, len(self._waiting)

    async def _send(self, steps: list[_Step]) -> None:
        grows = any(step.action in (APPEND, REPLACE) for step in steps)
        # Even a change that writes nothing waits for replicas: it may confirm a write that has not reached them.
        durable = grows or any(change for step in steps for change, _ in step.jobs)
        script = scripts.COMMIT if grows else scripts.COMMIT_WITHOUT_GROWTH
        keys = [key for step in steps for key in step.copy.keys]
        sent = monotonic()
        try:
            arguments = [*self._preamble, *[step.operation for step in steps]]
            reply = await self._connection.run(script, keys, arguments, durable=durable)
        except Exception as error:
            await self._fail(steps, error)
            return
        metrics.BATCHES.observe(monotonic() - sent)
        now, writes = reply[0], 0
        self.clock.saw(now, sent)
        others = dict(zip(reply[1::2], reply[2::2], strict=True))
        for index, step in enumerate(steps):
            copy = step.copy
            copy.in_flight, copy.confirmed = False, now
            if step.follow:
                copy.followed_until = now + scripts.FOLLOWING_LASTS
            if index in others and not (step.action >= APPEND and others[index].endswith(step.tag)):
                self._retry(step, others[index])
                continue
            if step.action >= APPEND:
                writes += 1
                copy.become(step.value, step.body, step.tag)
            if step.due:
                self._on_deadline(self, copy, step.due)
            _finish(step.answers)
        metrics.WRITES.inc(writes)

    def _retry(self, step: _Step, stored: bytes) -> None:
        copy = step.copy
        try:
            copy.load(stored)
        except Refusal as refusal:
            _finish(_all_told(step.jobs, refusal))
            return
        if step.action == CHECK and not any(change for change, _ in step.jobs):
            _finish(_all_told(step.jobs, copy.value))
            return
        if step.action >= APPEND:
            metrics.CONFLICTS.inc()
        copy.reschedule |= step.action == RESCHEDULE
        copy.jobs[:0] = step.jobs
        self.visit(copy)

    async def _fail(self, steps: list[_Step], error: Exception) -> None:
        self.clock.failed()
        is_full = isinstance(error, Refusal) and error.reason is Reason.STORE_FULL
        harmless = [step for step in steps if is_full and step.action not in (APPEND, REPLACE)]
        if len(harmless) == len(steps):
            harmless = []
        for step in steps:
            if not harmless or step.action in (APPEND, REPLACE):
                step.copy.in_flight = False
                _finish(_all_told(step.jobs, error))
        if harmless:
            await self._send(harmless)


def _plan(copy: Copy[Any], now: int, tag: bytes) -> _Step:
    jobs, copy.jobs, copy.in_flight = copy.jobs, [], True
    value, answers = copy.value, []
    for change, done in jobs:
        try:
            if change:
                value = change(value, now)
            answers.append((done, value))
        except Exception as error:
            answers.append((done, error))
    try:
        return _step(copy, jobs, answers, value, now, tag)
    except Exception as error:  # a value that cannot be encoded must not take the batch with it
        return _step(copy, jobs, _all_told(jobs, error), copy.value, now, tag)


def _step(copy: Copy[Any], jobs: list[Job], answers: _Answers, value: Any, now: int, tag: bytes) -> _Step:
    kind, body, data, offset, due, expiry = copy.kind, b"", b"", 0, 0, 0
    if value is copy.value:
        action = RESCHEDULE if copy.reschedule else CHECK
        if copy.reschedule and value is not None:
            due = kind.due(value) or 0
    elif value is None:
        action, tag = DELETE, NO_TAG
    else:
        body, due, expiry = kind.encode(value), kind.due(value) or 0, kind.expiry(value) or 0
        # Redis doubles a string's room when appending to it, so a value that has come to rest is written whole.
        if due and not expiry and copy.body and body.startswith(copy.body):
            action, offset, data = APPEND, 1 + len(copy.body), body[len(copy.body) :] + tag
        else:
            action, data = REPLACE, bytes((kind.version,)) + body + tag
    copy.reschedule = False
    follow = bool(copy.listeners) and copy.followed_until - now < scripts.FOLLOWING_LASTS // 3
    operation = OPERATION.pack(action, follow, copy.tag, offset, due, expiry) + data
    return _Step(copy, jobs, answers, action, follow, value, body, tag, due, operation)


def _all_told(jobs: list[Job], outcome: object) -> _Answers:
    return [(done, outcome) for _, done in jobs]


def _finish(answers: _Answers) -> None:
    for done, outcome in answers:
        try:
            done(outcome)
        except Exception:
            log.exception("a reply failed")

"""Acting on deadlines.

The replica that writes a deadline sets a timer for it. That is only for promptness: the deadline itself is in Redis,
where every replica sweeps up those that are overdue. Taking one up moves it a little later, for as long as the work
goes on, so that others leave it alone unless this replica dies. Doing the work twice is harmless.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from contextvars import Context
from time import monotonic
from typing import Any

from hearts_server import metrics
from hearts_server.errors import Reason, Refusal
from hearts_server.logs import IDS, log
from hearts_server.store.clock import OUTAGE
from hearts_server.store.connection import Connection, Script
from hearts_server.store.copy import Copy
from hearts_server.store.documents import Documents
from hearts_server.store.keys import Keys
from hearts_server.store.lane import Lane
from hearts_server.store.scripts import NOW
from hearts_server.tasks import Tasks

# A dead replica's deadline is taken over within the sum of these three: two seconds.
_SWEEP_EVERY, _WRITER_GOES_FIRST, _LEASE = 500, 700, 800
_TIMERS_WITHIN = 60_000
_PER_PARTITION, _MOST_AT_ONCE = 16, 2_000

# KEYS: the pulse, then sets of deadlines. ARGV: how many to take from each, then pairs of a set's index and a key that
# this replica is still working on. Returns the time, the end of the last outage, then keys taken with their times.
_SWEEP = Script(f"""#!lua flags=allow-oom{NOW}
local pulse = redis.call('HMGET', KEYS[1], 'swept', 'resumed')
local gap = now - (tonumber(pulse[1]) or 0)
local reply = {{now, gap > {OUTAGE} and now or tonumber(pulse[2])}}
if math.abs(gap) > 400 then redis.call('HSET', KEYS[1], 'swept', now, 'resumed', reply[2]) end
for at = 2, #ARGV, 2 do redis.call('ZADD', KEYS[ARGV[at] + 2], 'XX', 'GT', now + {_LEASE}, ARGV[at + 1]) end
for set = 2, #KEYS do
  local due = redis.call('ZRANGEBYSCORE', KEYS[set], 0, now - {_WRITER_GOES_FIRST}, 'WITHSCORES', 'LIMIT', 0, ARGV[1])
  for at = 1, #due, 2 do
    redis.call('ZADD', KEYS[set], now + {_LEASE}, due[at])
    reply[#reply + 1] = due[at]
    reply[#reply + 1] = tonumber(due[at + 1])
  end
end
return reply
""")
# KEYS: deadlines, failures. ARGV: the key whose work failed. It waits twice as long each time, up to half a minute.
_PUT_OFF = Script(f"""#!lua flags=allow-oom{NOW}
local failures = redis.call('HINCRBY', KEYS[2], ARGV[1], 1)
redis.call('PEXPIRE', KEYS[2], 600000, 'NX')
return redis.call('ZADD', KEYS[1], 'XX', now + math.min(250 * 2 ^ failures, 30000), ARGV[1])
""")
# KEYS: deadlines, failures. Returns the time, then each key that is overdue or failing, its time and its failures.
_OVERDUE = Script(f"""#!lua flags=no-writes{NOW}
local reply, seen = {{now}}, {{}}
local keys = redis.call('ZRANGEBYSCORE', KEYS[1], 0, now - 2000, 'LIMIT', 0, 100)
for _, key in ipairs(redis.call('HRANDFIELD', KEYS[2], 100)) do keys[#keys + 1] = key end
for _, key in ipairs(keys) do
  local due = redis.call('ZSCORE', KEYS[1], key)
  if due and not seen[key] then
    seen[key] = true
    reply[#reply + 1] = {{key, tonumber(due), tonumber(redis.call('HGET', KEYS[2], key)) or 0}}
  end
end
return reply
""")


class Deadlines:
    def __init__(self, connection: Connection, keys: Keys, tasks: Tasks, kinds: Mapping[str, Documents[Any]]) -> None:
        self._connection, self._keys, self._tasks, self._kinds = connection, keys, tasks, kinds
        self._working: dict[tuple[str, str], bool] = {}  # by kind and id: whether its deadline in Redis was moved
        self._unreachable: set[Lane] = set()

    @property
    def reaches_redis(self) -> bool:
        """Whether the last sweep did. On a cluster, one shard that answers is enough to be of use."""
        return len(self._unreachable) < (self._keys.partitions if self._connection.clustered else 1)

    def set_timer(self, lane: Lane, copy: Copy[Any], due: int) -> None:
        """Most writes put the deadline off, so a timer that is too early stays, and finds that out when it rings."""
        if copy.timer:
            if copy.timer_due <= due:
                return
            copy.timer.cancel()
            copy.timer = None
        wait = due - lane.clock.now()
        if wait < _TIMERS_WITHIN:
            loop, seconds = asyncio.get_running_loop(), max(wait + 1, 0) / 1000
            copy.timer, copy.timer_due = loop.call_later(seconds, self._ring, lane, copy, context=Context()), due

    async def sweep_forever(self, lane: Lane, partitions: range) -> None:
        keys = [self._keys.key(partitions[0], "pulse"), *map(self._keys.deadlines, partitions)]
        while True:
            try:
                taken = await self._sweep(lane, partitions, keys)
            except Refusal as refusal:
                taken = 0
                lane.clock.failed()
                if not self._unreachable:
                    log.warning("Redis is away", cause=refusal.message)
                self._unreachable.add(lane)
            else:
                if self._unreachable == {lane}:
                    log.info("Redis is back")
                self._unreachable.discard(lane)
            metrics.STORE_UP.set(not self._unreachable)
            await asyncio.sleep(0.02 if taken >= _PER_PARTITION else _SWEEP_EVERY / 1000)

    async def overdue(self) -> list[tuple[str, str, int, int]]:
        """The kind, id, lateness and recent failures of work that is overdue or keeps failing."""
        found = []
        for partition in range(self._keys.partitions):
            now, *rows = await self._connection.run(_OVERDUE, self._failure_keys(partition), [])
            found += [(*Keys.kind_and_id(key), max(now - due, 0), failures) for key, due, failures in rows]
        return found

    async def _sweep(self, lane: Lane, partitions: range, keys: list[bytes]) -> int:
        arguments: list[int | bytes] = [_PER_PARTITION if len(self._working) < _MOST_AT_ONCE else 0]
        for kind, id in self._working:
            if (partition := self._keys.partition_of(id)) in partitions:
                self._working[kind, id] = True
                arguments += (partition - partitions[0], self._keys.of(kind, id))
        sent = monotonic()
        now, resumed, *taken = await self._connection.run(_SWEEP, keys, arguments)
        lane.clock.saw(now, sent)
        lane.clock.swept(now, resumed)
        for key, due in zip(taken[::2], taken[1::2], strict=True):
            kind, id = Keys.kind_and_id(key)
            if kind in self._kinds:  # any other is a newer release's
                self._take_up(kind, id, now - due, moved=True)
        return len(taken) // 2

    def _ring(self, lane: Lane, copy: Copy[Any]) -> None:
        copy.timer = None
        due = None if copy.value is None else copy.kind.due(copy.value)
        if due is None:
            return
        late = lane.clock.now() - due
        if late < 0:
            self.set_timer(lane, copy, due)
        else:
            self._take_up(copy.kind.name, copy.id, late, moved=False)

    def _take_up(self, kind: str, id: str, late: int, moved: bool) -> None:
        if (kind, id) in self._working:
            self._working[kind, id] = True  # putting its deadline back sets a new timer
            return
        metrics.DEADLINE_LAG.observe(late / 1000)
        self._working[kind, id] = moved
        self._tasks.start(self._work(self._kinds[kind], id))

    async def _work(self, documents: Documents[Any], id: str) -> None:
        kind = documents.kind.name
        IDS.set((f"deadline-{id}", id if kind == "match" else ""))
        try:
            try:
                if documents.on_due:
                    await documents.on_due(id)
            finally:
                moved = self._working.pop((kind, id))
        except Exception as error:
            await self._put_off(documents, id, error)
        else:
            if moved:
                copy, lane = documents.copy_of(id)
                copy.reschedule = True
                lane.visit(copy)

    async def _put_off(self, documents: Documents[Any], id: str, error: Exception) -> None:
        reason = error.reason if isinstance(error, Refusal) else None
        if reason in (Reason.STORE_UNAVAILABLE, Reason.STORE_FULL, Reason.NEWER_FORMAT):
            return  # no fault of this value's: the next sweep tries again
        copy, _ = documents.copy_of(id)
        if copy.timer:
            copy.timer.cancel()
            copy.timer = None
        metrics.DEADLINE_FAILURES.inc()
        # A refusal's message can name cards, so only its reason is logged.
        log.error("deadline failed", kind=copy.kind.name, id=id, reason=reason and reason.name, exc_info=not reason)
        with suppress(Refusal):
            await self._connection.run(_PUT_OFF, self._failure_keys(self._keys.partition_of(id)), [copy.keys[0]])

    def _failure_keys(self, partition: int) -> list[bytes]:
        return [self._keys.deadlines(partition), self._keys.key(partition, "failures")]

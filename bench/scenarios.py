"""The loads that are measured. Each starts its own servers and bots, and adds what it finds to the results."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from bench import footprint
from bench.hosts import Host, Replica, empty_call, peer, replica
from bench.orders import Create, Play
from bench.plan import Plan, turns_in
from bench.processes import resident_bytes
from bench.profiling import profiled
from bench.results import Results, Row
from bench.rounds import Round, measure
from bench.seats import Seats, seated
from hearts_server.rules.house import HIGHEST_TARGET

Scenario: TypeAlias = Callable[[str, Plan, Results], None]

PACED_TABLES, THINK = 50, 0.05  # which makes about 1,000 moves a second
LATE_HAND = 100
WARM_UP_SECONDS = 2


@dataclass(frozen=True)
class WholeMatches:
    """Each run is one match at every table, from creation to result, with bots that answer at once."""

    label: str
    start: Callable[[], AbstractContextManager[Host]]
    tables: int
    paced: bool = True

    def __call__(self, name: str, plan: Plan, results: Results) -> None:
        tables, few = plan.scaled(self.tables), plan.scaled(PACED_TABLES)
        with self.start() as host, seated(host.bots) as seats:
            _warm_up(host, seats, plan)
            with profiled(name, host, plan):
                rounds = [measure(host, seats, Play(), Create(tables, plan.hands)) for _ in range(plan.runs)]
            resident, paced = _resident(host), None
            if self.paced:
                seats.sit(Create(few, hand_limit=1))
                paced = measure(host, seats, Play(think=THINK))
        results.rows[name] = Row(self.label, tables, rounds, resident, paced)


def open_tables(count: int, turns_per_run: int, name: str, plan: Plan, results: Results) -> None:
    """Every table has a turn open all the time. A run takes each of them some turns further."""
    with replica() as host, seated(host.bots) as seats:
        seats.sit(Create(plan.scaled(count), target_score=HIGHEST_TARGET))
        measure(host, seats, Play(last_turn=1))
        with profiled(name, host, plan):
            rounds = [measure(host, seats, Play(last_turn=1 + turns_per_run * (run + 1))) for run in range(plan.runs)]
        results.rows[name] = Row("`Play`, tables already open", plan.scaled(count), rounds, _resident(host))


def long_matches(name: str, plan: Plan, results: Results) -> None:
    """The same tables from their first hand and from their hundred-and-first. A run is four hands."""
    tables = plan.scaled(50)
    with replica() as host, seated(host.bots) as seats:
        _warm_up(host, seats, plan)
        seats.sit(Create(tables, target_score=HIGHEST_TARGET))
        late = max(LATE_HAND, 4 * plan.runs)
        results.rows["early"] = _from_hand(0, host, seats, plan, tables)
        if late > 4 * plan.runs:
            measure(host, seats, Play(last_turn=turns_in(late)))
        with profiled(name, host, plan):
            results.rows["late"] = _from_hand(late, host, seats, plan, tables)


def _from_hand(played: int, host: Host, seats: Seats, plan: Plan, tables: int) -> Row:
    ends = range(played + 4, played + 4 * plan.runs + 1, 4)
    rounds: list[Round] = [measure(host, seats, Play(last_turn=turns_in(hands))) for hands in ends]
    return Row(f"`Play`, hands {played + 1} to {ends[-1]} of a long match", tables, rounds, _resident(host))


def _warm_up(host: Host, seats: Seats, plan: Plan) -> None:
    """Fills caches, and lets Node compile its hot code."""
    end = time.monotonic() + WARM_UP_SECONDS * plan.scale
    while time.monotonic() < end:
        measure(host, seats, Play(), Create(plan.scaled(50), hand_limit=2))


def _resident(host: Host) -> int:
    return resident_bytes([host.server, host.redis] if isinstance(host, Replica) else [host.server])


SCENARIOS: dict[str, Scenario] = {
    "boardgame-200": WholeMatches("boardgame.io, in memory", partial(peer, "boardgame"), 200, paced=False),
    "colyseus-200": WholeMatches("Colyseus, in memory", partial(peer, "colyseus"), 200, paced=False),
    "play-200": WholeMatches("**`Play`**", replica, 200, paced=False),
    "play-200-always": WholeMatches("`Play`, `always`", partial(replica, "stream", "always"), 200, paced=False),
    "boardgame-50": WholeMatches("boardgame.io, in memory", partial(peer, "boardgame"), 50),
    "colyseus-50": WholeMatches("Colyseus, in memory", partial(peer, "colyseus"), 50),
    "play-50": WholeMatches("**`Play`**", replica, 50),
    "play-50-always": WholeMatches("`Play`, `always`", partial(replica, "stream", "always"), 50),
    "play-each-50": WholeMatches("`Play`, 200 players with a stream each", partial(replica, "stream-each"), 50),
    "rest-50": WholeMatches("**REST**", partial(replica, "rest"), 50),
    "rest-50-always": WholeMatches("REST, `always`", partial(replica, "rest", "always"), 50),
    "unary-50": WholeMatches("**Unary gRPC**", partial(replica, "unary"), 50),
    "unary-50-always": WholeMatches("Unary gRPC, `always`", partial(replica, "unary", "always"), 50),
    "empty-call": WholeMatches("An empty `grpc.aio` call", empty_call, 50, paced=False),
    "open-1000": partial(open_tables, 1_000, 14),
    "open-10000": partial(open_tables, 10_000, 3),
    "long-match": long_matches,
    "redis-bytes": footprint.redis_bytes,
    "watchers-sse": partial(footprint.idle_watchers, "sse"),
    "watchers-grpc": partial(footprint.idle_watchers, "grpc"),
    "idle": footprint.idle_replica,
}
NEED_PEERS = {name for name in SCENARIOS if name.startswith(("boardgame", "colyseus"))}

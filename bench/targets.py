"""What the server aims for, and whether a set of results meets it."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.results import Results


@dataclass(frozen=True)
class Target:
    label: str
    read: Callable[[Results], float]  # raises KeyError if a scenario that it needs was not run
    unit: str
    most: float | None = None  # none for a figure that is only reported


@dataclass(frozen=True)
class Ratio:
    """Of two scenarios' median CPU per move."""

    ours: str
    other: str

    def __call__(self, results: Results) -> float:
        return results.rows[self.ours].microseconds / results.rows[self.other].microseconds

    def run_by_run(self, results: Results) -> list[float]:
        pairs = zip(results.rows[self.ours].rounds, results.rows[self.other].rounds, strict=True)
        return [ours.microseconds / other.microseconds for ours, other in pairs]


def _figure(name: str, factor: float) -> Callable[[Results], float]:
    return lambda results: results.figures[name] * factor


TARGETS = [
    Target("`Play` to boardgame.io, 200 tables", Ratio("play-200", "boardgame-200"), "×", 0.25),
    Target("`Play` to Colyseus, 200 tables", Ratio("play-200", "colyseus-200"), "×", 1),
    Target("`Play` to Colyseus, 50 tables", Ratio("play-50", "colyseus-50"), "×"),
    Target("`Play` with a stream for each seat to Colyseus, 50 tables", Ratio("play-each-50", "colyseus-50"), "×"),
    Target("REST to boardgame.io, 50 tables", Ratio("rest-50", "boardgame-50"), "×", 1),
    Target("Unary gRPC to the empty call, 50 tables", Ratio("unary-50", "empty-call"), "×", 2),
    Target("10,000 open tables to 1,000", Ratio("open-10000", "open-1000"), "×", 1.3),
    Target(
        "Late in a long match to early (no growth, give or take a tenth)", Ratio("match-late", "match-early"), "×", 1.1
    ),
    Target("Redis for a match in play", _figure("playing-bytes", 1e-3), " KB", 16),
    Target("Redis for a finished match", _figure("finished-bytes", 1e-3), " KB", 4),
    Target("Redis for a connected player, with their share of a one-hand match", _figure("player-bytes", 1e-3), " KB"),
    Target("Replica memory for each of 5,000 idle watchers, SSE", _figure("watchers-sse", 1e-3), " KB", 50),
    Target("Replica memory for each of 5,000 idle watchers, gRPC", _figure("watchers-grpc", 1e-3), " KB", 50),
    Target("CPU of an idle replica", _figure("idle", 100), "% of a core", 2),
    Target("CPU of a replica with 5,000 idle watchers, SSE", _figure("watchers-sse-cpu", 100), "% of a core"),
    Target("CPU of a replica with 5,000 idle watchers, gRPC", _figure("watchers-grpc-cpu", 100), "% of a core"),
    Target("CPU of Redis with 1,000 idle matches watched", _figure("watchers-sse-redis", 100), "% of a core"),
]

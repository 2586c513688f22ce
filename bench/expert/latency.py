"""How much the expert's thinking slows other tables on the same replica."""

from collections.abc import Iterator
from statistics import quantiles
from time import perf_counter, sleep
from typing import Any

import click
import httpx

from bench import hosts
from bench.processes import wait_until

_EXPERT_TABLES = 4  # of four experts each, which keeps one thinking process busy


class Player:
    def __init__(self, address: str) -> None:
        self._http = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60)
        self._http.headers["authorization"] = "Bearer " + self.post("/v1/players", name="Bench")["token"]

    def post(self, path: str, **body: object) -> Any:
        return self._http.post(path, json=body).raise_for_status().json()

    def view(self, match: Any) -> Any:
        return self._http.get(f"/v1/matches/{match['id']}").raise_for_status().json()["match"]["view"]

    def timed_moves(self) -> Iterator[float]:
        """Plays against heuristic bots for ever, with a pause between moves."""
        while True:
            match = self.post("/v1/matches", bots=["heuristic"] * 3, rules={"passCycle": ["PASS_DIRECTION_NONE"]})
            path, view = f"/v1/matches/{match['match']['id']}:play", match["match"]["view"]
            while view["legalCards"]:
                sleep(0.003)
                began = perf_counter()
                view = self.post(path, card=view["legalCards"][0], turn=view["turn"])["view"]
                yield perf_counter() - began


def _is_over(player: Player, matches: list[Any]) -> bool:
    return all(player.view(match)["phase"] == "PHASE_FINISHED" for match in matches)


def _experts(player: Player, tables: int) -> list[Any]:
    body = {"bots": ["expert"] * 4, "spectate": True, "rules": {"handLimit": 1}}
    return [player.post("/v1/matches", **body)["match"] for _ in range(tables)]


def _fallbacks(replica: hosts.Replica) -> int:
    return int(replica.counters(by="heuristic").get("hearts_expert_moves_total", 0))


@click.command("latency")
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
def command(rounds: int) -> None:
    """Time one table's moves over REST, in turn on an idle replica and while four tables of experts play a hand."""
    idle: list[float] = []
    busy: list[float] = []
    with hosts.replica() as replica:
        player = Player(replica.http)
        moves, first = player.timed_moves(), _experts(player, 1)
        wait_until(lambda: _is_over(player, first), "the expert to compile and play a hand", 600)
        while_compiling = _fallbacks(replica)
        for _ in range(rounds):
            matches = _experts(player, _EXPERT_TABLES)
            while not any(_is_over(player, [match]) for match in matches):
                busy += [next(moves) for _ in range(100)]
            while not _is_over(player, matches):
                sleep(0.2)
            idle += [next(moves) for _ in range(len(busy) - len(idle))]
        fallbacks = _fallbacks(replica) - while_compiling
    (idle_50, idle_99), (busy_50, busy_99) = (quantiles(times, n=100)[49::49] for times in (idle, busy))
    click.echo(f"idle      p50 {idle_50 * 1000:.2f} ms, p99 {idle_99 * 1000:.2f} ms, of {len(idle)} moves")
    click.echo(f"thinking  p50 {busy_50 * 1000:.2f} ms, p99 {busy_99 * 1000:.2f} ms, of {len(busy)} moves")
    click.echo(f"ratio of p99 {busy_99 / idle_99:.2f}; the heuristic made {fallbacks} of the experts' moves")

"""What a tournament's match costs, early and late in a long gauntlet, beside the same match created through the API.

The entrants are built in, so that no client's moves hide the tournament's own work. CPU time is the server's and its
Redis's together, and includes a reader who asks for the standings ten times a second.
"""

import asyncio
import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import click
from redis import Redis

import hearts
from bench.processes import cpu_seconds, free_port, serving
from hearts.v1.tournament_pb2 import TournamentSettings
from hearts.v1.tournament_service_pb2 import NewEntrant

PARTS = 5
_CALLERS = 32


async def plain_cost(client: hearts.AsyncClient, pids: list[int], matches: int) -> float:
    """CPU seconds for each one-hand match of built-in bots."""

    async def create() -> None:
        for _ in range(matches // _CALLERS):
            await client.create_match(spectate=True, bots=["heuristic"] * 4, rules=hearts.Rules(hand_limit=1))

    before = cpu_seconds(pids)
    await asyncio.gather(*[create() for _ in range(_CALLERS)])
    return (cpu_seconds(pids) - before) / (matches // _CALLERS * _CALLERS)


async def gauntlet_costs(client: hearts.AsyncClient, pids: list[int], entrants: int, deals: int) -> list[float]:
    """CPU seconds for each match, in each of PARTS successive parts of a gauntlet."""
    settings, places = TournamentSettings(deals=deals), [NewEntrant(bot="heuristic")] * entrants
    id = (await client.create_tournament(settings=settings, entrants=places)).tournament.id
    marks = [(0, cpu_seconds(pids))]
    await client.start_tournament(tournament_id=id)
    while len(marks) <= PARTS:
        await asyncio.sleep(0.1)
        played = sum(row.matches for row in (await client.get_standings(tournament_id=id)).standings.rows)
        if played >= entrants * deals * len(marks) // PARTS:
            marks.append((played, cpu_seconds(pids)))
    return [(cpu - earlier) / max(played - before, 1) for (before, earlier), (played, cpu) in pairwise(marks)]


async def measure(address: str, store: Redis, pids: list[int], entrants: int, deals: int) -> None:
    async with hearts.AsyncClient(address) as client:
        client.token = (await client.create_player(name="Organiser")).token
        empty = _used(store)
        costs = await gauntlet_costs(client, pids, entrants, deals)
        kept = (_used(store) - empty) / (entrants * deals)
        plain = await plain_cost(client, pids, max(entrants * deals // 20, _CALLERS))
    click.echo(f"{entrants} entrants, {deals:,} deals; Redis keeps {kept:,.0f} bytes a match")
    click.echo(f"{'CreateMatch':12}{plain * 1000:6.2f} ms of CPU a match")
    for part, cost in enumerate(costs, start=1):
        click.echo(f"{f'part {part} of {PARTS}':12}{cost * 1000:6.2f} ms, {cost / plain:.2f} times that")


def _used(store: Redis) -> int:
    return int(cast("dict[str, int]", store.info("memory"))["used_memory"])


@click.command(help=__doc__)
@click.option("--entrants", default=30, show_default=True)
@click.option("--deals", default=1000, show_default=True)
def main(entrants: int, deals: int) -> None:
    redis_port, http_port, grpc_port = free_port(), free_port(), free_port()
    with TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--dir", folder, "--save", ""]
        serve = [str(Path(sys.executable).with_name("hearts")), "serve", "--redis", f"redis://127.0.0.1:{redis_port}"]
        serve += ["--http-port", str(http_port), "--grpc-port", str(grpc_port)]
        with serving([*redis, "--appendonly", "yes"], redis_port, log) as one, serving(serve, grpc_port, log) as other:
            asyncio.run(
                measure(f"127.0.0.1:{grpc_port}", Redis("127.0.0.1", redis_port), [one, other], entrants, deals)
            )


if __name__ == "__main__":
    main()

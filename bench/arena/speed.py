"""One core of the arena against a plain Python loop over OpenSpiel's C++ Hearts, and the arena's memory.

Both are timed in CPU seconds, in turns. The arena is the whole command, with its start-up and both its processes.
Exits with status 1 if a target is missed.
"""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import click
import psutil
import pyspiel

LEAST_RATIO, MOST_GROWTH = 1 / 3, 1.05


def open_spiel_rate(hands: int) -> float:
    game, choice = pyspiel.load_game("hearts"), random.Random(1).choice
    began = time.process_time()
    for _ in range(hands):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choice(state.legal_actions()))
    return hands / (time.process_time() - began)


def arena_run(deals: int) -> tuple[float, float]:
    """Hands per CPU second, and the peak of its processes' summed resident memory in MiB."""
    hearts = str(Path(sys.executable).with_name("hearts"))
    command = [hearts, "arena", *["random"] * 4, "--deals", str(deals), "--seed", "1", "--jobs", "1", "--json"]
    before, peak = os.times(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        parent = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children())))
            time.sleep(0.1)
        hands = json.loads(process.communicate()[0])["standings"][0]["hands"] // 4  # it held all four seats
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return hands / seconds, peak / 2**20


@click.command(help=__doc__)
@click.option("--deals", default=10_000, show_default=True, help="Memory is also measured at ten times as many.")
@click.option("--rounds", default=5, show_default=True)
def main(deals: int, rounds: int) -> None:
    runs = [(open_spiel_rate(4 * deals), *arena_run(deals)) for _ in range(rounds)]
    peer, ours, memory = map(median, zip(*runs, strict=True))
    ratios = [arena / open_spiel for open_spiel, arena, _ in runs]
    click.echo(f"OpenSpiel  {peer:,.0f} hands/s\narena      {ours:,.0f} hands/s")
    click.echo(f"ratio      {median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f} in {rounds} rounds)")
    _, later = arena_run(10 * deals)
    click.echo(f"memory     {memory:.1f} MiB at {deals:,} deals, {later:.1f} MiB at {10 * deals:,}")
    if median(ratios) < LEAST_RATIO or later > MOST_GROWTH * memory:
        raise click.ClickException("The targets are a third of OpenSpiel's rate, and memory that grows under 5%.")


if __name__ == "__main__":
    main()

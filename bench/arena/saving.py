"""How many times more hands fresh deals would need, for an interval as narrow as duplicate deals give."""

from statistics import fmean, variance

import click

from bench.arena.duels import lowest, plain_leader, plain_passer, points_by_hand, slipping
from hearts_server.bots import heuristic, random
from hearts_server.bots.catalog import Bot

PAIRS: dict[str, tuple[Bot, Bot]] = {
    "heuristic with another second lead, heuristic": (plain_leader, heuristic.choose),
    "heuristic with another pass, heuristic": (plain_passer, heuristic.choose),
    "lowest card, heuristic": (lowest, heuristic.choose),
    "heuristic with 1 move in 20 random, heuristic": (slipping(0.05, 1), heuristic.choose),
    "random, heuristic": (random.choose, heuristic.choose),
    "random, another random": (slipping(1, 1), slipping(1, 2)),
}


def saving(new: Bot, old: Bot, deals: int, together: bool) -> float:
    """The variance of the difference on fresh deals over that on duplicates, at equal numbers of hands."""
    played = points_by_hand(new, old, deals, field=None if together else old)
    duplicate = 4 * variance([fmean(ours) - fmean(theirs) for ours, theirs in played])
    if together:  # on fresh deals too they would share a table, and so each hand's points
        gaps = [ours[hand] - fmean(theirs[3 * hand : 3 * hand + 3]) for ours, theirs in played for hand in range(4)]
        return variance(gaps) / duplicate
    return sum(variance([points for deal in played for points in deal[side]]) for side in (0, 1)) / duplicate


@click.command(help=__doc__)
@click.option("--deals", default=4000, show_default=True)
def main(deals: int) -> None:
    click.echo(f"{'new, old':48}arena  compare")
    for name, (new, old) in PAIRS.items():
        click.echo(f"{name:48}{saving(new, old, deals, True):5.1f}{saving(new, old, deals, False):9.1f}")


if __name__ == "__main__":
    main()

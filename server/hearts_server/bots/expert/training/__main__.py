import time
from pathlib import Path

import click
import numpy as np

from hearts_server.bots.expert.features import ROWS
from hearts_server.bots.expert.machine import UNIT, WIDTH
from hearts_server.bots.expert.model import Model, load, save
from hearts_server.bots.expert.training.passing import fit_shapes
from hearts_server.bots.expert.training.practice import HANDS_PER_STEP, practise


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--jack", is_flag=True, help="Train for the jack of diamonds.")
@click.option("--steps", type=click.IntRange(1), default=4000, show_default=True, help=f"Of {HANDS_PER_STEP} hands.")
@click.option("--start", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Go on from this model.")
@click.option("--rate", type=click.FloatRange(0, 1), default=0.02, show_default=True, help="The first learning rate.")
@click.option("--heat", type=click.FloatRange(0, 10), default=0.4, show_default=True, help="The first entropy bonus.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def main(out: Path, jack: bool, steps: int, start: Path | None, rate: float, heat: float, seed: int) -> None:
    """Train the expert's model by self-play, and write it to OUT."""
    if not out.parent.is_dir():
        raise click.BadParameter(f"there is no folder {out.parent}", param_hint="OUT")
    first = np.rint(np.random.default_rng(seed).normal(0.01, 0.05, (2, ROWS, WIDTH)) * UNIT).astype(np.int16)
    try:
        weights = load(start).weights if start else first
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--start") from None
    for step, latest in enumerate(practise(weights, jack, steps, rate, heat, seed), 1):
        weights = latest
        if step % 200 == 0:
            click.echo(f"step {step} of {steps}, after {time.process_time():.0f} s of CPU", err=True)
    save(Model(weights, fit_shapes(weights, min(steps, 500), seed)), out)


if __name__ == "__main__":
    main()

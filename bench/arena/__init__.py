"""What docs/arena.md measures: `python -m bench.arena.speed`, `.calibration` and `.saving`."""

"""Four bot processes, one to a seat, as the benchmark sees them."""

import select
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import msgspec

from bench.orders import Create, Join, Order, Play, Report
from bench.processes import BenchError, running

PATIENCE = 600


class Seats:
    def __init__(self, processes: Sequence[subprocess.Popen[bytes]]) -> None:
        self._processes = processes

    def sit(self, order: Create) -> list[str]:
        """Fills new tables. Our own bots return the ids of their matches."""
        [created] = _ask(self._processes[:1], order)
        return _ask(self._processes, Join(created.tables))[0].tables

    def play(self, order: Play) -> Report:
        reports = _ask(self._processes, order)
        timings = [timing for report in reports for timing in report.timings]
        return Report(moves=sum(report.moves for report in reports), timings=timings)


@contextmanager
def seated(command: Sequence[str]) -> Iterator[Seats]:
    """Runs the command four times, each with a seat number as its last argument."""
    with ExitStack() as stack:
        yield Seats([stack.enter_context(running([*command, str(seat)])) for seat in range(4)])


def _ask(processes: Sequence[subprocess.Popen[bytes]], order: Order) -> list[Report]:
    for process in processes:
        assert process.stdin
        process.stdin.write(msgspec.json.encode(order) + b"\n")
        process.stdin.flush()
    owing, reports = [process.stdout for process in processes if process.stdout], []
    while owing:
        ready, _, _ = select.select(owing, [], [], PATIENCE)
        if not ready:
            raise BenchError(f"The bots did not finish {type(order).__name__} in {PATIENCE} s.")
        for pipe in ready:
            if not (line := pipe.readline()):
                raise BenchError("A bot failed, for the reason above.")
            reports.append(msgspec.json.decode(line, type=Report))
            owing.remove(pipe)
    return reports

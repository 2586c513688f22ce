"""Sampling our server with py-spy while it is measured."""

import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.hosts import Host, Replica
from bench.plan import Plan
from bench.processes import ROOT, BenchError, running

FOLDER = ROOT / "build" / "profiles"
SHOWN = 25


@contextmanager
def profiled(name: str, host: Host, plan: Plan) -> Iterator[None]:
    """Leaves folded stacks, which speedscope and flamegraph.pl read, and prints the functions that took longest."""
    if not (plan.profile and isinstance(host, Replica)):
        yield
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    stacks, log = FOLDER / f"{name}.txt", FOLDER / f"{name}.log"
    stacks.unlink(missing_ok=True)
    log.unlink(missing_ok=True)
    command = [str(Path(sys.executable).with_name("py-spy")), "record", "--pid", str(host.server), "--gil"]
    command += ["--nonblocking", "--function", "--rate", "250", "--format", "raw", "--output", str(stacks)]
    with running(command, log) as spy:
        yield
        spy.send_signal(signal.SIGINT)
        spy.wait()
    if not stacks.exists():
        raise BenchError(f"py-spy took no samples:\n{log.read_text()}")
    print(f"{stacks.relative_to(ROOT)}\n{summary(stacks.read_text(errors='replace'))}", file=sys.stderr)


def summary(folded: str) -> str:
    own, within = Counter[str](), Counter[str]()
    for line in folded.split("\n"):
        stack, _, samples = line.rpartition(" ")
        if not samples.isdecimal():  # py-spy does not pause the server, so a name that it reads can be torn
            continue
        frames = stack.split(";")
        own[frames[-1]] += int(samples)
        within.update(dict.fromkeys(frames, int(samples)))
    total = own.total()
    lines = [f"{own[frame] / total:7.1%}{within[frame] / total:14.1%}  {frame}" for frame, _ in own.most_common(SHOWN)]
    return "\n".join([" itself  with callees", *lines])

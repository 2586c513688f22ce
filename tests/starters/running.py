"""The starter bots as processes."""

import fcntl
import functools
import re
import subprocess

from tests.harness.processes import ROOT, Process, eventually

LANGUAGES = ("cpp", "go", "java", "shell", "typescript")
OVER_GRPC = ("cpp", "java")
PATIENCE = 200


@functools.cache
def built(language):
    """The starter's `run`, after one build for all test processes."""
    run = ROOT / "clients" / language / "run"
    with run.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        result = subprocess.run([run, "--help"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return run


def address(language, *replicas):
    return ",".join(replica.grpc if language in OVER_GRPC else replica.http for replica in replicas)


class Starter(Process):
    """`Starter("go", [server], "--invite", code, token=token)`. Keywords become HEARTS_ variables."""

    def __init__(self, language, replicas, *flags, run=None, **variables):
        super().__init__({f"HEARTS_{name.upper()}": value for name, value in variables.items()})
        self.command = [run or built(language), "--server", address(language, *replicas), *flags]

    def is_ready(self):
        return True

    def start(self):
        """Unlike a server, it may well have ended by the time that anyone looks."""
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=self.env, cwd=self.folder)
        return self

    def wait(self):
        return self.process.wait(PATIENCE)

    def until(self, condition):
        """Waits for `condition()`, and fails with the bot's output if it ends first."""
        try:
            eventually(lambda: self.process.poll() is not None or condition(), PATIENCE)
        except AssertionError as error:
            error.add_note(self.log)
            raise
        assert self.process.poll() is None or condition(), self.log

    def says(self, pattern):
        self.until(lambda: re.search(pattern, self.log))


def record_of(reader, match):
    return reader.get(f"/v1/matches/{match['id']}/record")["record"]


def movers(record, seat):
    """Who chose that seat's moves."""
    moves = [move for hand in record["hands"] for move in hand["passes"] + hand["plays"]]
    return {move["mover"] for move in moves if move["seat"] == seat}

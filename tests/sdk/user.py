"""Someone at a shell, with a folder and a state of their own."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.harness.processes import HEARTS, eventually


class User(ExitStack):
    """Leaving it ends whatever was started."""

    def __init__(self, folder, server):
        super().__init__()
        self.folder, self.state = folder, folder / "state"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("HEARTS_", "NO_COLOR"))}
        self.env |= {"HEARTS_SERVER": server, "HEARTS_STATE": str(self.state), "PYTHONUTF8": "1"}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self._started = 0

    def run(self, *command, status=0, typed="", program=HEARTS):
        """All that the command printed."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "input": typed, "encoding": "utf-8"}
        done = subprocess.run([program, *command], cwd=self.folder, env=self.env, timeout=200, **pipes)
        assert done.returncode == status, done.stdout
        assert "hearts/_" not in done.stdout and "hearts_server/" not in done.stdout, (
            done.stdout
        )  # no traceback of ours
        return done.stdout

    def start(self, *command):
        """The process, with `printed()` for its output so far, and `says(text)` to wait for some."""
        self._started += 1
        log = self.folder / f"output-{self._started}"
        with log.open("wb") as file:
            pipes = {"stdin": subprocess.PIPE, "stdout": file, "stderr": file, "bufsize": 0}
            process = self.enter_context(subprocess.Popen([HEARTS, *command], cwd=self.folder, env=self.env, **pipes))
        self.callback(process.kill)

        def says(text):
            eventually(lambda: text in process.printed() or process.poll() is not None, 120)
            assert text in process.printed()

        process.printed, process.says = lambda: log.read_text(errors="replace"), says
        return process

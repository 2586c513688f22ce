"""`hearts` with a fault planted in it: a match is written without checking that it is still as it was read."""

import contextlib
import shlex
import sys
import tempfile
from pathlib import Path

CHECK = "if tag ~= expected and"
NO_CHECK = "if not (action >= 2 and string.find(key, '}:match:', 1, true)) and tag ~= expected and"


@contextlib.contextmanager
def planted_program():
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "hearts"
        program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", __file__])} "$@"\n')
        program.chmod(0o755)
        yield str(program)


if __name__ == "__main__":
    from hearts_server.cli.main import main
    from hearts_server.store import scripts
    from hearts_server.store.connection import Script

    source = scripts.COMMIT.source.decode()
    assert source.count(CHECK) == 1, "the write's check has changed, so the fault must be planted anew"
    scripts.COMMIT = Script(source.replace(CHECK, NO_CHECK))
    main()

"""The check that CI makes of the protos, shown to fail when it should."""

import shutil
import subprocess
import sys

import pytest

from tests.harness.processes import ROOT


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("int32 turn = 21;", "int32 move_number = 21;", "buf breaking failed"),
        ("int32 turn = 21;", "int32 turn = 21;\n  // Added.\n  int32 added = 99;", "Stale: "),
        ("  // Where the match stands.\n", "", "buf lint failed"),
    ],
)
def test_a_broken_contract_stale_stubs_and_a_missing_comment_are_each_caught(tmp_path, old, new, complaint):
    for folder in ("proto", "scripts", "clients/python/hearts/v1"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    file = tmp_path / "proto/hearts/v1/view.proto"
    file.write_text(file.read_text().replace(old, new))
    done = subprocess.run([sys.executable, tmp_path / "scripts/protos.py", "--check"], capture_output=True, text=True)
    assert done.returncode == 1
    assert complaint in done.stderr
    assert "view" in done.stdout + done.stderr

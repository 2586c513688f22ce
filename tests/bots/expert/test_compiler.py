"""Where the cache goes. A file where a folder should be stands in for a read-only one, which root could write to."""

import os

import pytest

from hearts_server.bots.expert import compiler


@pytest.fixture
def read_only(tmp_path, monkeypatch):
    package = tmp_path / "package"
    package.mkdir()
    (package / "__pycache__").touch()
    (package / "kernel.py").write_text("one = 1")
    monkeypatch.setattr(compiler, "_PACKAGE", package)
    for name in "NUMBA_CACHE_DIR", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(package / "__pycache__"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(compiler, "cache_folder", compiler.cache_folder.__wrapped__)
    return package


def test_a_read_only_install_keeps_its_cache_in_a_private_temporary_folder(read_only, tmp_path):
    assert compiler.cache_folder().parent == tmp_path / f"hearts-{os.getuid()}"


def test_a_temporary_folder_that_others_can_write_to_is_not_trusted(read_only):
    compiler.cache_folder().parent.chmod(0o777)
    assert compiler.cache_folder() is None


def test_a_change_to_any_source_file_leaves_the_old_cache_behind(read_only):
    before = compiler.cache_folder()
    (read_only / "kernel.py").write_text("one = 2")
    assert compiler.cache_folder() != before


def test_with_nowhere_to_write_it_still_compiles(read_only, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(read_only / "__pycache__"))
    assert compiler.cache_folder() is None
    assert compiler.kernel(lambda number: number + 1)(1) == 2

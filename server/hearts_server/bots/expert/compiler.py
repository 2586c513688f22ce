"""How the expert's functions are compiled, and where the machine code is kept between runs."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_njit: Any = numba.njit
_config: Any = numba.config


def inlined(function: Function) -> Function:
    """For a function that only compiled code calls. It may not allocate, which spares it all reference counting."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, _njit(error_model="numpy", **options)(function))


def kernel(function: Function) -> Function:
    """For a function that Python calls. It is compiled on first use, unless an earlier run left it in the cache."""
    folder = cache_folder()
    usual, _config.CACHE_DIR = _config.CACHE_DIR, str(folder or "")
    try:
        return cast(Function, _njit(error_model="numpy", nogil=True, _nrt=False, cache=bool(folder))(function))
    finally:
        _config.CACHE_DIR = usual


@cache
def cache_folder() -> Path | None:
    """The first folder that can hold the cache, or None where nothing is writable and every run compiles.

    Numba notices a change only in a kernel's own file, so the folder is named after the source of all that it inlines.
    """
    source = b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    for parent in _cache_parents():
        folder = parent / f"expert-{sha256(source).hexdigest()[:16]}"
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _cache_parents() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield _PACKAGE / "__pycache__"
    with suppress(RuntimeError):  # a container's user may have no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hearts"
    with suppress(OSError, AttributeError):
        # The cache is code that will be run, so in a shared place it must be ours alone.
        private = Path(tempfile.gettempdir()) / f"hearts-{os.getuid()}"
        private.mkdir(mode=0o700, exist_ok=True)
        status = private.lstat()
        if status.st_uid == os.getuid() and status.st_mode & 0o170077 == 0o040000:
            yield private

"""Compiles C into a library for this computer, once for each version of its sources."""

import hashlib
import platform
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcu_gen.storage import cache_folder, replacing, writing_to
from mcu_gen.toolchains.host import compile_host, host_compiler

_KEPT = 64


def cached_library(sources: Sequence[Path], headers: Sequence[Path], flags: Sequence[str]) -> Path:
    """Return the shared library of `sources`, which include `headers`."""
    # The code may be native, and a home folder may be shared between machines.
    key = hashlib.sha256(repr((platform.node(), host_compiler(), flags)).encode())
    for path in [*sources, *headers]:
        key.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    name = key.hexdigest()[:32]
    cache = cache_folder()
    for library in cache.glob(f"{name}.*"):
        with suppress(OSError):
            library.touch()  # so that what is in use is the last to be forgotten
        return library
    with tempfile.TemporaryDirectory() as scratch:
        made = compile_host(sources, Path(scratch, name), shared=True, flags=flags)
        with writing_to(cache):
            _copy_whole(made, cache / made.name)
    _forget_old(cache)
    return cache / made.name


def _copy_whole(made: Path, library: Path) -> None:
    try:
        with replacing(library) as partial:
            shutil.copy(made, partial)
    except PermissionError:
        # Another process was quicker, and Windows does not replace a library that is loaded.
        if not library.exists():
            raise


def _forget_old(cache: Path) -> None:
    with suppress(FileNotFoundError):  # another process is at it
        for old in sorted(cache.glob("*.*"), key=lambda path: path.stat().st_mtime)[:-_KEPT]:
            with suppress(PermissionError):  # loaded, on Windows
                old.unlink()

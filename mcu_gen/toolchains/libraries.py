"""Compiles C into a library for this computer, once for each version of its sources."""

import hashlib
import platform
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from mcu_gen.storage import cache_folder, replacing, writing_to
from mcu_gen.toolchains.host import compile_host, host_compiler

_KEPT = 64


def cached_library(sources: Sequence[Path], headers: Sequence[Path], flags: Sequence[str]) -> Path:
    """Return the shared library of `sources`, which include `headers`."""
    # The code may be native, and a home folder may be shared between machines.
    return cached_file(
        repr((platform.node(), host_compiler(), flags)),
        [*sources, *headers],
        lambda out: compile_host(sources, out, shared=True, flags=flags),
    )


def cached_file(recipe: str, inputs: Sequence[Path], make: Callable[[Path], Path]) -> Path:
    """Return the file for `recipe` and `inputs`. `make` writes it, adding a suffix to a path."""
    key = hashlib.sha256(recipe.encode())
    for path in inputs:
        key.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    name = key.hexdigest()[:32]
    cache = cache_folder()
    for kept in cache.glob(f"{name}.*"):
        with suppress(OSError):
            kept.touch()  # so that what is in use is the last to be forgotten
        return kept
    with tempfile.TemporaryDirectory() as scratch:
        made = make(Path(scratch, name))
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

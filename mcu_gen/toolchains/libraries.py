"""Compiles C into a library for this computer, once for each version of its sources."""

import hashlib
import platform
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from mcu_gen.storage import cache_folder, copy_whole, forget_old, writing_to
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
            copy_whole(made, cache / made.name)
    forget_old(cache, _KEPT)
    return cache / made.name

"""The cache folder, whole-file writes, and what to say when a folder cannot be written."""

import errno
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from mcu_gen.errors import McuGenError


def cache_folder() -> Path:
    """Return the user's folder for what mcu-gen can make again."""
    folder = platformdirs.user_cache_path("mcu-gen", appauthor=False)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write, which then takes the place of `path` whole or not at all."""
    with TemporaryDirectory(dir=path.parent) as scratch:
        yield Path(scratch, path.name)
        Path(scratch, path.name).replace(path)


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Name `place` in a failure. The system's own error for a full disk names nothing."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise
        fix = (
            "Free some space there."
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Check that you may write there, and that no other program has it open."
        )
        raise McuGenError(f"Cannot write to {place}: {error.strerror}. {fix}") from error


def claim_free_name(wanted: Path) -> Path:
    """Create an empty file at `wanted`, or else at the first free one of NAME-2, NAME-3 and on."""
    path, numbers = wanted, itertools.count(2)
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
        else:
            return path

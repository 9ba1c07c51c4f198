"""The cache folder, whole-file writes, and what to say when a folder cannot be written."""

import errno
import itertools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


def forget_old(folder: Path, kept: int) -> None:
    """Delete all but the `kept` files of a cache that were last written or touched."""
    with suppress(FileNotFoundError):  # another process is at it
        for old in sorted(folder.glob("*.*"), key=lambda path: path.stat().st_mtime)[:-kept]:
            with suppress(PermissionError):  # in use, on Windows
                old.unlink()


def copy_whole(made: Path, cached: Path) -> None:
    """Put a copy of `made` in a cache, which other processes may be filling too."""
    try:
        with replacing(cached) as partial:
            shutil.copy(made, partial)
    except PermissionError:
        # Another process was quicker, and Windows does not replace a file that is in use.
        if not cached.exists():
            raise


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

"""Writes a build folder whole or not at all, and touches only what an earlier build wrote."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath

from filelock import FileLock

from mcu_gen.emit.render import Files
from mcu_gen.errors import McuGenError, listing
from mcu_gen.folder import MANIFEST, Build, file_digest, manifest_digest, manifest_json, open_build
from mcu_gen.manifest import Manifest
from mcu_gen.storage import writing_to

# Inside the build folder, so that moving a file into place never crosses file systems.
_STAGING = ".mcu-gen-staging"
_LOCK = ".mcu-gen-lock"


@contextmanager
def trial_build(manifest: Manifest, files: Files) -> Iterator[Build]:
    """Give the build in a temporary folder, to be checked before it replaces anything."""
    with tempfile.TemporaryDirectory() as scratch:
        _write_files(Path(scratch), files)
        yield Build(Path(scratch), _listing_files(manifest, files))


def write_build(folder: Path, manifest: Manifest, files: Files) -> Build:
    """Replace the build in `folder`, if any, with this one."""
    manifest = _listing_files(manifest, files)
    if folder.exists() and not folder.is_dir():
        raise McuGenError(f"{folder} is a file. Give --out a folder.")
    with writing_to(folder), _locked(folder):
        # The manifest goes last: it is what makes the folder this build.
        _replace_files(folder, files | {MANIFEST: manifest_json(asdict(manifest))})
    return Build(folder, manifest)


def _listing_files(manifest: Manifest, files: Files) -> Manifest:
    manifest = replace(manifest, files={name: file_digest(files[name]) for name in sorted(files)})
    manifest.files[MANIFEST] = manifest_digest(asdict(manifest))
    return manifest


def _write_files(folder: Path, files: Files) -> None:
    with writing_to(folder):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other builds out. The lock is in the folder, the one place that they all share."""
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _LOCK):
            try:
                yield
            finally:
                # While it is held, or a waiting build could lock a file that is about to go.
                with suppress(OSError):
                    (folder / _LOCK).unlink()
    finally:
        if sys.platform == "win32":  # which deletes a file only once nobody has it open
            with suppress(OSError):
                (folder / _LOCK).unlink()
        if not existed:
            with suppress(OSError):
                folder.rmdir()  # only if it is empty


def _replace_files(folder: Path, files: Files) -> None:
    earlier = list(_earlier_builds(folder))
    names = {name for build in earlier for name in build.manifest.files if _is_within(folder, name)}
    _refuse_to_lose(folder, files, names, earlier)
    # What a killed build left stays until one succeeds: its manifests tell our files from others.
    (folder / _STAGING).mkdir(exist_ok=True)
    staging = Path(tempfile.mkdtemp(dir=folder / _STAGING))
    try:
        _write_files(staging / "new", files)
        _swap(folder, staging, [*sorted(names - files.keys()), *files])
        staging = folder / _STAGING
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        with suppress(OSError):
            (folder / _STAGING).rmdir()


def _swap(folder: Path, staging: Path, names: list[str]) -> None:
    """Move the old files out and the new ones in, and undo it all on any failure."""
    old, new = staging / "old", staging / "new"
    moves: list[tuple[Path, Path]] = []
    try:
        for name in names:
            for source, place in ((folder / name, old / name), (new / name, folder / name)):
                if source.is_file():
                    place.parent.mkdir(parents=True, exist_ok=True)
                    moves.append((source, place))
                    source.replace(place)
    except BaseException:
        for source, place in reversed(moves):
            if not source.exists():
                place.replace(source)
        raise
    finally:
        for name in names:
            for parent in PurePosixPath(name).parents[:-1]:
                with suppress(OSError):
                    (folder / parent).rmdir()  # only if it is empty


def _earlier_builds(folder: Path) -> Iterator[Build]:
    """The builds whose files `folder` may hold: its own, and any that were killed half way."""
    if (folder / MANIFEST).is_file():
        yield open_build(folder)
    for manifest in (folder / _STAGING).rglob(MANIFEST):
        with suppress(McuGenError):  # cut off while it was written, before anything moved
            yield Build(folder, open_build(manifest.parent).manifest)


def _is_within(folder: Path, name: str) -> bool:
    return (folder / name).resolve().is_relative_to(folder.resolve())


def _refuse_to_lose(folder: Path, files: Files, names: set[str], earlier: list[Build]) -> None:
    def is_users(name: str) -> bool:
        path = folder / name
        if not path.is_file() or path.is_symlink():
            return path.exists() or path.is_symlink()
        if name == MANIFEST or any(build.is_unedited(name) for build in earlier):
            return False
        return files.get(name) not in (path.read_bytes(), path.read_bytes().replace(b"\r\n", b"\n"))

    if theirs := sorted(filter(is_users, files.keys() | names)):
        raise McuGenError(
            f"{folder} has files that were edited, or that mcu-gen did not write: "
            f"{listing(theirs)}. Move them away, or choose another --out."
        )

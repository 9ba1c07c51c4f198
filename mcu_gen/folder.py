"""Finds and opens build folders."""

import hashlib
import json
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcu_gen.errors import McuGenError
from mcu_gen.manifest import FORMAT_VERSION, Manifest
from mcu_gen.targets import Target, find_target

MANIFEST = "manifest.json"
BUILDS = Path("build")
APP_CONFIG = "app_config.h"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Build:
    """A folder that `build` wrote. Only the files that its manifest lists are part of it."""

    path: Path
    manifest: Manifest

    @property
    def target(self) -> Target:
        """What it was built for."""
        return find_target(self.manifest.target)

    @property
    def src(self) -> Path:
        """The folder of C that speaks."""
        return self.path / "src"

    @property
    def sources(self) -> list[Path]:
        """The C files to compile."""
        return [path for path in self.files("src") if path.suffix == ".c"]

    @property
    def voice(self) -> Path:
        """The folder of float weights."""
        self.files("voice")
        return self.path / "voice"

    def files(self, folder: str) -> list[Path]:
        """Return the files that `build` wrote under `folder`, none of which may be missing."""
        paths = [self.path / name for name in self._names(folder)]
        for path in paths:
            if not path.is_file():
                raise McuGenError(f"{path} is missing. Run `mcu-gen build` again.")
        return paths

    def edited(self, folder: str) -> list[str]:
        """Return the names of the files under `folder` that were changed or deleted."""
        return [name for name in self._names(folder) if not self.is_unedited(name)]

    def is_unedited(self, name: str) -> bool:
        """Tell whether the file of this name is as `build` wrote it."""
        path = self.path / name
        if not path.is_file():
            return False
        content = path.read_bytes()
        if path.name == APP_CONFIG:
            content = _with_id(content, self.manifest.build_id)
        # Git on Windows checks text out with CRLF, which is no edit.
        forms = (content, content.replace(b"\r\n", b"\n"))
        return any(file_digest(form) == self.manifest.files.get(name) for form in forms)

    @property
    def firmware_id(self) -> str:
        """The id that a board reports: the build's own, unless files in `firmware/` were edited."""
        edits = hashlib.sha256(self.manifest.build_id.encode())
        names = self.edited("firmware")
        for name in names:
            content = (self.path / name).read_bytes() if (self.path / name).is_file() else b""
            edits.update(f"{name} {file_digest(_with_id(content, ''))}".encode())
        return edits.hexdigest()[:16] if names else self.manifest.build_id

    def stamped_config(self) -> tuple[Path, bytes]:
        """Return the application's `app_config.h`, and its contents with `firmware_id` in it."""
        (path,) = (self.path / n for n in self._names("firmware") if n.endswith(f"/{APP_CONFIG}"))
        return path, _with_id(path.read_bytes(), self.firmware_id)

    def _names(self, folder: str) -> list[str]:
        return sorted(name for name in self.manifest.files if name.startswith(f"{folder}/"))


def open_build(path: Build | str | Path | None = None) -> Build:
    """Open the build at `path`, or else the newest one under `build/`."""
    if isinstance(path, Build):
        return path
    folder = _newest_build() if path is None else Path(path)
    if not (folder / MANIFEST).is_file():
        raise McuGenError(f"{folder} is not a build: it has no {MANIFEST}. {_way_on(folder)}")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise McuGenError(f"A newer mcu-gen wrote {folder}. Upgrade mcu-gen to open it.")
        if not _has_own_digest(fields):
            raise ValueError("it has changed since it was written")
        return Build(folder, Manifest(**fields))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise McuGenError(
            f"{folder / MANIFEST} is damaged or not mcu-gen's ({error}). "
            "Restore it, or build into another folder."
        ) from error


def file_digest(content: bytes) -> str:
    """Return the hash by which a manifest knows a file."""
    return hashlib.sha256(content).hexdigest()


def manifest_digest(fields: dict[str, Any]) -> str:
    """A manifest cannot hold its own hash, so it holds that of the rest of it.

    It is taken over the fields as stored, since a later version may have more.
    """
    others = {name: digest for name, digest in fields["files"].items() if name != MANIFEST}
    return file_digest(manifest_json(fields | {"files": others}, fields["format_version"] > 1))


def manifest_json(fields: dict[str, Any], sort_keys: bool = False) -> bytes:
    """Return the contents of manifest.json."""
    return json.dumps(fields, indent=1, sort_keys=sort_keys).encode() + b"\n"


def has_builds() -> bool:
    """Whether `open_build` would find one by itself."""
    return any(BUILDS.glob(f"*/{MANIFEST}"))


def _newest_build() -> Path:
    manifests = list(BUILDS.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise McuGenError(
            f"There is no build under {BUILDS}/. "
            "Run `mcu-gen build --target T`, or name the folder of a build."
        )
    folder = max(manifests, key=lambda manifest: manifest.stat().st_mtime_ns).parent
    log.info("Using %s", folder)
    return folder


def _way_on(folder: Path) -> str:
    """Name the builds that `folder` may have meant: under build/, around it or inside it."""
    inside = sorted(manifest.parent for manifest in folder.glob(f"*/{MANIFEST}"))
    nearby = [BUILDS / folder.name, folder.parent, *inside]
    builds = dict.fromkeys(str(path) for path in nearby if (path / MANIFEST).is_file())
    return f"Did you mean {' or '.join(builds)}?" if builds else "Run `mcu-gen build`."


def _has_own_digest(fields: dict[str, Any]) -> bool:
    stated: str = fields["files"][MANIFEST]
    if fields["format_version"] == 1 and stated != manifest_digest(fields):
        from mcu_gen.format_1 import in_written_order  # slow to import, and seldom needed

        fields = in_written_order(fields)
    return stated == manifest_digest(fields)


def _with_id(config: bytes, build_id: str) -> bytes:
    return re.sub(rb'(?<=_APP_BUILD_ID ")[0-9a-f]{16}', build_id.encode(), config)

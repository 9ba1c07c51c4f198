"""Compiles C for the computer that mcu-gen runs on."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from mcu_gen.errors import McuGenError
from mcu_gen.progress import waiting
from mcu_gen.toolchains import programs
from mcu_gen.toolchains.objects import compile_changed

_LIBRARY_SUFFIXES = {"win32": ".dll", "darwin": ".dylib"}


def host_compiler() -> list[str]:
    """Return the command in `CC`, which may hold arguments, or else zig's."""
    setting = os.environ.get("CC", "").strip()
    if not setting:
        return programs.zig_cc()
    name, *arguments = [setting] if shutil.which(setting) else _words(setting)
    path = shutil.which(name)
    if path is None:
        raise McuGenError(f"CC names {name!r}, which is not a program. Unset CC to use zig.")
    return [path, *arguments]


def describe_host_compiler() -> str:
    """Return `CC` as it is set, or else zig's name and version."""
    return os.environ.get("CC", "").strip() or f"zig {programs.version(programs.find('zig'))}"


@waiting("Compiling")
def compile_host(
    sources: Sequence[Path],
    out: Path,
    *,
    shared: bool = False,
    flags: Sequence[str] = (),
    includes: Sequence[Path] = (),
) -> Path:
    """Compile and link a program or a shared library, at -O2 unless `flags` say otherwise.

    Returns the file written: `out`, with this system's suffix if it has none.
    """
    windows = sys.platform == "win32"
    command = [*host_compiler(), "-O2", *(flag for flag in flags if not flag.startswith("-l"))]
    linking = [flag for flag in flags if flag.startswith("-l")]
    if shared:
        suffix = _LIBRARY_SUFFIXES.get(sys.platform, ".so")
        command += [] if windows else ["-fPIC"]
        linking += ["-shared", "-Wl,--export-all-symbols"] if windows else ["-shared"]
    else:
        suffix = ".exe" if windows else ""
    out = out.absolute().with_suffix(out.suffix or suffix)
    folders = [f"-I{folder.absolute()}" for folder in includes]
    with TemporaryDirectory() as scratch:
        objects = compile_changed([*command, *folders], sources, Path(scratch))
        programs.run([*command, *objects, *linking, "-o", out])
    return out


def _words(setting: str) -> list[str]:
    # On Windows a backslash separates folders and escapes nothing.
    escaped = setting.replace("\\", "\\\\") if sys.platform == "win32" else setting
    try:
        return shlex.split(escaped)
    except ValueError as error:
        raise McuGenError(f"CC is {setting!r}: {error}. Correct it, or unset it.") from error

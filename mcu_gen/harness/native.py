"""Compiles a build's C for the host."""

import platform
from pathlib import Path

from mcu_gen.folder import Build
from mcu_gen.toolchains.libraries import cached_library

_HOOK = Path(__file__).with_name("trace_hook.c")
_NATIVE = "-march=native" if platform.machine() in ("x86_64", "AMD64") else "-mcpu=native"


def host_library(build: Build) -> Path:
    """Return the shared library of the C now in the build's `src/`."""
    prefix = build.manifest.prefix
    flags = ["-O3", _NATIVE, f"-D{prefix.upper()}_TRACE", f"-DHARNESS_TRACE={prefix}_trace"]
    headers = [path for path in build.files("src") if path.suffix == ".h"]
    return cached_library([*build.sources, _HOOK], headers, flags)

"""Finds and runs the chip vendors' tools."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from mcu_gen.errors import McuGenError
from mcu_gen.toolchains.programs import Command

_STDERR = 2


def locate(program: str) -> str | None:
    """Return the path of `program` on PATH, or else where pip puts it beside mcu-gen."""
    return shutil.which(program) or shutil.which(program, path=sysconfig.get_path("scripts"))


def locate_idf() -> list[str] | None:
    """Return the command for idf.py, if ESP-IDF's export script has been run.

    idf.py needs ESP-IDF's own Python, which may no longer be the first on PATH.
    """
    idf, environment = os.environ.get("IDF_PATH"), os.environ.get("IDF_PYTHON_ENV_PATH")
    if not (idf and environment):
        return None
    scripts = Path(environment, "Scripts" if sys.platform == "win32" else "bin")
    python, script = shutil.which("python", path=scripts), Path(idf, "tools", "idf.py")
    return [python, str(script)] if python and script.is_file() else None


def environment_lacking(module: str, program: str) -> Path | None:
    """Return the environment of `program`, if that is a virtual one without `module`."""
    environment = Path(program).resolve().parents[1]
    settings = environment / "pyvenv.cfg"
    # Any other Python may import from several places.
    if not settings.is_file() or b"system-site-packages = true" in settings.read_bytes():
        return None
    places = (f"lib/python*/site-packages/{module}", f"Lib/site-packages/{module}")
    return None if any(any(environment.glob(place)) for place in places) else environment


def run(command: Command, folder: Path, failure: str) -> None:
    """Run a tool in `folder`, with all its output on stderr. `failure` is the error if it fails."""
    if subprocess.run(command, cwd=folder, stdout=_STDERR).returncode != 0:
        raise McuGenError(failure)

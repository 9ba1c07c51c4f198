"""Constants and small functions that several test files use."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from mcu_gen.cli import main
from mcu_gen.toolchains.cross import required_programs

ROOT = Path(__file__).parents[2]
PIPER_VOICES = [
    "amy-en-1p46m",
    "hfc-en-1p8m",
    "kristin-en-1p4m",
    "vi-vais1000-1p46m",
    "id-newstts-1p46m",
]
# "Hello, world!" in the nano alphabet.
HELLO = (1, 22, 42, 26, 54, 15, 8, 3, 34, 54, 44, 47, 26, 20, 4, 2)
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
STRICT = ["-std=c99", *WARNINGS]


def require(*programs):
    """Skip for want of a program, except in CI, which must have them all."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")


def require_emulator(core, compiler=None):
    """Require what it takes to build an image for `core` and run it. zig comes with pip."""
    require(*(program for program in required_programs(core, compiler) if program != "zig"))


def optional(program):
    """Marks a test of an ecosystem's own tool, which CI installs and a developer may lack."""
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def cli(*arguments, stdin=None):
    """Run `mcu-gen` in this process."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], stdin)


def run(*command, **options):
    """Return the output of a program that must succeed."""
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert result.returncode == 0, (result.stdout + result.stderr)[-4000:]
    return result.stdout


def fuzz(folder, runs, *options):
    """Run the libFuzzer program in `folder`, for MCU_GEN_FUZZ_SECONDS if that is set."""
    seconds = os.environ.get("MCU_GEN_FUZZ_SECONDS")
    length = f"-max_total_time={seconds}" if seconds else f"-runs={runs}"
    command = ["./a.out", "-seed=1", "-len_control=0", length, *options]
    return subprocess.run(command, cwd=folder).returncode


def contents(folder):
    """The bytes of each file under `folder`, and False for each folder."""
    paths = sorted(folder.rglob("*"))
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}


def examples(page, language):
    """The code blocks in `language` on a page, of which there must be one."""
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    assert found
    return found

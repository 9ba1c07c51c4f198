"""Finds and runs the compilers and emulators."""

import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import gettempdir

from mcu_gen.errors import McuGenError

Command = Sequence[str | Path]


def _from_debian(packages: str) -> dict[str, str]:
    name = packages.split()[0]
    return {
        "debian": f"`apt install {packages}`",
        "linux": f"your system's package manager; Debian calls it {name}",
        "darwin": f"Debian's {name}, by running mcu-gen in a container",
        "win32": f"Debian's {name}, by running mcu-gen under WSL",
    }


_QEMU = {
    "darwin": "`brew install qemu`",
    "win32": "`winget install SoftwareFreedomConservancy.QEMU`, and add its folder to PATH",
}
_ARM_GCC = {
    "darwin": "`brew install --cask gcc-arm-embedded`",
    "win32": "`winget install Arm.GnuArmEmbeddedToolchain`, and add its bin folder to PATH",
}
_ARM_GCC_PACKAGES = "gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib"

# How to get each program that mcu-gen runs, by system.
INSTALL = {
    "zig": dict.fromkeys(("debian", "linux", "darwin", "win32"), "`pip install ziglang`"),
    "arm-none-eabi-gcc": _from_debian(_ARM_GCC_PACKAGES) | _ARM_GCC,
    "riscv64-unknown-elf-gcc": _from_debian("gcc-riscv64-unknown-elf"),
    "clang-22": _from_debian("clang-22"),
    "llvm-mc-22": _from_debian("llvm-22"),
    "xtensa-lx106-elf-ld": _from_debian("binutils-xtensa-lx106"),
    "qemu-system-arm": _from_debian("qemu-system-arm") | _QEMU,
    "qemu-system-riscv32": _from_debian("qemu-system-misc") | _QEMU,
    "qemu-system-xtensa": _from_debian("qemu-system-misc") | _QEMU,
}

_ERROR = re.compile(r"\berror\b|undefined|multiple definition|overflowed", re.IGNORECASE)
_LINES_SHOWN = 12


def locate(program: str) -> str | None:
    """Return the path of `program`, or None. zig is the one in the `ziglang` wheel."""
    if program != "zig":
        return shutil.which(program)
    wheel = find_spec("ziglang")
    return shutil.which("zig", path=Path(wheel.origin).parent) if wheel and wheel.origin else None


def how_to_install(program: str) -> str:
    """Return how to get `program` on this system, in words that follow "Get it with"."""
    return INSTALL[program][_system()]


def _system() -> str:
    if sys.platform in ("darwin", "win32"):
        return sys.platform
    return "debian" if Path("/etc/debian_version").exists() else "linux"


def find(program: str) -> str:
    """Return the path of `program`, or raise an error that says how to install it."""
    path = locate(program)
    if path is None:
        raise McuGenError(f"{program} is not installed. Get it with {how_to_install(program)}.")
    return path


def run(command: Command) -> str:
    """Run a compiler or linker and return its output. A failure shows its first errors."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode != 0:
        lines = (result.stderr + result.stdout).splitlines()
        first = next((index for index, line in enumerate(lines) if _ERROR.search(line)), 0)
        shown = "\n".join(line[:300] for line in lines[first : first + _LINES_SHOWN])
        # zig's linker aborts without a word when it cannot write.
        shown = shown.strip() or f"It gave no reason. Check for free space in {gettempdir()}."
        raise McuGenError(
            f"{Path(command[0]).name} failed with status {result.returncode}:\n{shown}"
        )
    return result.stdout


def version(compiler: str) -> str:
    """Return the version of the compiler at this path."""
    return run([compiler, "version" if Path(compiler).stem == "zig" else "-dumpversion"]).strip()


def zig_cc() -> list[str]:
    """Return the command that makes zig behave as a plain C compiler does."""
    return [find("zig"), "cc", "-g0", "-fno-sanitize=undefined", "-fno-stack-protector"]

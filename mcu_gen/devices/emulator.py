"""Runs a build's firmware without a board: on QEMU, or as a process for the host target."""

import logging
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mcu_gen.devices import tether
from mcu_gen.emit.render import copy_sources
from mcu_gen.errors import McuGenError, listing
from mcu_gen.folder import Build
from mcu_gen.resources import FIRMWARE
from mcu_gen.toolchains.cross import link_image
from mcu_gen.toolchains.host import compile_host
from mcu_gen.toolchains.qemu import qemu_command

_APPLICATION = re.compile(r"app(_\w+)?\.[ch]|board\.h")
_REAL_TIME = ("1", "128", "256")  # see firmware/boards/host/main.c
_QEMU_SERIAL = (
    *("-chardev", "socket,id=link,host=127.0.0.1,port=0,server=on,wait=on,nodelay=on"),
    *("-serial", "chardev:link"),
)

log = logging.getLogger(__name__)


@contextmanager
def emulated_port(build: Build) -> Iterator[str]:
    """Compile and start the firmware. Gives the pyserial URL that reaches it."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        image = compile_firmware(build, Path(folder))
        if build.target.core.machine is None:
            command = [str(image), *_REAL_TIME]
        else:
            command = [*qemu_command(build.target.core, image), *_QEMU_SERIAL]
        with serving(command) as url:
            yield url


def compile_firmware(build: Build, folder: Path) -> Path:
    """Build the voice and the build's own application into one program in `folder`.

    A port for the emulator takes the place of the board's.
    """
    core = build.target.core
    port = FIRMWARE / "boards" / ("emulator" if core.machine else "host") / "main.c"
    config, stamped = build.stamped_config()
    application = (path for path in build.files("firmware") if _APPLICATION.fullmatch(path.name))
    files = {path.name: path.read_bytes() for path in application} | {config.name: stamped}
    for name, contents in (files | copy_sources([port], ".", build.manifest.prefix)).items():
        (folder / name).write_bytes(contents)
    if unused := [name for name in build.edited("firmware") if Path(name).name not in files]:
        log.warning("The emulator has a port of its own, and does not run %s.", listing(unused))
    includes = [build.src, config.parent]  # for headers that the user has added
    sources = [*build.sources, *sorted(folder.glob("*.c"))]
    if core.machine:
        return link_image(core, sources, folder / "firmware.elf", includes=includes)
    libraries = ["-lws2_32"] if sys.platform == "win32" else []
    return compile_host(sources, folder / "firmware", flags=libraries, includes=includes)


@contextmanager
def serving(command: Sequence[str]) -> Iterator[str]:
    """Run a program that prints the loopback address it listens on. Gives that as a URL."""
    # In a group of its own, so that Ctrl-C reaches only us, and we can still stop the board.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", tether.__file__, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    ) as process:
        line = ""
        for line in process.stdout or ():
            if address := re.search(r"127\.0\.0\.1:[1-9][0-9]*", line):
                yield f"socket://{address[0]}"
                return
    raise McuGenError(f"{Path(command[0]).name} did not start: {line.strip()}")

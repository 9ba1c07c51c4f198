"""A computer with none of the vendors' tools, drives or ports, until a test adds stand-ins."""

import json
import os
import sys
import sysconfig
from pathlib import Path

import pytest
from serial.tools import list_ports

from mcu_gen.host_tools import drives

_PROGRAM = """
import json, os, sys
with open({log!r}, "a") as log:
    print(json.dumps([{name!r}, os.getcwd(), *sys.argv[1:]]), file=log)
print("output of the tool")
{action}
"""


class Desk:
    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch = folder, monkeypatch
        self.ports = []
        for name in ("bin", "media"):
            (folder / name).mkdir(parents=True)
        (folder / "calls").touch()
        for name in (
            "CC",
            "IDF_PATH",
            "IDF_PYTHON_ENV_PATH",
            "PICO_SDK_PATH",
            "PICO_TOOLCHAIN_PATH",
        ):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("PATH", str(folder / "bin"))
        real = sysconfig.get_path
        monkeypatch.setattr(
            sysconfig,
            "get_path",
            lambda name, *args, **kw: str(folder) if name == "scripts" else real(name, *args, **kw),
        )
        monkeypatch.setattr(drives, "mount_points", lambda: list((folder / "media").iterdir()))
        monkeypatch.setattr(list_ports, "comports", lambda: self.ports)

    def install(self, name, action="", folder="bin"):
        """Add a program that notes how it was called, and then runs the Python in `action`."""
        path, script = self.folder / folder / name, self.folder / f"{name}-stand-in.py"
        script.write_text(_PROGRAM.format(log=str(self.folder / "calls"), name=name, action=action))
        path.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            path.with_suffix(".bat").write_text(f'@"{sys.executable}" "{script}" %*')
        else:
            path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "$@"\n')
            path.chmod(0o755)

    def install_idf(self, action=""):
        self.install("python", action, "idf-env/Scripts" if os.name == "nt" else "idf-env/bin")
        self.add_file("idf/tools/idf.py")
        self._monkeypatch.setenv("IDF_PATH", str(self.folder / "idf"))
        self._monkeypatch.setenv("IDF_PYTHON_ENV_PATH", str(self.folder / "idf-env"))

    def install_pico_sdk(self):
        for name in ("ninja", "arm-none-eabi-gcc"):
            self.install(name)
        built = (
            "os.makedirs('build', exist_ok=True); open('build/firmware.bin', 'w').write('image')"
        )
        self.install("cmake", built)
        self.add_file("sdk/lib/tinyusb/src/tusb.h")
        self._monkeypatch.setenv("PICO_SDK_PATH", str(self.folder / "sdk"))

    def add_file(self, name, text=""):
        """Write a file, and return its folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path.parent

    def calls(self):
        """Each call so far: the program, its working folder's name, and its arguments."""
        lines = map(json.loads, (self.folder / "calls").read_text().splitlines())
        return [[name, Path(cwd).name, *arguments] for name, cwd, *arguments in lines]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    return Desk(tmp_path / "a desk", monkeypatch)

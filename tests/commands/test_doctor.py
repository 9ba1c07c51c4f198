"""`doctor` on a computer with stand-ins for the tools."""

import json
from types import SimpleNamespace

import pytest

from mcu_gen.commands.doctor import doctor
from mcu_gen.targets import TARGETS
from mcu_gen.toolchains import programs
from tools import cli


def test_pip_alone_builds_everything_and_flashes_the_nucleo(desk):
    report = json.loads(cli("doctor", "--json").stdout)
    assert list(report) == list(TARGETS)
    assert not any(lacks["build"] for lacks in report.values())
    assert report["host"] == {"build": {}, "emulate": {}, "flash": None}
    assert report["nucleo-f411re"]["flash"] == {}
    assert list(report["cortex-m4"]["emulate"]) == ["qemu-system-arm"]
    assert list(report["pico"]["flash"]) == ["cmake", "ninja", "arm-none-eabi-gcc", "Pico SDK"]


def test_each_missing_tool_gets_its_install_line_once(desk):
    result = cli("doctor")
    assert result.exit_code == 0
    for line in ("qemu-system-arm: ", "pip install platformio", "pip install cmake"):
        assert result.stdout.count(line) == 1


@pytest.mark.parametrize(
    ("system", "ours", "other"), [("darwin", "brew", "winget"), ("win32", "winget", "brew")]
)
def test_each_system_gets_its_own_commands(desk, monkeypatch, system, ours, other):
    monkeypatch.setattr(programs, "sys", SimpleNamespace(platform=system))
    printed = cli("doctor").stdout
    for program in ("qemu-system-arm", "arm-none-eabi-gcc"):
        assert f"{program}: `{ours} install" in printed
    assert "apt install" not in printed
    assert other not in printed


def test_platformio_needs_intelhex_in_its_own_environment(desk):
    desk.install("pio")
    desk.add_file("pyvenv.cfg", "include-system-site-packages = false")
    assert list(doctor()["esp32"].flash) == ["intelhex"]
    desk.add_file("lib/python3.14/site-packages/intelhex/__init__.py")
    assert doctor()["esp32"].flash == {}


def test_tools_are_found_once_installed_and_never_run(desk):
    desk.install("qemu-system-arm")
    desk.install("pio", folder=".")  # beside mcu-gen, and not on PATH
    desk.install_pico_sdk()
    report = doctor()
    assert report["pico2"].emulate == report["pico2"].flash == report["esp32"].flash == {}
    assert desk.calls() == []
    (desk.folder / "sdk/lib/tinyusb/src/tusb.h").unlink()  # cloned without its submodules
    assert list(doctor()["pico2"].flash) == ["Pico SDK"]


def test_a_cc_that_names_no_program_stops_every_task(desk, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    lacks = doctor()["nucleo-f411re"]
    assert "CC" in lacks.build.keys() & lacks.emulate.keys() & lacks.flash.keys()

"""Ports that fail, port discovery, the modem lines, and emulators that must not linger."""

import os
import socket
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from mcu_gen.devices.emulator import serving
from mcu_gen.errors import McuGenError
from mcu_gen.host_tools import link, ports
from mcu_gen.host_tools.board import Board
from mcu_gen.targets import TARGETS

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


@pytest.fixture
def terminal():
    far, near = os.openpty()
    yield os.ttyname(near)
    os.close(near)
    os.close(far)


def plug_in(monkeypatch, **identities):
    found = [ListPortInfo(device, skip_link_detection=True) for device in identities]
    for port in found:
        port.vid, port.pid, *serial_number = identities[port.device]
        port.serial_number = "".join(serial_number) or None
    monkeypatch.setattr(list_ports, "comports", lambda: found)


def test_a_missing_port_and_a_plain_file_are_named(tmp_path):
    with pytest.raises(ports.PortError, match="There is no port"):
        Board.open(str(tmp_path / "ttyUSB0"))
    (tmp_path / "notes").write_text("keep")
    with pytest.raises(ports.PortError, match="does not open as a serial port"):
        Board.open(str(tmp_path / "notes"))
    assert (tmp_path / "notes").read_text() == "keep"


@posix_only
def test_a_busy_port_is_named(terminal):
    with ports.open_port(terminal), pytest.raises(ports.PortError, match="is busy"):
        Board.open(terminal)


@posix_only
def test_a_forbidden_port_names_the_group(terminal):
    os.chmod(terminal, 0)  # noqa: PTH101
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may open anything
    try:
        with pytest.raises(ports.PortError, match="dialout"):
            Board.open(terminal)
    finally:
        os.seteuid(user)


@posix_only
def test_a_port_that_goes_as_it_opens_is_named(terminal, monkeypatch):
    import termios

    monkeypatch.setattr(termios, "tcflush", Mock(side_effect=termios.error(5, "I/O error")))
    with pytest.raises(ports.PortError, match="I/O error"):
        ports.open_port(terminal)


@pytest.mark.parametrize("name", ["com12", r"\\.\COM12"])
def test_windows_ports_are_known_by_name_without_opening_them(monkeypatch, name):
    plug_in(monkeypatch, COM12=(0x1A86, 0x7523))
    monkeypatch.setattr(serial, "serial_for_url", Mock())
    monkeypatch.setattr(ports, "sys", Mock(platform="win32"))
    assert ports.open_port(name).dtr is False


def test_a_silent_or_echoing_port_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as server:
        for url in (f"socket://127.0.0.1:{server.getsockname()[1]}", "loop://"):
            with pytest.raises(link.NoAnswer, match="mcu-gen flash"):
                Board.open(url, timeout=0.2)


def test_a_board_that_falls_silent_is_given_up(rig, monkeypatch):
    cable = rig.cable()
    board = rig.board(cable)
    monkeypatch.setattr(link, "TIMEOUT_S", 0.2)
    cable.inward = lambda frame: b""
    with pytest.raises(link.NoAnswer):
        board.tone()


def test_unplugging_in_mid_utterance_is_named(rig):
    with serving(rig.command(pace=1)) as url:
        board = Board.open(url)
    with board, pytest.raises(ports.PortError, match="has gone"):
        board.tone(60)


def test_the_one_usb_port_is_found(monkeypatch):
    plug_in(monkeypatch, COM1=(None, None))
    with pytest.raises(ports.PortError, match="no USB serial port"):
        ports.parse_port("auto")
    plug_in(monkeypatch, COM1=(None, None), COM3=(0x10C4, 1))
    assert ports.parse_port("auto,dtr=1") == ports.PortSpec("COM3", dtr=1)
    plug_in(monkeypatch, COM3=(0x10C4, 1), COM4=(0x2E8A, 1))
    with pytest.raises(ports.PortError, match=r"COM3.*COM4"):
        ports.parse_port("auto")
    with pytest.raises(McuGenError, match="no port setting"):
        ports.parse_port("COM3,dtr=yes")


@pytest.mark.parametrize(
    ("port", "target", "lines"),
    [
        ("bridge", "esp32", (False, False)),
        ("jtag", "esp32s3", (False, False)),
        ("unnumbered", "esp32s3", (False, False)),
        ("arduino", "esp32s3", (True, True)),
        ("pico", "pico", (True, True)),
        ("tinyusb", "esp32s3", (True, True)),
        ("uart", "esp32", (False, False)),
        ("uart", "pico", (True, True)),
        ("bridge,dtr=1", "esp32", (False, True)),
        ("pico,rts=0", "pico", (False, True)),
    ],
)
def test_rts_then_dtr_are_set_for_the_board(monkeypatch, port, target, lines):
    changes = []

    class Recorder:
        def open(self):
            changes.clear()

        def __setattr__(self, name, value):
            changes.append((name, value))

    plug_in(
        monkeypatch,
        bridge=(0x1A86, 0x7523),
        jtag=(0x303A, 0x1001, "F4:12:FA:00:11:22"),
        unnumbered=(0x303A, 0x1001),
        arduino=(0x303A, 0x1001, "F412FA001122"),
        tinyusb=(0x303A, 0x4001),
        pico=(0x2E8A, 0x000A),
    )
    monkeypatch.setattr(serial, "serial_for_url", lambda *args, **settings: Recorder())
    ports.open_port(port, TARGETS[target].lines_reset)
    assert changes == list(zip(("rts", "dtr"), lines, strict=True))


def test_an_emulator_ends_even_if_we_are_killed():
    listener = (
        "import socket, time; s = socket.create_server(('127.0.0.1', 0));"
        "print('%s:%d' % s.getsockname(), flush=True); c = s.accept(); time.sleep(60)"
    )
    script = (
        "import sys, time; from mcu_gen.devices.emulator import serving\n"
        "with serving([sys.executable, '-c', sys.argv[1]]) as url:\n"
        "    print(url, flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script, listener], stdout=subprocess.PIPE) as us:
        port = serial.serial_for_url(us.stdout.readline().decode().strip(), timeout=20)
        time.sleep(0.1)
        us.kill()
    with port, pytest.raises(serial.SerialException):
        port.read()


def test_an_emulator_that_does_not_start_says_why():
    command = [sys.executable, "-c", "exit('unsupported machine')"]
    with pytest.raises(McuGenError, match="unsupported machine"), serving(command):
        pass

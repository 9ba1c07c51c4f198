"""Finds and opens serial ports."""

import errno
import logging
import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from mcu_gen.errors import McuGenError

AUTO = "auto"
BAUD = 115200

_WRITE_TIMEOUT_S = 2
_BRIDGE_VENDORS = {0x0403, 0x067B, 0x10C4, 0x1A86}  # FTDI, Prolific, Silicon Labs, WCH
_ESP_USB_JTAG = (0x303A, 0x1001)

log = logging.getLogger(__name__)


class PortError(McuGenError):
    """The port cannot be opened, or has gone."""


@dataclass(frozen=True)
class PortSpec:
    """A port as `--port` takes it: DEVICE[,baud=N][,dtr=0|1][,rts=0|1]."""

    device: str
    baud: int | None = None
    dtr: int | None = None
    rts: int | None = None


def parse_port(port: str) -> PortSpec:
    """Read a `--port` value. The device "auto" becomes the one USB serial port."""
    device, *settings = (part.strip() for part in port.split(","))
    values = {}
    for setting in settings:
        if not re.fullmatch(r"baud=[1-9][0-9]{2,7}|(dtr|rts)=[01]", setting):
            raise McuGenError(f"{setting!r} is no port setting. Use baud=N, dtr=0|1 or rts=0|1.")
        name, value = setting.split("=")
        values[name] = int(value)
    return PortSpec(find_port() if device in (AUTO, "") else device, **values)


def find_port() -> str:
    """Return the USB serial port, if there is exactly one."""
    ports = sorted(port for port in list_ports.comports() if port.vid is not None)
    if not ports:
        raise PortError(
            "There is no USB serial port. Plug the board in with a data cable, or give --port P."
        )
    if len(ports) > 1:
        choices = ", ".join(f"{port.device} ({port.description})" for port in ports)
        raise PortError(f"There are several serial ports. Choose one with --port: {choices}.")
    log.info("Using %s", ports[0].device)
    return ports[0].device


def open_port(port: str, lines_reset: bool = False, baud: int = BAUD) -> serial.Serial:
    """Open `port` for this program alone, with reads that never wait and DTR and RTS as needed.

    A USB port's ids say what it needs. For any other, `lines_reset` keeps both lines released.
    """
    spec = parse_port(port)
    asserted = _wants_lines_asserted(spec.device, lines_reset)
    dtr, rts = (asserted if line is None else bool(line) for line in (spec.dtr, spec.rts))
    try:
        opened = serial.serial_for_url(
            spec.device,
            baudrate=spec.baud or baud,
            timeout=0,
            write_timeout=_WRITE_TIMEOUT_S,
            exclusive=True,
            do_not_open=True,
        )
        if sys.platform == "win32":
            opened.dtr, opened.rts = dtr, rts
        opened.open()
    # pyserial lets termios.error through, which is no OSError, if the port goes as it opens.
    except Exception as error:
        raise PortError(_explain(spec.device, error)) from error
    # POSIX asserts both on opening. RTS goes first, because RTS alone resets an ESP32.
    with suppress(OSError):  # a port without these lines
        opened.rts = rts
        opened.dtr = dtr
    return opened


def _wants_lines_asserted(device: str, lines_reset: bool) -> bool:
    """A USB stack, such as the Pico's, waits for DTR. Behind a bridge, the lines drive reset."""
    if "://" not in device:
        for port in list_ports.comports():
            if port.vid and _identity(port.device) == _identity(device):
                return port.vid not in _BRIDGE_VENDORS and not _is_esp_usb_jtag(port)
    return not lines_reset


def _is_esp_usb_jtag(port: ListPortInfo) -> bool:
    """Whether it is an ESP32's built-in USB serial port, whose lines also drive reset.

    Arduino's TinyUSB mode has the same ids, and sends nothing without DTR. Its serial number is
    letters and digits alone, where the built-in port's has colons.
    """
    return (port.vid, port.pid) == _ESP_USB_JTAG and not (port.serial_number or "").isalnum()


def _identity(device: str) -> str:
    if sys.platform == "win32":
        # realpath would open the port, which can reset the board behind it.
        return device.upper().removeprefix("\\\\.\\")
    return os.path.realpath(device)


def _explain(device: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    # On Windows pyserial gives only text, and "access denied" means that the port is in use.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"{device} is busy. Close the serial monitor or other program that has it open."
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"There is no port {device}. Plug the board in, or give --port alone to find it."
    if code in (errno.EACCES, errno.EPERM):
        return (
            f"You may not open {device}. Join its group (`sudo usermod -aG dialout $USER`; "
            "uucp on Arch) and log in again."
        )
    return f"{device} does not open as a serial port ({error}). Check --port."

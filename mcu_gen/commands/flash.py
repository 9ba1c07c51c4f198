"""`flash`: from a build folder to a board that answers with that build's id."""

import logging
import time
from pathlib import Path

from serial.tools import list_ports

from mcu_gen.devices.connect import require_speech
from mcu_gen.devices.flashers import Flasher, flasher_for
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, open_build
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.link import NoAnswer
from mcu_gen.host_tools.ports import AUTO, PortError, parse_port
from mcu_gen.storage import replacing, writing_to
from mcu_gen.targets import TARGETS, Target
from mcu_gen.verification.host import verify_on_host, warn_of_departures

ANSWER_TIMEOUT_S = 20.0  # an ST-Link goes on writing after the copy, and USB takes time to return

_RETRY_AFTER_S = 0.2

log = logging.getLogger(__name__)


def flash(
    build: Build | str | Path | None = None,
    port: str | None = None,
    drive: str | Path | None = None,
) -> str:
    """Verify `build` on the host, compile its firmware and write it to the board.

    Returns the board's serial port, once it has answered there with the build's id. `port` and
    `drive`, the folder of a Pico's or Nucleo's USB drive, are found if there is one candidate.
    """
    build = open_build(build)
    require_speech(build)
    if build.target.port is None:
        boards = ", ".join(name for name, target in TARGETS.items() if target.port)
        raise McuGenError(
            f"{build.manifest.target} is not a board. Add {build.path / 'firmware'} to your own "
            f"project as its README.md says, or build for one of: {boards}."
        )
    log.info("Verifying %s on the host", build.path)
    report = verify_on_host(build)
    if not report.passed:
        raise McuGenError(f"Nothing was flashed. {' '.join(report.failures)}")
    warn_of_departures(build, report)
    config, stamped = build.stamped_config()
    if config.read_bytes() != stamped:
        with writing_to(config), replacing(config) as partial:
            partial.write_bytes(stamped)

    flasher, port = flasher_for(build.target), port or AUTO
    if lacks := flasher.lacks(build):
        fixes = (f"{tool} is missing. Get it with {fix}." for tool, fix in lacks.items())
        raise McuGenError(" ".join(fixes))
    found = _find_port(port, build.target)
    device = parse_port(found).device if found else None
    flasher.write(build, device, None if drive is None else Path(drive))
    # A port that belongs to the board's own firmware may come back under another name.
    return _await_firmware(build, port if build.target.usb_ids else found or port, flasher)


def _find_port(port: str, target: Target) -> str | None:
    """Return `port` with a device in place of "auto", or None if the board shows none just now."""
    device, comma, settings = port.partition(",")
    if device.strip() not in (AUTO, "") or not target.usb_ids:
        return parse_port(port).device + comma + settings
    ports = sorted(p.device for p in list_ports.comports() if (p.vid, p.pid) in target.usb_ids)
    if len(ports) > 1:
        raise PortError(f"There are several boards. Choose one with --port: {', '.join(ports)}.")
    return ports[0] + comma + settings if ports else None


def _await_firmware(build: Build, port: str, flasher: Flasher) -> str:
    manifest = build.manifest
    log.info("Waiting for the board to answer")
    problem = "Its serial port did not appear."
    deadline = time.monotonic() + ANSWER_TIMEOUT_S
    while time.monotonic() < deadline:
        try:
            if found := _find_port(port, build.target):
                with Board.open(found, build.target.lines_reset, baud=manifest.baud) as board:
                    if board.info.build_id == build.firmware_id:
                        return parse_port(found).device
                    problem = f"It still runs build {board.info.build_id}."
        except NoAnswer:
            problem = "It is silent."
        except McuGenError as error:  # a port that is not back yet, or older firmware
            problem = str(error)
        time.sleep(_RETRY_AFTER_S)
    raise McuGenError(
        f"The board did not answer with build {build.firmware_id}. {problem} {flasher.if_silent}"
    )

"""How each family of boards gets its firmware compiled and written."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from mcu_gen.devices import vendor_tools
from mcu_gen.devices.vendor_tools import environment_lacking, locate, locate_idf
from mcu_gen.emit.firmware import FOLDER, IMAGE, firmware_images
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.host_tools.drives import DriveKind, copy_to_drive, find_drive
from mcu_gen.host_tools.ports import open_port
from mcu_gen.host_tools.uf2 import to_uf2
from mcu_gen.targets import Target
from mcu_gen.toolchains.programs import how_to_install

DRIVE_TIMEOUT_S = 10.0

_BOOTSEL_BAUD = 1200
_STM32_FLASH_ADDRESS = "0x08000000"
_NOT_COMPILED = "The firmware did not compile; the errors are above. The board is unchanged."
_ESP_NOT_WRITTEN = (
    "The firmware was not written; the error is above. Close any serial monitor. If the chip did "
    "not connect, hold BOOT, press and release RESET (EN), release BOOT, and flash again."
)
_HOLD_BOOTSEL = "Hold BOOTSEL while you plug the board in, and flash again."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Flasher:
    """`write` takes the build, the board's serial device if it has one now, and `--drive`."""

    write: Callable[[Build, str | None, Path | None], None]
    lacks: Callable[[Build | None], dict[str, str]]  # how to get each tool that is missing
    if_silent: str  # what to do when the new firmware does not answer


def flasher_for(target: Target) -> Flasher:
    """Return how a board's firmware is written."""
    return _FLASHERS[str(target.flasher)]


def _esp_lacks(build: Build | None) -> dict[str, str]:
    if locate_idf():
        return {}
    if pio := locate("pio"):
        # PlatformIO's esptool imports it, but PlatformIO does not install it.
        venv = environment_lacking("intelhex", pio)
        return {"intelhex": f'`pip --python "{venv}" install intelhex`'} if venv else {}
    if build and _was_compiled_elsewhere(build):
        return {} if locate("esptool") else {"esptool": '`pip install "esptool>=5"`'}
    return {
        "ESP-IDF": "`pip install platformio intelhex`, or run the export script of ESP-IDF v5.3 "
        "or later"
    }


def _write_esp(build: Build, device: str | None, drive: Path | None) -> None:
    project, chip, port = build.path / FOLDER, str(build.target.chip), str(device)
    _refuse_drive(build, drive)
    if idf := locate_idf():
        vendor_tools.run([*idf, f"-DIDF_TARGET={chip}", "build"], project, _NOT_COMPILED)
        vendor_tools.run([*idf, "--port", port, "flash"], project, _ESP_NOT_WRITTEN)
    elif pio := locate("pio"):
        vendor_tools.run([pio, "run"], project, _NOT_COMPILED)
        upload = [pio, "run", "--target", "upload", "--upload-port", port]
        vendor_tools.run(upload, project, _ESP_NOT_WRITTEN)
    else:
        esptool = [str(locate("esptool")), "--chip", chip, "--port", port]
        vendor_tools.run(
            [*esptool, "write-flash", "@flash_args"], project / "build", _ESP_NOT_WRITTEN
        )


def _was_compiled_elsewhere(build: Build) -> bool:
    """Whether idf.py has left an image of this very firmware, for example in a container."""
    image = build.path / FOLDER / "build" / "firmware.bin"
    return image.is_file() and build.firmware_id.encode() in image.read_bytes()


def _write_by_st_link(build: Build, device: str | None, drive: Path | None) -> None:
    kind = _drive_kind(build)
    mounted, pyocd = find_drive(kind, drive), locate("pyocd")
    if drive and not mounted:
        raise McuGenError(f"{drive} is not the drive of a {build.target.name}. Check --drive.")
    if not (mounted or pyocd):
        raise McuGenError(
            f"There is no {kind.name} drive. Plug the board in and mount it, give "
            "--drive FOLDER, or get pyOCD with `pip install pyocd`."
        )
    with TemporaryDirectory() as folder:
        image = _link_anew(build, Path(folder))
        if mounted:
            log.info("Copying the firmware to %s", mounted)
            copy_to_drive(image, mounted)
            return
        probe = ["--uid", "stlink:", "--no-wait", "--connect", "under-reset"]
        vendor_tools.run(
            [str(pyocd), "load", "--target", str(build.target.chip), *probe, image.name],
            image.parent,
            "pyOCD did not write the firmware; its error is above. Check the USB cable, and that "
            "both CN2 jumpers are on.",
        )


def _stm32_bootloader_lacks(build: Build | None) -> dict[str, str]:
    return {} if locate("stm32loader") else {"stm32loader": "`pip install stm32loader`"}


def _write_by_stm32_bootloader(build: Build, device: str | None, drive: Path | None) -> None:
    _refuse_drive(build, drive)
    steps = ["--erase", "--write", "--verify", "--go-address", _STM32_FLASH_ADDRESS]
    with TemporaryDirectory() as folder:
        image = _link_anew(build, Path(folder))
        vendor_tools.run(
            [str(locate("stm32loader")), "--port", str(device), *steps, image.name],
            image.parent,
            "The firmware was not written; the error is above. Hold BOOT0, press and release NRST, "
            "release BOOT0, and flash again. The adapter's RX goes to PA9, and its TX to PA10.",
        )


def _link_anew(build: Build, folder: Path) -> Path:
    """The stored image may be older than the C that was verified."""
    image = folder / "firmware.bin"
    image.write_bytes(firmware_images(build.path, build.manifest)[IMAGE])
    return image


def _pico_lacks(build: Build | None) -> dict[str, str]:
    lacks = {tool: f"`pip install {tool}`" for tool in ("cmake", "ninja") if not locate(tool)}
    if not (locate("arm-none-eabi-gcc") or os.environ.get("PICO_TOOLCHAIN_PATH")):
        lacks["arm-none-eabi-gcc"] = how_to_install("arm-none-eabi-gcc")
    sdk = os.environ.get("PICO_SDK_PATH")
    if not (sdk and Path(sdk, "lib/tinyusb/src/tusb.h").is_file()):
        lacks["Pico SDK"] = (
            "`git clone --depth 1 --recurse-submodules --shallow-submodules "
            "https://github.com/raspberrypi/pico-sdk`, and set PICO_SDK_PATH to that folder"
        )
    return lacks


def _write_pico(build: Build, device: str | None, drive: Path | None) -> None:
    image = _compile_pico(build)
    kind = _drive_kind(build)
    mounted = find_drive(kind, drive)
    if device and not mounted:
        mounted = _restart_as_drive(device, kind, drive)
    if not mounted:
        raise McuGenError(
            f"There is no {kind.name} drive{f' at {drive}' if drive else ''}. {_HOLD_BOOTSEL} "
            f"If it does not mount by itself, mount it and give --drive FOLDER, or copy {image}."
        )
    log.info("Copying the firmware to %s", mounted)
    copy_to_drive(image, mounted)


def _compile_pico(build: Build) -> Path:
    """Return the UF2 file. The SDK's own tool for it would need git and a host C++ compiler."""
    project, cmake = build.path / FOLDER, str(locate("cmake"))
    # Later runs keep the generator and the SDK that the folder was set up with.
    if not any((project / "build" / name).is_file() for name in ("build.ninja", "Makefile")):
        sdk = Path(os.environ["PICO_SDK_PATH"]).absolute().as_posix()
        paths = [f"-DCMAKE_MAKE_PROGRAM={locate('ninja')}", f"-DPICO_SDK_PATH={sdk}"]
        vendor_tools.run(
            [cmake, "-B", "build", "-G", "Ninja", *paths, "-DPICO_NO_PICOTOOL=1"],
            project,
            _NOT_COMPILED,
        )
    vendor_tools.run([cmake, "--build", "build"], project, _NOT_COMPILED)
    assert build.target.uf2
    image = project / "build" / "firmware.uf2"
    image.write_bytes(to_uf2(image.with_suffix(".bin").read_bytes(), build.target.uf2))
    return image


def _restart_as_drive(device: str, kind: DriveKind, drive: Path | None) -> Path | None:
    """Firmware made with the Pico SDK enters BOOTSEL mode when its port is set to 1200 baud."""
    with suppress(McuGenError, OSError):  # the port goes while it is being opened
        open_port(device, baud=_BOOTSEL_BAUD).close()
    deadline = time.monotonic() + DRIVE_TIMEOUT_S
    while not (mounted := find_drive(kind, drive)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return mounted


def _drive_kind(build: Build) -> DriveKind:
    assert build.target.drive
    return build.target.drive


def _refuse_drive(build: Build, drive: Path | None) -> None:
    if drive:
        raise McuGenError(
            f"{build.target.name} is flashed over its serial port. Leave out --drive."
        )


_FLASHERS = {
    "esptool": Flasher(
        _write_esp, _esp_lacks, "Press RESET (EN) without BOOT: it may still be in download mode."
    ),
    "st_link": Flasher(
        _write_by_st_link,
        lambda build: {},  # the ST-Link's drive needs no tool
        "Press the black RESET button (B2). If its drive holds a FAIL.TXT, plug it in anew and "
        "flash again.",
    ),
    "stm32_bootloader": Flasher(
        _write_by_stm32_bootloader, _stm32_bootloader_lacks, "Press NRST without BOOT0."
    ),
    "uf2": Flasher(_write_pico, _pico_lacks, _HOLD_BOOTSEL),
}

"""Builds turned into a board's, and an STM32F4's own image on QEMU."""

from dataclasses import replace

from mcu_gen.devices.emulator import serving
from mcu_gen.emit.audio import audio_files
from mcu_gen.emit.firmware import firmware_files
from mcu_gen.emit.writer import write_build
from mcu_gen.targets import TARGETS
from mcu_gen.targets.settings import resolve_settings


def for_board(build, target, folder, **settings):
    """A copy of `build` with another board's firmware, which is far quicker than building anew."""
    resolved = resolve_settings(TARGETS[target], settings, build.manifest.sample_rate)
    manifest = replace(build.manifest, target=target, settings=resolved)
    kept = (name for name in manifest.files if name.startswith(("src/", "voice/")))
    files = {name: (build.path / name).read_bytes() for name in kept}
    return write_build(folder, manifest, files | audio_files(manifest) | firmware_files(manifest))


def running(image, target, *options):
    """Boot a flash image on an STM32F405, which has the same USARTs but no RCC, I2S or DMA.

    Gives the pyserial URL of the board's serial port.
    """
    machine = ["qemu-system-arm", "-M", "netduinoplus2", "-display", "none", "-monitor", "none"]
    link = "socket,id=link,host=127.0.0.1,port=0,server=on,wait=on,nodelay=on"
    unused = ["-serial", "null"] * (int(TARGETS[target].defines["USART"]) - 1)
    usarts = ["-chardev", link, *unused, "-serial", "chardev:link"]
    return serving([*machine, *usarts, "-kernel", str(image), *options])

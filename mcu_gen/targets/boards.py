"""Everything that `--target` can name. A board on a port that exists is one more row here."""

from dataclasses import replace

from mcu_gen.host_tools.drives import DriveKind
from mcu_gen.host_tools.uf2 import Uf2Family
from mcu_gen.targets import cores, pins
from mcu_gen.targets.target import ChipMemory, Target

KIB = 1024


def _line_rate(bus_mhz: int, wires: int, line_bytes: int, command_clocks: int) -> float:
    """Return the MB/s of a flash bus that fills one cache line with each command."""
    return round(bus_mhz * line_bytes / (command_clocks + 8 * line_bytes / wires), 1)


_ESP32 = Target(
    "esp32",
    cores.LX6,
    clock_mhz=240,
    ram_bytes=96 * KIB,
    flash_bytes=3584 * KIB,  # of a 4 MiB module
    flash_mb_per_s=_line_rate(80, 2, 32, 24),  # the project sets dual I/O at 80 MHz
    flash_cache_bytes=32 * KIB,
    port="esp_idf",
    chip="esp32",
    sdk_board="esp32dev",
    wiring=pins.ESP32,
    chip_macro="CONFIG_IDF_TARGET_ESP32",
    flasher="esptool",
    lines_reset=True,
)
_ESP32S3 = replace(
    _ESP32,
    name="esp32s3",
    core=cores.LX7,
    ram_bytes=224 * KIB,
    flash_mb_per_s=_line_rate(80, 2, 64, 24),
    flash_cache_bytes=(32 + 64) * KIB,
    chip="esp32s3",
    sdk_board="esp32-s3-devkitc-1",
    defines={
        "CONFIG_ESP32S3_INSTRUCTION_CACHE_32KB": "y",
        "CONFIG_ESP32S3_DATA_CACHE_64KB": "y",
        "CONFIG_ESP32S3_DATA_CACHE_LINE_64B": "y",
    },
    wiring=pins.ESP32S3,
    chip_macro="CONFIG_IDF_TARGET_ESP32S3",
)
_ESP32C3 = replace(
    _ESP32,
    name="esp32c3",
    core=cores.RV32IMC,
    clock_mhz=160,
    ram_bytes=200 * KIB,
    flash_cache_bytes=16 * KIB,
    engine_in_ram=True,
    chip="esp32c3",
    sdk_board="esp32-c3-devkitm-1",
    wiring=pins.ESP32C3,
    chip_macro="CONFIG_IDF_TARGET_ESP32C3",
)
_ESP32C6 = replace(
    _ESP32C3,
    name="esp32c6",
    flash_cache_bytes=32 * KIB,
    chip="esp32c6",
    sdk_board="esp32-c6-devkitc-1",
    wiring=pins.ESP32C6,
    chip_macro="CONFIG_IDF_TARGET_ESP32C6",
)

_NUCLEO_F411RE = Target(
    "nucleo-f411re",
    cores.M4,
    clock_mhz=96,  # not the chip's 100: this divides exactly into 24 kHz
    ram_bytes=96 * KIB,
    flash_bytes=480 * KIB,
    port="stm32f4",
    chip="stm32f412xe",  # pyOCD needs a download for the F411. This part has the same flash.
    # HSE is the external clock. Here the ST-Link drives it, so the crystal circuit is bypassed.
    defines={"HSE_MHZ": "8", "HSE_BYPASS": "1", "USART": "2"},
    memory=ChipMemory(512 * KIB, 128 * KIB),
    wiring=pins.NUCLEO_F411RE,
    flasher="st_link",
    drive=DriveKind("NOD_F411RE", "MBED.HTM", rb"\?(code|auth)=0740"),
    usb_ids=frozenset({(0x0483, 0x374B), (0x0483, 0x3752)}),
)
_BLACKPILL_F401CC = Target(
    "blackpill-f401cc",
    cores.M4,
    clock_mhz=84,
    ram_bytes=32 * KIB,
    flash_bytes=242 * KIB,
    port="stm32f4",
    chip="stm32f401cc",
    defines={"HSE_MHZ": "25", "HSE_BYPASS": "0", "USART": "1"},  # the ROM bootloader's USART
    memory=ChipMemory(256 * KIB, 64 * KIB),
    wiring=pins.BLACKPILL_F401CC,
    flasher="stm32_bootloader",
)

_PICO = Target(
    "pico",
    cores.M0PLUS,
    clock_mhz=200,
    ram_bytes=192 * KIB,
    flash_bytes=1900 * KIB,
    flash_mb_per_s=_line_rate(100, 4, 8, 12),  # quad I/O at half the core's clock
    flash_cache_bytes=16 * KIB,
    engine_in_ram=True,
    port="pico_sdk",
    chip="rp2040",
    sdk_board="pico",
    defines={
        "PICO_USE_FASTEST_SUPPORTED_CLOCK": "1",
        "PICO_INT64_OPS_IN_RAM": "1",  # these two hold routines that the engine calls
        "PICO_MEM_IN_RAM": "1",
    },
    wiring=pins.PICO,
    chip_macro="ARDUINO_ARCH_RP2040",  # which Arduino also defines for the RP2350
    flasher="uf2",
    uf2=Uf2Family(0xE48BFF56, 0x10000000),
    drive=DriveKind("RPI-RP2", "INFO_UF2.TXT", rb"Board-ID: RPI-RP2"),
    usb_ids=frozenset({(0x2E8A, 0x000A)}),
)
_PICO_W = replace(_PICO, name="pico-w", sdk_board="pico_w")
_PICO2 = replace(
    _PICO,
    name="pico2",
    core=cores.M33,
    clock_mhz=150,
    ram_bytes=448 * KIB,
    flash_bytes=3900 * KIB,
    flash_mb_per_s=_line_rate(75, 4, 8, 12),
    chip="rp2350",
    sdk_board="pico2",
    defines={"PICO_EMBED_XIP_SETUP": "1"},  # the board's flash timing, faster than the boot ROM's
    uf2=Uf2Family(0xE48BFF59, 0x10000000, dummy_address=0x10FFFF00),
    drive=DriveKind("RP2350", "INFO_UF2.TXT", rb"Board-ID: RP2350"),
    usb_ids=frozenset({(0x2E8A, 0x0009)}),
)

TARGETS = {
    target.name: target
    for target in (
        Target("host", cores.HOST),
        _ESP32,
        _ESP32S3,
        _ESP32C3,
        _ESP32C6,
        Target("cortex-m0plus", cores.M0PLUS),
        Target("cortex-m3", cores.M3),
        Target("cortex-m4", cores.M4),
        Target("cortex-m7", cores.M7),
        Target("cortex-m33", cores.M33),
        Target("cortex-m55", cores.M55),
        _NUCLEO_F411RE,
        _BLACKPILL_F401CC,
        _PICO,
        _PICO_W,
        _PICO2,
    )
}


def boards_by_macro() -> dict[str, Target]:
    """Return whose pins a library uses, by a macro of the chip that it is compiled for.

    Test the macros in order: the last one stands for every ESP32 that has no row.
    """
    boards: dict[str, Target] = {}
    for target in TARGETS.values():
        if target.chip_macro:
            boards.setdefault(target.chip_macro, target)
    return boards | {"ESP_PLATFORM": _ESP32S3}

"""Everything that mcu-gen knows about one core, chip or board."""

from dataclasses import dataclass, field

from mcu_gen.host_tools.drives import DriveKind
from mcu_gen.host_tools.uf2 import Uf2Family
from mcu_gen.targets.cores import Core
from mcu_gen.targets.pins import Wiring


@dataclass(frozen=True)
class ChipMemory:
    """All of a chip's flash and RAM."""

    flash_bytes: int
    ram_bytes: int


@dataclass(frozen=True)
class Target:
    """A core and, for a chip or board, what surrounds it. A limit that is None does not apply.

    No code asks for a target's name: whatever differs between boards is a field here.
    """

    name: str
    core: Core

    # Speed and memory.
    clock_mhz: int | None = None
    ram_bytes: int | None = None  # left for the arena and stack, beside the firmware
    flash_bytes: int | None = None  # left for the voice's code and weights, likewise
    flash_mb_per_s: float | None = None  # where weights come over a serial flash bus
    flash_cache_bytes: int | None = None  # in front of that bus, for code and data together
    engine_in_ram: bool = False  # whether the project keeps the engine's code and tables out of it

    # The firmware project.
    port: str | None = None  # folder under firmware/boards/
    chip: str | None = None  # as the vendor's tools spell it
    sdk_board: str | None = None  # the board's name in PlatformIO or the Pico SDK
    defines: dict[str, str] = field(default_factory=dict)  # C macros, or ESP-IDF's sdkconfig
    memory: ChipMemory | None = None  # for a port that has its own linker script
    wiring: Wiring | None = None
    chip_macro: str | None = None  # defined when a user's project is compiled for this chip

    # Reaching the board.
    flasher: str | None = None  # a key of the table in devices/flashers.py
    uf2: Uf2Family | None = None
    drive: DriveKind | None = None  # the USB drive that takes its firmware
    usb_ids: frozenset[tuple[int, int]] = frozenset()  # of its serial port; if empty, it has any
    lines_reset: bool = False  # whether DTR and RTS are wired to its reset and boot pins

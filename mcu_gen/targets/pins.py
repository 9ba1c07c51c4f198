"""Each board's audio outputs, and which pins can carry them."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Signal:
    """One wire of an audio output."""

    default: str | None  # None if the wire is left out unless it is given a pin
    only: tuple[str, ...] = ()  # the pins that can carry it; empty if any free pin can
    follows: str | None = None  # a signal whose pin must be the one below this one's


@dataclass(frozen=True)
class AudioOutput:
    """A way to make sound: its wires by setting name."""

    signals: dict[str, Signal]


@dataclass(frozen=True)
class Wiring:
    """The outputs of a board, the default first, and its pins under the vendor's names."""

    outputs: dict[str, AudioOutput]
    label: str = ""  # what stands before a pin's number
    numbers: tuple[int, ...] = ()
    taken: dict[int, str] = field(default_factory=dict)  # why a pin is not free

    @property
    def free(self) -> list[str]:
        """The pins that any signal may use, unless it names its own."""
        return [f"{self.label}{number}" for number in self.numbers if number not in self.taken]


def _esp_i2s(bclk: str, ws: str, data: str, mclk_only: tuple[str, ...] = ()) -> AudioOutput:
    wires = {"bclk": Signal(bclk), "ws": Signal(ws), "data": Signal(data)}
    return AudioOutput(wires | {"mclk": Signal(None, mclk_only)})


def _because(reason: str, numbers: Iterable[int]) -> dict[int, str]:
    return dict.fromkeys(numbers, reason)


_FLASH = "is wired to the flash chip"
_SERIAL = "carries the serial console"
_USB = "carries USB"

ESP32 = Wiring(
    {
        # GPIO1 and GPIO3 could carry the master clock too, but they are the serial console.
        "i2s": _esp_i2s("GPIO26", "GPIO25", "GPIO22", mclk_only=("GPIO0",)),
        "dac": AudioOutput({"pin": Signal("GPIO25", ("GPIO25", "GPIO26"))}),
    },
    "GPIO",
    (*range(20), 21, 22, 23, 25, 26, 27, *range(32, 40)),
    _because(_FLASH, range(6, 12))
    | _because(_SERIAL, (1, 3))
    | _because("is an input only", range(34, 40)),
)
ESP32S3 = Wiring(
    {"i2s": _esp_i2s("GPIO5", "GPIO6", "GPIO7")},
    "GPIO",
    (*range(22), *range(26, 49)),
    _because(_FLASH, range(26, 33)) | _because(_SERIAL, (43, 44)) | _because(_USB, (19, 20)),
)
ESP32C3 = Wiring(
    {"i2s": _esp_i2s("GPIO5", "GPIO6", "GPIO7")},
    "GPIO",
    tuple(range(22)),
    _because(_FLASH, range(11, 18)) | _because(_SERIAL, (20, 21)) | _because(_USB, (18, 19)),
)
ESP32C6 = Wiring(
    {"i2s": _esp_i2s("GPIO5", "GPIO6", "GPIO7")},
    "GPIO",
    tuple(range(31)),
    _because(_FLASH, range(24, 31)) | _because(_SERIAL, (16, 17)) | _because(_USB, (12, 13)),
)
_STM32_I2S = {
    "bclk": Signal("PB13", ("PB10", "PB13")),
    "ws": Signal("PB12", ("PB9", "PB12")),
    "data": Signal("PB15", ("PB15",)),
}
_STM32_PWM = AudioOutput({"pin": Signal("PA8", ("PA8",))})
# Only the Nucleo's larger package has these pins of port C.
_NUCLEO_I2S = _STM32_I2S | {"data": Signal("PB15", ("PB15", "PC3")), "mclk": Signal(None, ("PC6",))}
NUCLEO_F411RE = Wiring({"i2s": AudioOutput(_NUCLEO_I2S), "pwm": _STM32_PWM})
BLACKPILL_F401CC = Wiring({"i2s": AudioOutput(_STM32_I2S), "pwm": _STM32_PWM})
PICO = Wiring(
    {
        "i2s": AudioOutput(
            {"bclk": Signal("GP10"), "ws": Signal("GP11", follows="bclk"), "data": Signal("GP9")}
        ),
        "pwm": AudioOutput({"pin": Signal("GP18")}),
    },
    "GP",
    tuple(range(30)),
    _because(_SERIAL, (0, 1)) | _because("is used inside the board", (23, 24, 25, 29)),
)

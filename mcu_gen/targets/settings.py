"""Checks `--set KEY=VALUE` against a board, and fills in the defaults."""

import re
from collections.abc import Mapping, Sequence

from mcu_gen.errors import McuGenError
from mcu_gen.host_tools.ports import BAUD
from mcu_gen.targets.boards import TARGETS
from mcu_gen.targets.pins import AudioOutput, Signal, Wiring
from mcu_gen.targets.target import Target

DEFAULT_BAUD = str(BAUD)
BAUDS = ("9600", "19200", "38400", "57600", DEFAULT_BAUD, "230400", "460800", "921600")

_RATES = range(8000, 48001)  # that the audio outputs play
_NUMBERED_PIN = re.compile(r"(?:GPIO|GP|IO)?[ _]?([0-9]{1,4})")


def resolve_settings(
    target: Target, settings: Mapping[str, object] | None, sample_rate: int
) -> dict[str, str]:
    """Return every setting of `target`, spelled one way. What the board lacks is refused."""
    given = {key.strip().lower(): str(value).strip() for key, value in (settings or {}).items()}
    wiring = target.wiring
    if wiring is None:
        if given:
            boards = ", ".join(name for name, board in TARGETS.items() if board.wiring)
            raise McuGenError(f"{target.name} has no settings. These targets do: {boards}.")
        return {}

    audio = given.pop("audio", next(iter(wiring.outputs))).lower()
    baud = given.pop("baud", DEFAULT_BAUD)
    _require_choice(target, "audio", audio, list(wiring.outputs))
    _require_choice(target, "baud", baud, BAUDS)
    output = wiring.outputs[audio]
    if sample_rate not in _RATES:
        raise McuGenError(
            f"audio={audio} on {target.name} plays {_RATES[0]} to {_RATES[-1]} Hz, "
            f"and the voice is at {sample_rate} Hz. Give --rate."
        )
    for key in given:
        if key not in output.signals:
            raise McuGenError(
                f"{target.name} with audio={audio} has no setting {key!r}. "
                f"It has: audio, {', '.join(output.signals)}, baud."
            )
    pins: dict[str, str] = {}
    for key, signal in output.signals.items():
        default = signal.default
        if signal.follows:
            default = f"{wiring.label}{pin_number(pins[signal.follows]) + 1}"
        if (value := given.get(key, default)) is not None:
            pins[key] = _checked_pin(target.name, wiring, key, signal, value)
    _check_together(output, pins)
    return {"audio": audio, **pins, "baud": baud}


def describe_settings(target: Target) -> dict[str, dict[str, dict[str, object]]]:
    """Return, for each audio output, the default and the choices of its other settings."""
    if target.wiring is None:
        return {}
    free = target.wiring.free
    return {
        audio: {
            key: {"default": signal.default, "choices": list(signal.only or free)}
            for key, signal in {**output.signals, "baud": Signal(DEFAULT_BAUD, BAUDS)}.items()
        }
        for audio, output in target.wiring.outputs.items()
    }


def pin_number(pin: str) -> int:
    """Return the number that the port's C gives a resolved pin. STM32 ports count 16 each."""
    if numbered := _NUMBERED_PIN.fullmatch(pin):
        return int(numbered[1])
    return 16 * (ord(pin[1]) - ord("A")) + int(pin[2:])


def _require_choice(target: Target, key: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise McuGenError(
            f"{target.name} has no {key}={value}. Choose one of: {', '.join(choices)}."
        )


def _checked_pin(board: str, wiring: Wiring, key: str, signal: Signal, value: str) -> str:
    pin, reason = value.upper(), "cannot carry it" if signal.only else "does not exist"
    if numbered := _NUMBERED_PIN.fullmatch(pin):
        pin = f"{wiring.label}{int(numbered[1])}"
        reason = wiring.taken.get(int(numbered[1]), reason)
    choices = signal.only or wiring.free
    if pin not in choices:
        raise McuGenError(
            f"{key}={value}: on {board}, that pin {reason}. Choose one of: {', '.join(choices)}."
        )
    return pin


def _check_together(output: AudioOutput, pins: dict[str, str]) -> None:
    users: dict[str, str] = {}
    for key, pin in pins.items():
        if users.setdefault(pin, key) != key:
            raise McuGenError(f"{users[pin]} and {key} are both on {pin}. Move one of them.")
        leader = output.signals[key].follows
        if leader and pin_number(pin) != pin_number(pins[leader]) + 1:
            raise McuGenError(
                f"{key} must be the pin after {leader}, but they are {pin} and {pins[leader]}. "
                f"Leave {key} unset."
            )

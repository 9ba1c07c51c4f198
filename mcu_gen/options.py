"""How an utterance is spoken: the Python side of `tts_options_t`."""

from dataclasses import dataclass
from numbers import Integral

from mcu_gen.errors import McuGenError

MIN_SPEED = 50
MAX_SPEED = 200
MAX_VOLUME = 400
DEFAULT_SEED = 1
DEFAULT_GAP_MS = 200  # between sentences


@dataclass(frozen=True)
class Options:
    """Speed and volume in percent of the voice's own, and the seed of its noise."""

    speed: int = 100
    volume: int = 100
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        for name, kind, low, high in (
            ("speed", "percentage", MIN_SPEED, MAX_SPEED),
            ("volume", "percentage", 0, MAX_VOLUME),
            ("seed", "number", 0, 2**32 - 1),
        ):
            value = getattr(self, name)
            if not isinstance(value, Integral) or not low <= int(value) <= high:
                raise McuGenError(f"{name} is {value!r}; give a whole {kind} from {low} to {high}.")


def pause_samples(milliseconds: int, sample_rate: int) -> int:
    """Return the length of a pause, rounded as the C rounds it."""
    return (milliseconds * sample_rate + 500) // 1000

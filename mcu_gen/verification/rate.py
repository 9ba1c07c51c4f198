"""Compares samples at a build's rate with the float reference, which is at the voice's own."""

import math

import numpy as np

from mcu_gen.graph.ops import HOP, Floats

# Of the lower of the two rates. Above this, a filter may roll off.
PASSBAND = 0.4
_ROUNDING_POWER = 1 / 12 / 32768**2


def frame_samples(voice_rate: int, rate: int) -> int:
    """Return the length of a frame at `rate`, rounded up."""
    return math.ceil(HOP * rate / voice_rate)


def passband(samples: Floats, voice_rate: int, rate: int) -> Floats:
    """Return the frequencies that a change of rate must keep, padded to whole frames."""
    if rate == voice_rate:
        return samples
    spectrum, hertz = _spectrum(samples, rate)
    spectrum[hertz > PASSBAND * min(voice_rate, rate)] = 0
    hop = frame_samples(voice_rate, rate)
    return np.fft.irfft(spectrum)[: math.ceil(len(samples) / hop) * hop]


def image_db(samples: Floats, voice_rate: int, rate: int) -> float:
    """Return the power above the voice's own band, in dB of the whole. Rounding does not count."""
    if rate <= voice_rate or not samples.any():
        return -math.inf
    # A taper keeps the sudden start and end from spreading over the spectrum.
    taper = np.sin(np.linspace(0, np.pi, len(samples)))
    spectrum, hertz = _spectrum(samples * taper, rate)
    powers = np.abs(spectrum) ** 2
    images = powers[hertz > voice_rate / 2] - _ROUNDING_POWER * float(taper @ taper)
    return 10 * math.log10(max(images.sum() / powers.sum(), 1e-15))


def _spectrum(samples: Floats, rate: int) -> tuple[np.typing.NDArray[np.complex128], Floats]:
    size = 1 << (len(samples) + rate // 4).bit_length()  # so that the end does not wrap round
    return np.fft.rfft(samples, size), np.linspace(0, rate / 2, size // 2 + 1)

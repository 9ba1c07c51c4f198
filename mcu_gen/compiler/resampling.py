"""Designs the filters of `tts_resampler.h`: Kaiser-windowed sincs, in integers."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mcu_gen.errors import McuGenError

RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)

_BITS = 14  # TTS_FILTER_BITS
_ONE = 1 << _BITS
_STOPBAND_DB = 65  # 60 dB remain once the coefficients are rounded
_PASSBAND = 0.45  # of the lower rate
_PASSBAND_BEFORE_ALIASES = 0.4  # where the input has sound that the output's rate cannot carry
_LEAST_TAPS = 8  # Kaiser's formula is too hopeful about shorter filters
_MOST_PHASES = 1280  # from 11025 to 32000 Hz


@dataclass(frozen=True, eq=False)
class Filter:
    """A polyphase filter: a row of taps for each place that an output can take between inputs."""

    source_rate: int
    rate: int
    coefficients: NDArray[np.int16]

    @classmethod
    def identity(cls, rate: int) -> Self:
        """Return the filter that changes nothing."""
        return cls(rate, rate, np.array([[_ONE, 0]], np.int16))

    @property
    def up(self) -> int:
        """The number of outputs for each `down` inputs."""
        return len(self.coefficients)

    @property
    def down(self) -> int:
        """The number of inputs for each `up` outputs."""
        return self.source_rate * self.up // self.rate

    @property
    def taps(self) -> int:
        """The number of inputs that one output reads."""
        return int(self.coefficients.shape[1])

    @property
    def flash_bytes(self) -> int:
        """The size of the table."""
        return self.coefficients.nbytes

    @property
    def keeps_input(self) -> bool:
        """Whether an output that falls on an input sample is just that sample."""
        return int(np.count_nonzero(self.coefficients[0])) == 1

    def output_length(self, samples: int) -> int:
        """Return how many outputs a stream of this many samples gives."""
        return -(-samples * self.up // self.down)

    def apply(self, samples: NDArray[np.int16]) -> NDArray[np.int16]:
        """Return exactly what the C gives for a whole stream."""
        padded = np.pad(samples.astype(np.int32), (self.taps // 2 - 1, self.taps // 2 + 1))
        windows = sliding_window_view(padded, self.taps)
        sums = np.empty(self.output_length(len(samples)), np.int32)
        for first in range(self.up):  # outputs that are `up` apart use the same row
            start, phase = divmod(first * self.down, self.up)
            outputs = sums[first :: self.up]
            outputs[:] = windows[start :: self.down][: len(outputs)] @ self.coefficients[phase]
        return np.asarray(np.clip((sums + _ONE // 2) >> _BITS, -(2**15), 2**15 - 1), np.int16)


def design(source_rate: int, rate: int, bandwidth: float | None = None) -> Filter:
    """Return the filter that keeps images and aliases 60 dB down.

    `bandwidth` is the highest frequency in the input, in Hz. The lower, the shorter the filter.
    """
    up = rate // math.gcd(source_rate, rate)
    if up > _MOST_PHASES:
        raise McuGenError(
            f"The voice's {source_rate} Hz cannot be changed to {rate} Hz: the two are not in a "
            "simple ratio. Choose another rate."
        )
    bandwidth = min(bandwidth or source_rate, source_rate / 2)
    if bandwidth > rate / 2:
        passband, stopband = _PASSBAND_BEFORE_ALIASES * rate, rate / 2
    else:
        passband = min(_PASSBAND * min(source_rate, rate), bandwidth)
        stopband = source_rate - bandwidth  # the lowest image
    # Kaiser's formulas for the length and the shape of the window.
    half = math.ceil((_STOPBAND_DB - 7.95) / 14.36 * source_rate / (stopband - passband) / 2)
    half = max(half, _LEAST_TAPS // 2)
    beta = 0.1102 * (_STOPBAND_DB - 8.7)
    times = np.arange(1 - half, half + 1) - np.arange(up)[:, None] / up
    window = np.i0(beta * np.sqrt(1 - (times / half) ** 2))
    rows = np.sinc((passband + stopband) / source_rate * times) * window
    return Filter(source_rate, rate, _rounded(rows))


def exact_resample(
    samples: NDArray[np.floating], source_rate: int, rate: int
) -> NDArray[np.float64]:
    """Return `samples` through an ideal filter, with the length and timing of `Filter.apply`."""
    common = math.gcd(source_rate, rate)
    up, down = rate // common, source_rate // common
    # Silence follows, so that the end does not wrap round to the start.
    blocks = 1 << ((len(samples) + source_rate // 4) // down).bit_length()
    spectrum = np.fft.rfft(np.asarray(samples, np.float64), blocks * down, norm="forward")
    return np.fft.irfft(spectrum, blocks * up, norm="forward")[: -(-len(samples) * up // down)]


def _rounded(rows: NDArray[np.float64]) -> NDArray[np.int16]:
    """Each row sums to exactly 1.0, so that a constant input gives no tone."""
    scaled = rows * (_ONE / rows.sum(axis=1, keepdims=True))
    rounded = np.floor(scaled)
    missing = _ONE - rounded.sum(axis=1, keepdims=True)
    # The largest remainders round up. Cutting off their last bits makes ties the same everywhere.
    order = np.argsort(np.round(rounded - scaled, 6), axis=1, kind="stable")
    rounded += np.argsort(order, axis=1) < missing
    if np.abs(rounded).sum(axis=1).max() * 2**15 + _ONE >= 2**31:
        raise McuGenError("The resampler's sums could overflow at this rate. Choose another.")
    return np.asarray(rounded, np.int16)

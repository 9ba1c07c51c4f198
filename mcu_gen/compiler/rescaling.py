"""The constants that bring a layer's 32-bit sums back to int16:

output = ((sum * multiplier >> 16) + bias + residual * gain) >> shift
"""

import math
from dataclasses import dataclass

import numpy as np

from mcu_gen.compiler.formats import FULL_SCALE, TURN, Format
from mcu_gen.compiler.rounding import LARGEST_INPUT, LARGEST_SUM
from mcu_gen.graph.ops import Floats
from mcu_gen.graph.reference import Ints

_LARGEST_SHIFT = 24
# The output's scale is raised until the gain is a whole number. From 4 up, that costs under 2 dB.
SMALLEST_GAIN = 4


@dataclass(frozen=True)
class Sums:
    """A layer's int32 sums. Each row's result is `sum * unit + bias`."""

    units: Floats
    bias: Floats
    largest: Ints | int  # whatever the input


@dataclass(frozen=True)
class Rescaling:
    """The constants, and the format of the output that they give."""

    format: Format
    shift: int
    gain: int
    exact_multipliers: Floats
    biases: Ints

    @property
    def multipliers(self) -> Ints:
        """The int16 multiplier of each row."""
        return np.rint(self.exact_multipliers).astype(np.int64)

    @property
    def multiplier_errors(self) -> Floats:
        """The relative error of each."""
        exact = self.exact_multipliers
        return np.abs(self.multipliers - exact) / np.maximum(np.abs(exact), 1e-30)


def rescale(sums: Sums, wanted: Format, residual_scale: float = 0.0) -> Rescaling | None:
    """Return the constants for the largest shift at which nothing can overflow.

    The output has the scale `wanted`, or a slightly coarser one if a residual is added. There is no
    answer if the sums are too large, or if the residual is too small beside them to have a gain.
    """
    for shift in range(_LARGEST_SHIFT, -1, -1):
        gain, form = math.floor(residual_scale / wanted.scale * 2**shift), wanted
        if residual_scale:
            if gain < SMALLEST_GAIN:
                return None
            form = Format(residual_scale * 2**shift / gain, factors=wanted.factors)
        # A transposed convolution has several rows for each channel.
        units = np.resize(form.units, len(sums.units))
        multipliers = sums.units / units * 2 ** (16 + shift)
        products = np.abs(np.rint(multipliers)) * sums.largest / 2**16 + 1
        others = products + gain * LARGEST_INPUT
        bias = (sums.bias - form.offset) / units
        # Past this the output saturates whatever the sum, so a larger bias would only cost bits.
        saturating = others / 2**shift + LARGEST_INPUT + 1
        bias = bias % TURN if form.wraps else np.clip(bias, -saturating, saturating)
        # The inner half makes the runtime's shift round to nearest; the outer rounds the bias.
        biases = np.floor((bias + 0.5) * 2**shift + 0.5)
        fits_16_bits = max(np.abs(multipliers).max(), gain) <= FULL_SCALE
        # One step is kept spare, for rounding the biases to 16 bits.
        if fits_16_bits and (others + np.abs(biases)).max() + 2**shift <= LARGEST_SUM:
            return Rescaling(form, shift, gain, multipliers, biases.astype(np.int64))
    return None

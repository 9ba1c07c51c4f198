"""Rounds a layer's weights to integers whose sums cannot overflow."""

from dataclasses import dataclass

import numpy as np

from mcu_gen.compiler.bit_packing import BAND_ROWS
from mcu_gen.compiler.calibration import Moments
from mcu_gen.graph.ops import Convolution, Dense, Floats
from mcu_gen.graph.reference import Ints

LARGEST_SUM = 2**31 - 1
LARGEST_INPUT = 2**15
LARGEST_INT8 = 127

_BLOCK = 64
# With under 8 bits: the ranges to try for a row, as shares of its largest weight.
_CLIPPINGS = np.geomspace(1.15, 0.55, 24)

# 16, 8, or fewer at the top of an int8. A tuple gives them for each band of rows.
Bits = int | tuple[int, ...]


@dataclass(frozen=True)
class Rounding:
    """Float weights, and how to round them.

    With `moments`, the weights not yet rounded (GPTQ) and the bias make up for each error. Fewer
    than 8 bits need them.
    """

    op: Convolution
    bits: Bits
    moments: Moments | None = None
    damping: float = 0.003  # GPTQ's distrust of the moments, as a share of the mean variance

    @property
    def packed_bits(self) -> tuple[int, ...]:
        """The bits of each band of rows, if any has under 8. A single one holds for all."""
        bits = self.bits if isinstance(self.bits, tuple) else (self.bits,)
        return bits if min(bits) < 8 else ()


@dataclass(frozen=True)
class Rounded:
    """Weights that stand for `codes * steps / units`, and the bias that goes with them."""

    rounding: Rounding
    codes: Ints  # [rows, taps, channels]
    steps: Floats  # of each row
    units: Floats | float  # of each input channel
    bias: Floats
    largest_sums: Ints  # for each row, whatever the input

    @property
    def wide(self) -> bool:
        """Whether the codes need int16."""
        return not -LARGEST_INT8 - 1 <= self.codes.min() <= self.codes.max() <= LARGEST_INT8

    @property
    def weight(self) -> Floats:
        """The weights as floats again."""
        return self.codes * self.steps[:, None, None] / self.units


def round_weights(
    rounding: Rounding,
    units: Floats | float = 1.0,
    limits: Ints | int = LARGEST_INPUT,
    steps: Floats | None = None,
) -> Rounded:
    """Round each row in the finest step that fits, unless `steps` are given.

    Weights on a grid keep its steps, and stay exact even if whole `units` take them past int8.
    Input channels may differ in the `units` of their codes, and in the `limits` of those codes.
    """
    op, moments, packed = rounding.op, rounding.moments, bool(rounding.packed_bits)
    weight = (op.weight * units).reshape(len(op.weight), -1)
    reach = np.broadcast_to(limits, op.weight.shape[1:]).ravel()
    bits = np.resize(np.repeat(rounding.bits, BAND_ROWS), len(weight))
    # Codes are `spacing` times a level. With so few levels, the most negative one counts too.
    top, spacing = 2 ** (bits - 1) - 1, 2 ** np.maximum(8 - bits, 0)
    bottom = -top - packed
    if moments:
        unit = np.broadcast_to(units, op.weight.shape[1:]).ravel()
        mean = moments.mean / unit
        feedback = ErrorFeedback(moments.covariance / np.outer(unit, unit), rounding.damping)

    if packed:
        steps = _best_steps(weight, feedback, bottom, top) / spacing
    elif steps is None and isinstance(op, Dense):
        steps = op.grid
    if steps is None:
        steps = np.maximum(np.abs(weight).max(axis=1) / top, np.abs(weight) @ reach / LARGEST_SUM)
    steps = steps.copy()

    codes = np.zeros(weight.shape, np.int64)
    rows = np.flatnonzero(steps)
    while rows.size:
        levels = weight[rows] / (steps * spacing)[rows, None]
        if moments:
            levels, _ = feedback.round(levels, bottom[rows], top[rows])
        codes[rows] = np.rint(levels) * spacing[rows, None]
        # Rows whose sums could overflow are rounded again, in larger steps.
        excess = np.abs(codes[rows]) @ reach / LARGEST_SUM
        rows = rows[excess > 1]
        steps[rows] *= excess[excess > 1] * 1.01

    bias = op.bias + (weight - codes * steps[:, None]) @ mean if moments else op.bias
    largest = np.abs(codes) @ reach
    return Rounded(rounding, codes.reshape(op.weight.shape), steps, units, bias, largest)


def _best_steps(weight: Floats, feedback: "ErrorFeedback", bottom: Ints, top: Ints) -> Floats:
    """Round each row in several steps, which may clip it, and return the one of least error.

    A step is negative where that gives the largest weight the one spare level, which is negative.
    """
    largest = np.take_along_axis(weight, np.abs(weight).argmax(axis=1)[:, None], axis=1)
    steps = largest / bottom[:, None] * _CLIPPINGS
    levels = weight[:, None] / np.where(steps == 0, 1, steps)[:, :, None]
    limits = (np.repeat(limit, len(_CLIPPINGS)) for limit in (bottom, top))
    _, errors = feedback.round(levels.reshape(steps.size, -1), *limits)
    best: Floats = steps[
        np.arange(len(steps)), (errors.reshape(steps.shape) * steps**2).argmin(axis=1)
    ]
    return best


class ErrorFeedback:
    """GPTQ: rounds one input's weights at a time, and moves the later ones to cancel the error."""

    def __init__(self, covariance: Floats, damping: float) -> None:
        variance = np.diag(covariance)
        typical = max(float(variance.mean()), 1e-30)
        # Largest variance first. Rounding the key keeps near ties in one order under any BLAS.
        key = np.rint(8 * np.log2(np.maximum(variance / typical, 1e-6)) + 0.3)
        self._order = order = np.argsort(-key, stable=True)
        damped = covariance[np.ix_(order, order)] / typical + damping * np.eye(len(order))
        factor = np.linalg.cholesky(np.linalg.inv(damped), upper=True)
        # How much of each input's error each later input takes.
        self._shares = factor / np.diag(factor)[:, None]
        # The part of each input's variance that the later ones cannot stand in for.
        self._variances = typical / np.diag(factor) ** 2

    def round(self, levels: Floats, lowest: Ints, highest: Ints) -> tuple[Floats, Floats]:
        """Return whole numbers for `levels`, which is [rows, inputs], within each row's limits.

        Also returns the variance of the error that this leaves in each row's sum.
        """
        columns = np.array(levels[:, self._order].T, order="C")
        errors = np.zeros_like(columns)
        for start in range(0, len(columns), _BLOCK):
            block = slice(start, start + _BLOCK)
            columns[block] -= self._shares[:start, block].T @ errors[:start]
            for index in range(len(columns))[block]:
                wanted = columns[index] - self._shares[start:index, index] @ errors[start:index]
                columns[index] = np.clip(np.rint(wanted), lowest, highest)
                errors[index] = wanted - columns[index]
        return columns[np.argsort(self._order)].T, self._variances @ errors**2

"""Rounds a layer's weights to integers whose sums cannot overflow."""

from collections.abc import Callable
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
# Sensitivities hold only for small errors, so they are trusted less than moments.
_SENSITIVITY_DAMPING = 0.03
# With under 8 bits: the ranges to try for a row, as shares of its largest weight.
_CLIPPINGS = np.geomspace(1.15, 0.55, 24)

# 16, 8, or fewer at the top of an int8. A tuple gives them for each band of rows.
Bits = int | tuple[int, ...]


@dataclass(frozen=True)
class Rounding:
    """Float weights, and how to round them.

    With `moments`, the weights not yet rounded (GPTQ) and the bias make up for each error. Fewer
    than 8 bits need them. With a `sensitivity`, the rows not yet rounded make up for it too.
    """

    op: Convolution
    bits: Bits
    moments: Moments | None = None
    damping: float = 0.003  # added to each input's variance, as a share of their mean
    sensitivity: Floats | None = None  # see sensitivity.py
    may_widen: bool = True  # to int16, if its multipliers turn out coarse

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
    op, moments = rounding.op, rounding.moments
    weight = (op.weight * units).reshape(len(op.weight), -1)
    unit, reach = (np.broadcast_to(each, op.weight.shape[1:]).ravel() for each in (units, limits))
    if steps is None and isinstance(op, Dense):
        steps = op.grid
    rows = _Rows(rounding, unit, reach, steps)
    if rounding.sensitivity is None:
        rows.round(np.arange(len(weight)), weight)
    else:
        rows.round_in_turn(weight, rounding.sensitivity)
    codes, steps = rows.codes, rows.steps
    bias = op.bias
    if moments:
        bias = bias + (weight - codes * steps[:, None]) @ (moments.mean / unit)
    largest = np.abs(codes) @ reach
    return Rounded(rounding, codes.reshape(op.weight.shape), steps, units, bias, largest)


class _Rows:
    """A layer's codes and steps, which are filled in as its rows are rounded."""

    def __init__(self, rounding: Rounding, unit: Floats, reach: Ints, given: Floats | None) -> None:
        count, moments = len(rounding.op.weight), rounding.moments
        self._packed, self._reach, self._given = bool(rounding.packed_bits), reach, given
        bits = np.resize(np.repeat(rounding.bits, BAND_ROWS), count)
        # Codes are `spacing` times a level. With so few levels, the most negative one counts too.
        self._top, self._spacing = 2 ** (bits - 1) - 1, 2 ** np.maximum(8 - bits, 0)
        self._bottom = -self._top - self._packed
        self._feedback = moments and ErrorFeedback(
            moments.covariance / np.outer(unit, unit), rounding.damping
        )
        self.codes, self.steps = np.zeros((count, len(unit)), np.int64), np.zeros(count)

    def round_in_turn(self, weight: Floats, sensitivity: Floats) -> None:
        """Round one row at a time, and move the later rows to cancel what is heard of it."""
        steps = np.abs(weight).max(axis=1) / self._top
        divisors = _divisors(steps)

        def round_row(row: int, levels: Floats) -> Floats:
            self.round(np.array([row]), levels[None] * steps[row])
            rounded: Floats = self.codes[row] * self.steps[row] / divisors[row]
            return rounded

        feedback = ErrorFeedback(sensitivity * np.outer(steps, steps), _SENSITIVITY_DAMPING)
        feedback.sweep(weight / divisors[:, None], round_row)

    def round(self, rows: Ints, weight: Floats) -> None:
        """Round these rows, which `weight` holds, each by itself."""
        if self._packed:
            self._round_in_best_steps(rows, weight)
        elif self._given is None:
            finest = np.abs(weight) @ self._reach / LARGEST_SUM
            steps = np.maximum(np.abs(weight).max(axis=1) / self._top[rows], finest)
            self._round_in(steps, rows, weight)
        else:
            self._round_in(self._given[rows], rows, weight)
        # Rows whose sums could overflow are rounded again, in larger steps.
        while (excess := np.abs(self.codes[rows]) @ self._reach / LARGEST_SUM).max() > 1:
            rows, weight = rows[excess > 1], weight[excess > 1]
            self._round_in(self.steps[rows] * (excess[excess > 1] * 1.01), rows, weight)

    def _round_in(self, steps: Floats, rows: Ints, weight: Floats) -> None:
        spacing = self._spacing[rows]
        levels = weight / _divisors(steps * spacing)[:, None]
        if self._feedback:
            levels, _ = self._feedback.round(levels, self._bottom[rows], self._top[rows])
        self.codes[rows], self.steps[rows] = np.rint(levels) * spacing[:, None], steps

    def _round_in_best_steps(self, rows: Ints, weight: Floats) -> None:
        """Round each row in several steps, which may clip it, and keep the one of least error.

        A step is negative where that gives the largest weight the spare level, which is negative.
        """
        assert self._feedback
        each, spacing = np.arange(len(rows)), self._spacing[rows]
        largest = weight[each, np.abs(weight).argmax(axis=1)]
        steps = np.outer(largest / self._bottom[rows], _CLIPPINGS)
        tries = weight[:, None] / _divisors(steps)[:, :, None]
        limits = (np.repeat(limit[rows], len(_CLIPPINGS)) for limit in (self._bottom, self._top))
        levels, errors = self._feedback.round(tries.reshape(steps.size, -1), *limits)
        best = (errors.reshape(steps.shape) * steps**2).argmin(axis=1)
        self.codes[rows] = levels.reshape(tries.shape)[each, best] * spacing[:, None]
        self.steps[rows] = steps[each, best] / spacing


def _divisors(steps: Floats) -> Floats:
    """A row of zeros has a step of zero, and must stay as it is."""
    return np.where(steps == 0, np.inf, steps)


class ErrorFeedback:
    """GPTQ: rounds correlated values one at a time, and moves later ones to cancel each error."""

    def __init__(self, covariance: Floats, damping: float) -> None:
        variance = np.diag(covariance)
        typical = max(float(variance.mean()), 1e-30)
        # Largest variance first. Rounding the key keeps near ties in one order under any BLAS.
        key = np.rint(8 * np.log2(np.maximum(variance / typical, 1e-6)) + 0.3)
        self._order = order = np.argsort(-key, stable=True)
        damped = covariance[np.ix_(order, order)] / typical + damping * np.eye(len(order))
        factor = np.linalg.cholesky(np.linalg.inv(damped), upper=True)
        # How much each value takes of each earlier one's error.
        self._shares = (factor / np.diag(factor)[:, None]).T.copy()
        # The part of each value's variance that the later ones cannot stand in for.
        self._variances = typical / np.diag(factor) ** 2

    def round(self, levels: Floats, lowest: Ints, highest: Ints) -> tuple[Floats, Floats]:
        """Return whole numbers for `levels`, which is [rows, inputs], within each row's limits.

        Also returns the variance of the error that this leaves in each row's sum.
        """
        low, high = lowest.astype(float), highest.astype(float)
        columns, errors = self.sweep(
            levels.T, lambda _, wanted: np.minimum(np.maximum(np.rint(wanted), low), high)
        )
        return columns.T, errors

    def sweep(
        self, values: Floats, rounded: Callable[[int, Floats], Floats]
    ) -> tuple[Floats, Floats]:
        """Replace each `values[index]` by `rounded(index, wanted)`; see `round` for the result."""
        values = np.array(values[self._order], order="C")
        errors, shares = np.zeros_like(values), self._shares
        for start in range(0, len(values), _BLOCK):
            block = slice(start, start + _BLOCK)
            values[block] -= shares[block, :start] @ errors[:start]
            for at, index in enumerate(self._order[block].tolist(), start):
                wanted = values[at] - shares[at, start:at].dot(errors[start:at])
                values[at] = result = rounded(index, wanted)
                errors[at] = wanted - result
        return values[np.argsort(self._order)], self._variances @ errors**2

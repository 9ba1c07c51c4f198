"""Rounds a layer's weights to integers whose sums cannot overflow."""

from dataclasses import dataclass

import numpy as np

from mcu_gen.compiler.calibration import Moments
from mcu_gen.graph.ops import Convolution, Dense, Floats
from mcu_gen.graph.reference import Ints

LARGEST_SUM = 2**31 - 1
LARGEST_INPUT = 2**15
LARGEST_INT8, LARGEST_INT16 = 127, 32767

_DAMPING = 0.003
_BLOCK = 64


@dataclass(frozen=True)
class Rounded:
    """Weights that stand for `codes * steps / units`, and the bias that goes with them."""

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
    op: Convolution,
    wide: bool,
    moments: Moments | None = None,
    units: Floats | float = 1.0,
    limits: Ints | int = LARGEST_INPUT,
    steps: Floats | None = None,
) -> Rounded:
    """Round to int8, or to int16 if `wide`, in the finest `steps` that fit unless they are given.

    Weights on a grid keep its steps, and stay exact even if whole `units` take them past int8.
    With `moments`, the weights not yet rounded (GPTQ) and the bias make up for each error.
    Input channels may differ in the `units` of their codes, and in the `limits` of those codes.
    """
    weight = (op.weight * units).reshape(len(op.weight), -1)
    reach = np.broadcast_to(limits, op.weight.shape[1:]).ravel()
    top = LARGEST_INT16 if wide else LARGEST_INT8
    if steps is None and isinstance(op, Dense):
        steps = op.grid
    if steps is None:
        steps = np.maximum(np.abs(weight).max(axis=1) / top, np.abs(weight) @ reach / LARGEST_SUM)
    steps = steps.copy()
    if moments:
        unit = np.broadcast_to(units, op.weight.shape[1:]).ravel()
        mean = moments.mean / unit
        feedback = ErrorFeedback(moments.covariance / np.outer(unit, unit))

    codes = np.zeros(weight.shape, np.int64)
    rows = np.flatnonzero(steps > 0)
    while rows.size:
        levels = weight[rows] / steps[rows, None]
        codes[rows] = feedback.round(levels, -top, top) if moments else np.rint(levels)
        # Rows whose sums could overflow are rounded again, in larger steps.
        excess = np.abs(codes[rows]) @ reach / LARGEST_SUM
        rows = rows[excess > 1]
        steps[rows] *= excess[excess > 1] * 1.01

    bias = op.bias + (weight - codes * steps[:, None]) @ mean if moments else op.bias
    return Rounded(codes.reshape(op.weight.shape), steps, units, bias, np.abs(codes) @ reach)


class ErrorFeedback:
    """GPTQ: rounds one input's weights at a time, and moves the later ones to cancel the error."""

    def __init__(self, covariance: Floats) -> None:
        variance = np.diag(covariance)
        typical = max(float(variance.mean()), 1e-30)
        # Largest variance first. Rounding the key keeps near ties in one order under any BLAS.
        key = np.rint(8 * np.log2(np.maximum(variance / typical, 1e-6)) + 0.3)
        self._order = order = np.argsort(-key, stable=True)
        damped = covariance[np.ix_(order, order)] / typical + _DAMPING * np.eye(len(order))
        factor = np.linalg.cholesky(np.linalg.inv(damped), upper=True)
        # How much of each input's error each later input takes.
        self._shares = factor / np.diag(factor)[:, None]

    def round(self, levels: Floats, lowest: int, highest: int) -> Floats:
        """Return whole numbers for `levels`, which is [rows, inputs]."""
        columns = np.array(levels[:, self._order].T, order="C")
        errors = np.zeros_like(columns)
        for start in range(0, len(columns), _BLOCK):
            block = slice(start, start + _BLOCK)
            columns[block] -= self._shares[:start, block].T @ errors[:start]
            for index in range(len(columns))[block]:
                wanted = columns[index] - self._shares[start:index, index] @ errors[start:index]
                columns[index] = np.clip(np.rint(wanted), lowest, highest)
                errors[index] = wanted - columns[index]
        return columns[np.argsort(self._order)].T

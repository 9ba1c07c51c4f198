"""Backpropagation through the float reference, for one utterance."""

from collections.abc import Iterator, Mapping

import numpy as np

from mcu_gen.graph import ops
from mcu_gen.graph.ops import Floats, Op
from mcu_gen.graph.reference import Stimulus, short_time_spectra

_NUDGE = 1e-3  # for the slope of a curve


def backpropagate(
    values: Mapping[Op, Floats], stimulus: Stimulus, last: Mapping[Op, Floats]
) -> Iterator[tuple[Op, Floats]]:
    """Yield the gradient at each operator's value, given those at the `last` ones.

    `values` holds every result, in running order.
    """
    gradients = dict(last)
    for op in reversed(list(values)):
        gradient = gradients.pop(op)
        yield op, gradient
        if isinstance(op, ops.Add):
            passed = [gain * gradient for gain in op.gains]
        else:
            passed = [_at_input(op, values[source], gradient, stimulus) for source in op.inputs]
        for source, part in zip(op.inputs, passed, strict=True):
            gradients[source] = gradients.get(source, 0) + part


def by_row(op: ops.Dense, gradient: Floats) -> Floats:
    """Return the gradient at each row's sum: a transposed layer has several for each channel."""
    after = -op.crop % op.upsample
    return np.pad(gradient, ((op.crop, after), (0, 0))).reshape(-1, len(op.weight))


def through_synthesis(
    synthesis: ops.Synthesis, log_magnitude: Floats, phase: Floats, gradient: Floats
) -> tuple[Floats, Floats]:
    """Return the gradients at the log-magnitudes and phases, given that at the samples.

    It leaves out a constant factor, the DC blocker, and the larger gain of the outermost frames.
    """
    spectra = short_time_spectra(gradient, synthesis.window, synthesis.hop)[:, : phase.shape[1]]
    ceiling = np.log(synthesis.max_magnitude)
    products = spectra * np.exp(np.minimum(log_magnitude, ceiling) - 1j * phase)
    return products.real * (log_magnitude < ceiling), products.imag


def _at_input(op: Op, x: Floats, gradient: Floats, stimulus: Stimulus) -> Floats:
    result: Floats
    match op:
        case ops.Convolution():
            result = _convolution(op, x, gradient)
        case ops.Norm():
            spread = np.sqrt(x.var(axis=1, keepdims=True) + ops.NORM_EPSILON)
            normal = (x - x.mean(axis=1, keepdims=True)) / spread
            result = gradient * op.gain / spread
            along = np.mean(result * normal, axis=1, keepdims=True)
            result -= result.mean(axis=1, keepdims=True) + normal * along
        case ops.Curve():
            result = gradient * (op.function(x + _NUDGE) - op.function(x - _NUDGE)) / (2 * _NUDGE)
        case ops.Leaky():
            result = np.where(x > 0, gradient, gradient * op.slope)
        case ops.Repeat():
            starts = np.cumsum(stimulus.durations) - stimulus.durations
            result = np.add.reduceat(gradient[:, : x.shape[1]], starts)
        case _:  # a copy of its input, perhaps with more channels after it
            result = gradient[:, : x.shape[1]]
    return result


def _convolution(op: ops.Convolution, x: Floats, gradient: Floats) -> Floats:
    taps = op.weight.shape[1]
    rows = by_row(op, gradient) if isinstance(op, ops.Dense) else gradient
    padded = np.zeros((len(rows) + (taps - 1) * op.dilation, x.shape[1]))
    for tap in range(taps):
        weight = op.weight[:, tap]
        part = rows @ weight if isinstance(op, ops.Dense) else rows * weight[:, 0]
        padded[tap * op.dilation :][: len(rows)] += part
    return padded[(taps - 1 - op.lookahead) * op.dilation :][: len(x)]

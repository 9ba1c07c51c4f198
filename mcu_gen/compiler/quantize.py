"""Turns each float operator into an integer layer, and proves that none can overflow.

The result is the same for every target. Only its layout in memory differs.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from mcu_gen.compiler.calibration import Calibration
from mcu_gen.compiler.formats import FULL_SCALE, TURN, Format, fixed_formats, wanted_scales
from mcu_gen.compiler.rounding import LARGEST_INPUT, LARGEST_SUM, Rounded, round_weights
from mcu_gen.errors import McuGenError
from mcu_gen.graph import ops
from mcu_gen.graph.ops import Floats, Graph, Op
from mcu_gen.graph.reference import Ints

# A folded layer's sum has 32 bits to share. Giving up these input bits buys finer weights.
_FOLDED_INPUT_SHIFT = 2
_FOLDED_ONE = 4096
_NOISE_ONE, _NOISE_LIMIT = 256, 1530
_LARGEST_SHIFT = 24
_TABLE_SHIFTS = (9, 8, 7, 6)
_TABLE_TOLERANCE = 1.0  # steps


@dataclass(frozen=True, eq=False)
class Layer:
    """One entry of the runtime's layer table; see `tts_types.h`."""

    kind: str
    op: Op  # whose value it writes
    inputs: tuple[Op, ...]
    format: Format
    convolution: ops.Convolution | None = None
    weights: Ints | None = None  # a convolution's [rows, taps, channels], or a table
    wide: bool = True
    multipliers: Ints | None = None
    biases: Ints | None = None
    shift: int = 0
    one: int = 0  # input and extend: the code for 1.0 in the channels that the runtime fills in
    slope: int = 0  # leaky: Q15
    input_gain: int = 0  # add: Q14
    other_gain: int = 0  # of the second input; add: Q14, dense: over 2**shift
    exponent: int = 0
    epsilon: int = 0

    @property
    def gains(self) -> tuple[int, int]:
        """The members of `tts_layer_t.gains`."""
        return self.one or self.slope or self.input_gain, self.other_gain

    @property
    def name(self) -> str:
        """The voice's name for it."""
        return (self.convolution or self.op).name


@dataclass(frozen=True)
class Sums:
    """A layer's int32 sums: what each row's stand for, and how large they can get."""

    units: Floats
    bias: Floats
    largest: Ints | int


def quantize(
    graph: Graph, calibration: Calibration, rounded: dict[Op, Rounded]
) -> dict[str, list[Layer]]:
    """Return the layers of each stage, in running order."""
    quantizer = _Quantizer(graph, calibration, rounded)
    return {stage: quantizer.stage(graph.stage(stage)) for stage in graph.outputs}


def extended_units(layer: Layer) -> Floats:
    """Return what a code stands for in each channel of an Extend layer."""
    assert isinstance(layer.op, ops.Extend)
    return _by_part(layer.op, layer.format.scale, 1 / _FOLDED_ONE, 1 / _NOISE_ONE)


class _Quantizer:
    def __init__(self, graph: Graph, calibration: Calibration, rounded: dict[Op, Rounded]) -> None:
        self._moments, self._rounded = calibration.moments, rounded
        self._fixed, self._wanted = fixed_formats(graph), wanted_scales(graph, calibration)
        self._uses = Counter(source for op in graph for source in op.inputs)
        self._layers: dict[Op, Layer] = {}

    def stage(self, order: list[Op]) -> list[Layer]:
        fused = {op.inputs[1] for op in order if self._is_residual(op)}
        for op in order:
            if op not in fused:
                self._layers[op] = self._layer(op)
        return [self._layers[op] for op in order if op not in fused]

    def _is_residual(self, op: Op) -> bool:
        """Whether a dense layer can do this addition as it writes its result."""
        if not isinstance(op, ops.Add) or op.gains != (1, 1):
            return False
        branch = op.inputs[1]
        return isinstance(branch, ops.Dense) and branch.upsample == self._uses[branch] == 1

    def _scale(self, op: Op) -> float:
        return self._layers[op].format.scale

    def _layer(self, op: Op) -> Layer:
        layer = Layer("input", op, op.inputs, self._fixed.get(op, Format(self._wanted[op])))
        if self._is_residual(op):
            residual, branch = op.inputs
            assert isinstance(branch, ops.Dense)
            return self._convolution(replace(layer, inputs=(*branch.inputs, residual)), branch)
        match op:
            case ops.Embed():
                one = max(math.floor(1 / layer.format.scale), 1)
                table = _codes(op.table * one)
                return replace(layer, format=Format(1 / one), weights=table, one=one)
            case ops.Repeat() | ops.Take():
                scale = self._scale(op.inputs[0])
                one = min(round(1 / scale), FULL_SCALE)
                return replace(layer, inputs=(), format=Format(scale), one=one)
            case ops.Extend():
                coarser = Format(self._scale(op.inputs[0]) * 2**_FOLDED_INPUT_SHIFT)
                layer = replace(layer, kind="extend", format=coarser, shift=_FOLDED_INPUT_SHIFT)
                return replace(layer, one=_FOLDED_ONE)
            case ops.Convolution():
                return self._convolution(layer, op)
            case ops.Norm():
                return self._norm(layer, op)
            case ops.Curve():
                return _table(layer, op, self._scale(op.inputs[0]))
            case ops.Leaky():
                same = Format(self._scale(op.inputs[0]))
                return replace(layer, kind="leaky", format=same, slope=round(op.slope * 2**15))
            case ops.Add():
                return self._add(layer, op)
        return layer

    def _convolution(self, layer: Layer, op: ops.Convolution) -> Layer:
        (source,) = op.inputs
        unit = self._scale(source)
        rounded = self._rounded.get(op)
        if isinstance(source, ops.Extend):
            # Only now are its inputs' units known, so it is rounded afresh.
            wide = rounded is None or rounded.wide
            limits = _by_part(
                source, LARGEST_INPUT >> _FOLDED_INPUT_SHIFT, _FOLDED_ONE, _NOISE_LIMIT
            )
            units = extended_units(self._layers[source]) / unit
            rounded = round_weights(op, wide, self._moments[op], units, limits.astype(np.int64))
        rounded = rounded or round_weights(op, True)
        kind = "dense" if isinstance(op, ops.Dense) else "depthwise"
        layer = replace(layer, kind=kind, convolution=op, weights=rounded.codes, wide=rounded.wide)
        return self._rescale(layer, Sums(rounded.steps * unit, rounded.bias, rounded.largest_sums))

    def _norm(self, layer: Layer, op: ops.Norm) -> Layer:
        # No value lies more than sqrt(channels) deviations from the mean.
        deviations = 1.01 * math.sqrt(op.channels)
        exponent = math.floor(math.log2(LARGEST_SUM / deviations))
        # At least one squared step, so that a constant column divides by no zero.
        epsilon = max(round(256 * ops.NORM_EPSILON / self._scale(op.inputs[0]) ** 2), 256)
        layer = replace(layer, kind="norm", exponent=exponent, epsilon=epsilon)
        largest = math.ceil(deviations * 2**exponent)
        return self._rescale(layer, Sums(op.gain / 2**exponent, op.bias, largest))

    def _add(self, layer: Layer, op: ops.Add) -> Layer:
        first, second = (g * self._scale(x) for g, x in zip(op.gains, op.inputs, strict=True))
        # Q14 gains stay under 2.
        scale = max(layer.format.scale, first / 1.99, second / 1.99)
        layer = replace(layer, kind="add", format=Format(scale))
        gains = round(first / scale * 2**14), round(second / scale * 2**14)
        return replace(layer, input_gain=gains[0], other_gain=gains[1])

    def _rescale(self, layer: Layer, sums: Sums) -> Layer:
        """Give the layer the largest shift at which its rescaling provably fits 32 bits."""
        other = self._scale(layer.inputs[1]) if len(layer.inputs) > 1 else 0.0
        wanted = layer.format
        if layer.op not in self._fixed:
            wanted = Format(max(wanted.scale, 2.01 * float(np.abs(sums.units).max())))
        for shift in range(_LARGEST_SHIFT, -1, -1):
            gain = math.floor(other / wanted.scale * 2**shift)
            # The residual's gain is whole, so the output's scale gives way to it.
            form = Format(other * 2**shift / gain) if gain else wanted
            multipliers = np.rint(sums.units / form.scale * 2 ** (16 + shift))
            bias = (sums.bias - form.offset) / form.scale
            biases = np.floor(((bias % TURN if form.wraps else bias) + 0.5) * 2**shift + 0.5)
            largest = np.abs(multipliers) * sums.largest / 2**16 + 1 + np.abs(biases)
            fits = max(np.abs(multipliers).max(), gain) <= FULL_SCALE
            if fits and largest.max() + gain * LARGEST_INPUT <= LARGEST_SUM:
                layer = replace(layer, format=form, shift=shift, other_gain=gain)
                return replace(layer, multipliers=_whole(multipliers), biases=_whole(biases))
        raise McuGenError(
            f"The weights of {layer.name} are too large for 32-bit sums. Check the voice file."
        )


def _table(layer: Layer, op: ops.Curve, unit: float) -> Layer:
    """The shortest table whose interpolation is within tolerance, or else the longest."""
    form = Format(unit) if op.rectifies else layer.format
    for shift in _TABLE_SHIFTS:
        halves = op.function(np.arange(-32768, 32769, 2 ** (shift - 1)) * unit) / form.scale
        knots = halves[::2]
        sag = (knots[:-1] + knots[1:]) / 2 - halves[1::2]
        if np.abs(sag).max() * 2 / 3 <= _TABLE_TOLERANCE:
            break
    # Moving the knots by the chords' mean error centres them on the curve.
    around = np.pad(sag, 1, mode="edge")
    table = _codes(knots - (around[:-1] + around[1:]) / 3)
    return replace(layer, kind="table", format=form, weights=table, shift=shift)


def _by_part(op: ops.Extend, kept: float, one: float, noise: float) -> Floats:
    return np.repeat([kept, one, noise], [op.inputs[0].channels, 1, op.noise])


def _whole(values: Floats) -> Ints:
    return values.astype(np.int64)


def _codes(values: Floats) -> Ints:
    return _whole(np.clip(np.rint(values), -FULL_SCALE, FULL_SCALE))

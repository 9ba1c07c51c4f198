"""Turns each float operator into an integer layer that cannot overflow.

The result is the same for every target. Only its layout in memory differs.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mcu_gen.compiler import formats
from mcu_gen.compiler.calibration import Calibration
from mcu_gen.compiler.formats import FULL_SCALE, Format, channel_units, inherited_format
from mcu_gen.compiler.rescaling import Rescaling, Sums, rescale
from mcu_gen.compiler.rounding import LARGEST_INPUT, LARGEST_SUM, Rounded, Rounding, round_weights
from mcu_gen.errors import McuGenError
from mcu_gen.graph import ops
from mcu_gen.graph.ops import Floats, Graph, Op
from mcu_gen.graph.reference import Ints

# How far off a multiplier or a table may put a layer's output, in steps of that output.
TOLERANCE = 4.0
_TABLE_TOLERANCE = 1.0
_TABLE_SPACING_BITS = range(9, 2, -1)
# A multiplier this close is as good as int16 weights would be, however large its sums.
_FINE_MULTIPLIER = 2**-12


@dataclass(frozen=True, eq=False)
class Layer:
    """One entry of the runtime's layer table; see `tts_types.h`."""

    kind: str
    op: Op  # whose value it writes
    inputs: tuple[Op, ...]
    format: Format
    convolution: ops.Convolution | None = None
    # A convolution's [rows, taps, channels], a table, or a norm's list of outlier channels.
    weights: Ints | None = None
    wide: bool = True  # the weights are int16
    packed_bits: tuple[int, ...] = ()  # dense: the bits stored for each band of rows, if under 8
    rounded: Rounded | None = None  # where a convolution's weights came from
    multipliers: Ints | None = None
    biases: Ints | None = None
    bias_shift: int | None = None  # if given, the biases are int16 values shifted left by this
    shift: int = 0
    one: int = 0  # input and extend: the code for 1.0 in the channels that the runtime fills in
    slope: int = 0  # leaky: Q15
    input_gain: int = 0  # add: Q14
    other_gain: int = 0  # of the second input; add: Q14, dense: over 2**shift
    exponent: int = 0  # norm: log2 of the sum that stands for one standard deviation
    epsilon: int = 0  # norm: in squared steps of the input, over 256
    spacing: int = 0  # table: log2 of the inputs from one entry to the next
    unfused: bool = False  # add: its branch dwarfs its residual too much for one layer to do both
    error: float = 0.0  # the most that its multipliers or table add, in steps of the output

    @property
    def name(self) -> str:
        """The voice's name for it."""
        return (self.convolution or self.op).name


def quantize(
    graph: Graph,
    calibration: Calibration,
    wanted: Mapping[Op, Format],
    narrow: Mapping[Op, Rounded],
) -> dict[str, list[Layer]]:
    """Return the layers of each stage, in running order.

    Layers that are off the int8 grid get int16 weights, unless `narrow` has others for them.
    """
    quantizer = _Quantizer(graph, calibration, wanted, narrow)
    return {stage: quantizer.stage(graph.stage(stage)) for stage in graph.outputs}


def round_layer(rounding: Rounding, source: Format, steps: Floats | None = None) -> Rounded:
    """Round the weights of a convolution whose input has the format `source`."""
    op = rounding.op
    (x,) = op.inputs
    units = channel_units(x, source) / source.scale
    limits = np.full(x.channels, LARGEST_INPUT)
    if isinstance(op, ops.Depthwise):
        scaled = replace(op, weight=op.weight * units[:, None, None])
        return round_weights(replace(rounding, op=scaled), steps=steps)
    if isinstance(x, ops.Extend):
        kept = x.inputs[0].channels
        limits >>= formats.FOLDED_INPUT_SHIFT
        limits[kept], limits[kept + 1 :] = formats.FOLDED_ONE, formats.NOISE_LIMIT
    return round_weights(rounding, units, limits, steps)


def shorten_biases(stages: dict[str, list[Layer]], graph: Graph) -> dict[str, list[Layer]]:
    """Round every layer's biases to 16 significant bits, if none moves by over half a step."""
    fixed = formats.fixed_formats(graph)
    shortened: dict[Layer, Layer] = {}
    for layer in itertools.chain(*stages.values()):
        if layer.biases is not None:
            shift = (int(np.abs(layer.biases).max()) // FULL_SCALE).bit_length()
            # A fixed format's steps are far finer than it needs, and may be off by a whole one.
            if shift > layer.shift + (layer.op in fixed):
                return stages
            biases = (layer.biases + 2**shift // 2) >> shift << shift
            shortened[layer] = replace(layer, biases=biases, bias_shift=shift)
    return {name: [shortened.get(each, each) for each in stage] for name, stage in stages.items()}


class _Quantizer:
    def __init__(
        self,
        graph: Graph,
        calibration: Calibration,
        wanted: Mapping[Op, Format],
        narrow: Mapping[Op, Rounded],
    ) -> None:
        self._calibration, self._wanted, self._narrow = calibration, wanted, narrow
        self._fixed, self._readers = formats.fixed_formats(graph), formats.find_readers(graph)
        self._norm_factors = any(
            isinstance(op, ops.Norm) and wanted[op.inputs[0]].factors is not None for op in graph
        )
        self._formats: dict[Op, Format] = {}

    def stage(self, order: list[Op]) -> list[Layer]:
        branches = {op.inputs[1] for op in order if self._is_residual(op)}
        layers = []
        for op in order:
            if op in branches:
                continue
            if not self._is_residual(op):
                layers.append(self._layer(op))
            elif fused := self._fused(op):
                layers.append(fused)
            else:
                layers += [self._layer(op.inputs[1]), replace(self._layer(op), unfused=True)]
        return layers

    def _is_residual(self, op: Op) -> bool:
        """Whether this adds the result of a dense layer that nothing else reads."""
        if not isinstance(op, ops.Add) or op.gains != (1, 1):
            return False
        branch = op.inputs[1]
        return isinstance(branch, ops.Dense) and branch.upsample == len(self._readers[branch]) == 1

    def _fused(self, op: Op) -> Layer | None:
        """One layer for the branch and the addition, unless the residual's gain would be coarse."""
        residual, branch = op.inputs
        assert isinstance(branch, ops.Dense)
        layer = self._convolution(
            Layer("dense", op, (*branch.inputs, residual), self._wanted[op]), branch
        )
        if layer:
            self._formats[op] = layer.format
        return layer

    def _layer(self, op: Op) -> Layer:
        form = inherited_format(op, self._wanted[op], self._formats)
        layer = self._fill_in(Layer("input", op, op.inputs, form))
        if layer is None:
            raise McuGenError(
                f"The weights of {op.name} are too large for 32-bit sums. Check the voice file."
            )
        self._formats[op] = layer.format
        return layer

    def _fill_in(self, layer: Layer) -> Layer | None:
        match op := layer.op:
            case ops.Embed():
                return _embedding(layer, op)
            case ops.Repeat():
                one = round(1 / channel_units(op, layer.format)[-1])
                return replace(layer, inputs=(), one=min(one, FULL_SCALE))
            case ops.Input():
                return replace(layer, inputs=())
            case ops.Extend():
                shift = formats.FOLDED_INPUT_SHIFT
                return replace(layer, kind="extend", shift=shift, one=formats.FOLDED_ONE)
            case ops.Dense():
                return self._convolution(replace(layer, kind="dense"), op)
            case ops.Depthwise():
                return self._convolution(replace(layer, kind="depthwise"), op)
            case ops.Norm():
                return self._norm(layer, op)
            case ops.Curve():
                return _table(layer, op, self._formats[op.inputs[0]].scale)
            case ops.Leaky():
                return replace(layer, kind="leaky", slope=round(op.slope * 2**15))
        assert isinstance(op, ops.Add)
        return self._add(layer, op)

    def _convolution(self, layer: Layer, op: ops.Convolution) -> Layer | None:
        source = self._formats[op.inputs[0]]

        def attempt(rounded: Rounded) -> tuple[Layer, Rescaling] | None:
            sums = Sums(rounded.steps * source.scale, rounded.bias, rounded.largest_sums)
            filled = replace(
                layer,
                convolution=op,
                rounded=rounded,
                weights=rounded.codes,
                wide=rounded.wide or layer.kind == "depthwise",
                packed_bits=rounded.rounding.packed_bits,
            )
            return self._rescaled(filled, op, sums)

        rounded = self._narrow.get(op)
        rounding = (
            rounded.rounding if rounded else Rounding(op, 16, self._calibration.moments.get(op))
        )
        if rounded is None or isinstance(op.inputs[0], ops.Extend):
            # The units of a folded layer's input are final only now.
            rounded = round_layer(rounding, source)
        result = attempt(rounded)
        if result and result[0].error > TOLERANCE and rounding.may_widen:
            # Some rows have coarse multipliers. Choose int16 steps that make those exact.
            off_grid = replace(rounding.op, grid=None) if isinstance(rounding.op, ops.Dense) else op
            rounding = replace(rounding, op=off_grid, bits=16)
            if result := attempt(rounded := round_layer(rounding, source)):
                exact = np.maximum(np.abs(result[1].exact_multipliers), 1e-30)
                steps = rounded.steps * np.ceil(exact) / exact
                result = attempt(round_layer(rounding, source, steps))
        return result[0] if result else None

    def _norm(self, layer: Layer, op: ops.Norm) -> Layer | None:
        source = self._formats[op.inputs[0]]
        # No value lies more than sqrt(channels) deviations from the mean.
        deviations = 1.01 * math.sqrt(op.channels)
        exponent = math.floor(math.log2(LARGEST_SUM / deviations))
        # At least one squared step, so that a constant column divides by no zero.
        epsilon = max(round(256 * ops.NORM_EPSILON / source.scale**2), 256)
        layer = replace(layer, kind="norm", exponent=exponent, epsilon=epsilon)
        if self._norm_factors:
            factors = () if source.factors is None else source.factors
            pairs = [each for pair in enumerate(factors) if pair[1] > 1 for each in pair]
            layer = replace(layer, weights=np.array([*pairs, -1]))
        sums = Sums(op.gain / 2**exponent, op.bias, math.ceil(deviations * 2**exponent))
        result = self._rescaled(layer, op, sums)
        return result[0] if result else None

    def _add(self, layer: Layer, op: ops.Add) -> Layer:
        scales = (self._formats[x].scale for x in op.inputs)
        first, second = (gain * scale for gain, scale in zip(op.gains, scales, strict=True))
        # Q14 gains stay under 2. Rounding one moves the output by a step at most.
        scale = max(layer.format.scale, first / 1.99, second / 1.99)
        return replace(
            layer,
            kind="add",
            format=replace(layer.format, scale=scale),
            input_gain=round(first / scale * 2**14),
            other_gain=round(second / scale * 2**14),
        )

    def _rescaled(self, layer: Layer, op: Op, sums: Sums) -> tuple[Layer, Rescaling] | None:
        """Give the layer its multipliers and biases. `op` is the operator that has the sums."""
        wanted, rows = layer.format, len(sums.units)
        if layer.op not in self._fixed:
            # Multiplier / 65536 is under a half, so an output step is at least two of the sum's.
            finest = 2.01 * np.abs(sums.units / np.resize(wanted.units, rows)).max() * wanted.scale
            wanted = replace(wanted, scale=max(wanted.scale, float(finest)))
        residual = self._formats[layer.inputs[1]].scale if layer.inputs[1:] else 0.0
        found = rescale(sums, wanted, residual)
        if found is None:
            return None

        # How far each row's product went in calibration, but no further than the output can show.
        units = np.abs(np.resize(found.format.units, rows))
        above, below = (
            np.resize(x[op], rows) for x in (self._calibration.above, self._calibration.below)
        )
        reach = np.maximum(above - sums.bias, below + sums.bias) / units
        if not wanted.wraps:
            reach = np.minimum(reach, np.abs(sums.bias - wanted.offset) / units + 2 * FULL_SCALE)
        relative = found.multiplier_errors
        layer = replace(
            layer,
            format=found.format,
            multipliers=found.multipliers,
            biases=found.biases,
            shift=found.shift,
            other_gain=found.gain,
            error=float((relative * reach).max(where=relative > _FINE_MULTIPLIER, initial=0)),
        )
        return layer, found


def _embedding(layer: Layer, op: ops.Embed) -> Layer:
    # The scale is raised a little, so that 1.0 is a whole number of steps.
    unit = channel_units(op, layer.format)[-1]
    one = max(math.floor(1 / unit), 1)
    form = replace(layer.format, scale=layer.format.scale / min(unit * one, 1))
    table = _codes(op.table / channel_units(op, form)[: op.table.shape[1]])
    return replace(layer, format=form, weights=table, one=one)


def _table(layer: Layer, op: ops.Curve, unit: float) -> Layer:
    """The shortest table whose interpolation is within tolerance, or else the longest."""
    codes = np.arange(-LARGEST_INPUT, LARGEST_INPUT + 1)
    exact = op.function(codes.astype(float) * unit) / layer.format.scale
    for spacing_bits in _TABLE_SPACING_BITS:
        spacing = 2**spacing_bits
        knots = exact[::spacing]
        # A chord lies to one side of the curve, on average by two thirds of the gap at its middle.
        # Moving the entries by that much centres the error.
        sag = np.pad((knots[:-1] + knots[1:]) / 2 - exact[spacing // 2 :: spacing], 1, mode="edge")
        centred = knots - (sag[:-1] + sag[1:]) / 3
        errors = np.abs(np.interp(codes, codes[::spacing], centred) - exact)
        error = float(errors.max(where=np.abs(exact) < FULL_SCALE, initial=0))
        if error <= _TABLE_TOLERANCE:
            break
    return replace(layer, kind="table", weights=_codes(centred), spacing=spacing_bits, error=error)


def _codes(values: Floats) -> Ints:
    return np.clip(np.rint(values), -FULL_SCALE, FULL_SCALE).astype(np.int64)

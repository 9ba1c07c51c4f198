"""What each value's int16 codes stand for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mcu_gen.compiler.calibration import Calibration
from mcu_gen.graph import ops
from mcu_gen.graph.ops import Floats, Graph, Op
from mcu_gen.graph.reference import Ints

FULL_SCALE = 32767
LOG_ONE = 8192  # durations are compared as natural logarithms, in these units
DURATION_OFFSET = 3 * LOG_ONE
OCTAVE = 1024  # steps of attenuation
TURN = 2048  # steps of phase
MEL_ONE = 1024

# The input of a folded layer gives up two bits, which leaves its 32-bit sums more for the weights.
FOLDED_INPUT_SHIFT = 2
FOLDED_ONE = 4096
NOISE_ONE, NOISE_LIMIT = 256, 1530

# With factors, many channels come near full scale, and any one of them could go past it.
_EXTRA_HEADROOM_WITH_FACTORS = 1.25
# Embedding rows that no text reaches may hold anything. They saturate at this many times the rest.
_UNREACHED_ROWS = 4.0
# Past these an activation is flat or straight, so its input may as well saturate.
_RECTIFIER_TAIL = 12.0
_TANH_TAIL = 6.0
# Keeps a norm's epsilon within 32 bits.
_SMALLEST_RANGE = 0.01


@dataclass(frozen=True, eq=False)
class Format:
    """A code stands for `code * scale * factor + offset`, where each channel has a whole factor.

    An angle `wraps`; anything else saturates.
    """

    scale: float
    offset: float = 0.0
    wraps: bool = False
    factors: Ints | None = None  # None if all are 1

    @property
    def units(self) -> Floats | float:
        """What one step stands for, in each channel."""
        return self.scale if self.factors is None else self.scale * self.factors.astype(float)


@dataclass(frozen=True)
class Precision:
    """What the formats trade their precision for."""

    # Room beyond the largest value seen in calibration. Each doubling costs 6 dB.
    headroom: float = 1.5
    # Activations whose ranges are within this ratio share their scales, and so one table.
    table_sharing: float = 1.7
    short_biases: bool = True  # int16, where none is then off by over half a step


def choose_formats(
    graph: Graph, calibration: Calibration, factors: Mapping[Op, Ints], precision: Precision
) -> dict[Op, Format]:
    """Return the finest format in which each value has room. Quantizing may coarsen it a little."""
    readers, fixed = find_readers(graph), fixed_formats(graph)
    headroom = precision.headroom
    ranges: dict[Op, float] = {}
    for op in reversed(readers):
        room = headroom * _EXTRA_HEADROOM_WITH_FACTORS / factors[op] if op in factors else headroom
        needed = float(np.max(needed_ranges(op, readers[op], calibration, room)))
        if isinstance(op, ops.Embed):
            needed = float(np.max(_embedding_ranges(op, calibration) / factors.get(op, 1)))
        # A Repeat copies its input's codes, and adds channels of its own in the same scale.
        repeats = (ranges[reader] for reader in readers[op] if isinstance(reader, ops.Repeat))
        ranges[op] = max(needed, _SMALLEST_RANGE, *repeats)
    _share_tables(ranges, precision.table_sharing)

    formats: dict[Op, Format] = {}
    for op in graph:
        own = Format(ranges[op] / FULL_SCALE, factors=factors.get(op))
        formats[op] = fixed.get(op) or inherited_format(op, own, formats)
    return formats


def inherited_format(op: Op, own: Format, formats: Mapping[Op, Format]) -> Format:
    """Return `own`, but in the scale that its input dictates, if it is that kind of operator."""
    match op:
        case ops.Repeat() | ops.Take() | ops.Leaky():
            return replace(own, scale=formats[op.inputs[0]].scale)
        case ops.Extend():
            return replace(own, scale=formats[op.inputs[0]].scale * 2**FOLDED_INPUT_SHIFT)
    return own


def channel_units(op: Op, form: Format) -> Floats:
    """Return what one step stands for in each channel of `op`."""
    units: Floats = np.full(op.channels, 1.0) * form.units
    if isinstance(op, ops.Extend):
        kept = op.inputs[0].channels
        units[kept], units[kept + 1 :] = 1 / FOLDED_ONE, 1 / NOISE_ONE
    return units


def fixed_formats(graph: Graph) -> dict[Op, Format]:
    """Return the formats that the runtime's own code reads or writes."""
    fixed: dict[Op, Format] = {op: Format(1 / MEL_ONE) for op in graph if isinstance(op, ops.Mel)}
    if graph.timing:
        fixed[graph.outputs["duration"][0]] = Format(1 / LOG_ONE, DURATION_OFFSET / LOG_ONE)
    if graph.synthesis:
        magnitude, phase = graph.outputs["wave"]
        fixed[magnitude] = Format(-math.log(2) / OCTAVE, math.log(graph.synthesis.max_magnitude))
        fixed[phase] = Format(2 * math.pi / TURN, wraps=True)
    else:
        fixed[graph.outputs["wave"][0]] = Format(1 / 32768)
    return fixed


def find_readers(graph: Graph) -> dict[Op, list[Op]]:
    """Return the operators that read each value, in running order."""
    readers: dict[Op, list[Op]] = {op: [] for op in graph}
    for op in readers:
        for source in op.inputs:
            readers[source].append(op)
    return readers


def needed_ranges(
    op: Op, readers: list[Op], calibration: Calibration, headroom: Floats | float
) -> Floats:
    """Return the magnitude that each channel must be able to hold."""
    above, below = calibration.above[op] * headroom, calibration.below[op] * headroom
    match readers:
        case [ops.Curve(rectifies=True)]:
            return np.maximum(above, np.minimum(below, _RECTIFIER_TAIL))
        case [ops.Curve()]:
            return np.minimum(np.maximum(above, below), _TANH_TAIL)
    return np.maximum(above, below)


def runtime_channels(op: Op) -> int:
    """How many of its last channels the runtime fills in, with values from 0 to 1."""
    return {ops.Embed: 2, ops.Repeat: 3}.get(type(op), 0)


def _embedding_ranges(op: ops.Embed, calibration: Calibration) -> Floats:
    reached = calibration.peaks(op)[: op.table.shape[1]]
    table = np.minimum(np.abs(op.table).max(axis=0), _UNREACHED_ROWS * reached)
    return np.append(table, np.ones(runtime_channels(op)))


def _share_tables(ranges: dict[Op, float], ratio: float) -> None:
    waiting = [op for op in ranges if isinstance(op, ops.Curve) and op.rectifies]
    waiting.sort(key=lambda op: ranges[op.inputs[0]])
    while waiting:
        function, widest = waiting[-1].function, ranges[waiting[-1].inputs[0]]
        same = (op for op in waiting if op.function is function)
        sharing = [op for op in same if ranges[op.inputs[0]] * ratio >= widest]
        # The table's slope is kept under 8, so that a short one can follow the curve.
        output = max(widest / 8, *(ranges[op] for op in sharing))
        for op in sharing:
            ranges[op.inputs[0]], ranges[op] = widest, output
            waiting.remove(op)

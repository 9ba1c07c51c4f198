"""Scales for each channel, so that a few large channels do not coarsen all the others.

A large channel is stored divided by a whole factor. The layer that writes it divides in its
multipliers, and the layers that read it multiply their weights, which stay exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcu_gen.compiler.calibration import Calibration
from mcu_gen.compiler.formats import find_readers, fixed_formats, runtime_channels
from mcu_gen.compiler.rounding import LARGEST_INPUT, LARGEST_INT8, LARGEST_SUM
from mcu_gen.graph import ops
from mcu_gen.graph.ops import Floats, Graph, Op
from mcu_gen.graph.reference import Ints

_LARGEST_FACTOR = 256
# Each doubling takes a bit from the 1 / deviation that a norm computes.
_LARGEST_NORM_FACTOR = 32
# Smaller factors, or weights that stay int8, are worth this many times the noise power.
_TOLERATED = 1.5
# Factors must divide the noise power by this much, or there are none.
_LEAST_GAIN = 3.0


@dataclass(frozen=True)
class Factors:
    """Factors that several values share, as codes are copied or added from one to the next."""

    values: list[Op]
    factors: Ints

    @property
    def note(self) -> str:
        """What is done, for the user."""
        count, most = f"{np.sum(self.factors > 1)} of {self.factors.size}", self.factors.max()
        return (
            f"{self.values[0].name}: large channels ({count}) get scales up to {most} times coarser"
        )

    def by_value(self) -> dict[Op, Ints]:
        """Each value's own. Channels that only some of the values have come last."""
        longest = max(op.channels for op in self.values)
        padded = np.pad(self.factors, (0, longest - len(self.factors)), constant_values=1)
        return {op: padded[: op.channels] for op in self.values}


def propose_factors(graph: Graph, calibration: Calibration) -> Iterator[Factors]:
    """Yield factors for each group of values whose rounding noise they would cut to a third."""
    readers, fixed = find_readers(graph), fixed_formats(graph)
    for values in _groups(graph):
        # An activation has one table for all its channels, so they must have one scale.
        tabled = any(
            isinstance(op, ops.Curve) for value in values for op in (value, *readers[value])
        )
        if not tabled and not any(value in fixed for value in values):
            factors = _Group(values, readers, calibration).best_factors()
            if factors.max() > 1:
                yield Factors(values, factors)


def _groups(graph: Graph) -> list[list[Op]]:
    groups: dict[Op, list[Op]] = {}
    for op in graph:
        groups[op] = [op]
        if isinstance(op, ops.Add | ops.Leaky | ops.Repeat | ops.Take | ops.Extend):
            joined = list(dict.fromkeys([*(v for source in op.inputs for v in groups[source]), op]))
            groups |= dict.fromkeys(joined, joined)
    return list({id(group): group for group in groups.values()}.values())


class _Group:
    def __init__(self, values: list[Op], readers: dict[Op, list[Op]], seen: Calibration) -> None:
        # The channels that an Extend adds have units of their own, and need no factors.
        widths = {v: (v.inputs[0] if isinstance(v, ops.Extend) else v).channels for v in values}
        self._width = max(widths.values())
        self._runtime = max(map(runtime_channels, values))
        self._readers = [
            (reader, seen.peaks(value)[: widths[value]] + 1e-12)
            for value in values
            for reader in readers[value]
            if isinstance(reader, ops.Convolution | ops.Norm)
        ]

    def best_factors(self) -> Ints:
        ones = np.ones(self._width, np.int64)
        sizes = np.zeros(self._width)
        for _, peaks in self._readers:
            sizes[: len(peaks)] = np.maximum(sizes[: len(peaks)], peaks / peaks.max())
        if self._runtime:
            sizes[-self._runtime :] = sizes[-self._runtime :].max()
        norm = any(isinstance(reader, ops.Norm) for reader, _ in self._readers)
        octaves = np.log2(_LARGEST_NORM_FACTOR if norm else _LARGEST_FACTOR)
        ladder = [
            np.maximum(np.rint(sizes * 2**octave + 0.01), 1).astype(np.int64)
            for octave in np.arange(0, octaves + 0.1, 0.25)
        ]
        # Those that keep every weight int8 come first, and the smallest first among them.
        choices: list[Ints] = [
            np.minimum(factors, self._int8_limits()) for factors in ladder
        ] + ladder
        noises = [(self._noise(factors), factors) for factors in choices if self._fit(factors)]
        least = min((noise for noise, _ in noises), default=np.inf)
        if least * _LEAST_GAIN >= self._noise(ones):
            return ones
        return next(factors for noise, factors in noises if noise <= least * _TOLERATED)

    def _noise(self, factors: Ints) -> float:
        """The power of the rounding noise that reaches the readers, beside that of the signal."""
        total = 0.0
        for reader, peaks in self._readers:
            own, weights = factors[: len(peaks)], _squared_weights(reader)[: len(peaks)]
            steps = own * (peaks / own).max()
            total += (weights @ steps**2) / (weights @ peaks**2 + 1e-60)
        return float(f"{total:.4g}")

    def _grid_codes(self) -> Iterator[Floats]:
        """The magnitudes of the int8 weights that read the group, as [rows, taps, channels]."""
        for reader, _ in self._readers:
            if isinstance(reader, ops.Dense) and reader.grid is not None:
                yield np.rint(np.abs(reader.weight) / np.maximum(reader.grid, 1e-60)[:, None, None])

    def _int8_limits(self) -> Ints:
        limits = np.full(self._width, _LARGEST_FACTOR)
        for codes in self._grid_codes():
            room = LARGEST_INT8 // np.maximum(codes.max(axis=(0, 1)), 1e-3)
            limits[: len(room)] = np.clip(room, 1, limits[: len(room)])
        if self._runtime:
            limits[-self._runtime :] = limits[-self._runtime :].min()
        return limits

    def _fit(self, factors: Ints) -> bool:
        """Whether the readers' sums, and a norm's sum of its input, still fit 32 bits."""
        sums = [
            (codes @ factors[: codes.shape[2]]).sum(axis=1).max() for codes in self._grid_codes()
        ]
        return bool(max([factors.sum(), *sums]) * LARGEST_INPUT <= LARGEST_SUM)


def _squared_weights(reader: Op) -> Floats:
    """How strongly the reader passes on each channel's noise."""
    if isinstance(reader, ops.Norm):
        return reader.gain**2
    assert isinstance(reader, ops.Convolution)
    others = (1, 2) if isinstance(reader, ops.Depthwise) else (0, 1)
    squares: Floats = np.sum(reader.weight**2, axis=others)
    return squares

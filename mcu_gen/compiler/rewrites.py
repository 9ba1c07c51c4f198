"""Rewrites of a residual block that keep its result, but let its values have finer scales."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mcu_gen.compiler.calibration import Calibration
from mcu_gen.compiler.formats import Precision, find_readers, needed_ranges
from mcu_gen.graph import ops
from mcu_gen.graph.layers import affine, select_rows
from mcu_gen.graph.ops import Floats, Graph, Op

_LEAST_GAIN = 4.0  # in noise power
_LEAST_GROWTH = 8.0  # of a block's largest channel, beside that of a typical one

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Split:
    """A block whose `large` hidden units get layers of their own.

    One table serves all the channels of an activation, so they cannot have factors. Instead
    `x + second(activation(first(y)))` gets two such branches, each with its own scale and table.
    """

    block: Op
    first: ops.Dense
    activation: Op
    second: ops.Dense
    large: Mask

    @property
    def values(self) -> list[Op]:
        """The values that get finer scales."""
        return [self.first, self.activation]

    @property
    def drops(self) -> bool:
        """Whether nothing reads the large units, so that they need no branch."""
        return not self.second.weight[:, :, self.large].any()

    @property
    def note(self) -> str:
        """What is done, for the user."""
        fate = "are left out, as nothing reads them" if self.drops else "get layers of their own"
        count = f"{self.large.sum()} of {self.large.size}"
        return f"{self.block.name}: large hidden units ({count}) {fate}"

    def apply(self, copies: Mapping[Op, Op]) -> Op:
        """Return the block's new result, given the copies of the operators before it."""
        residual, source = copies[self.block.inputs[0]], copies[self.first.inputs[0]]
        small = self._branch(source, ~self.large, "small")
        if self.drops:
            return replace(self.block, inputs=(residual, small))
        # The bias may be there to cancel a large constant unit, so the two stay together.
        small = replace(small, bias=np.zeros_like(small.bias))
        partial = replace(self.block, name=f"{self.block.name}.small", inputs=(residual, small))
        return replace(self.block, inputs=(partial, self._branch(source, self.large, "large")))

    def merge(self, layers: dict[str, tuple[Floats, Floats]]) -> None:
        """Replace the weights and biases of the layers that `apply` made by those of the two."""
        first, second = self.first.name, self.second.name
        rows, biases = self.first.weight.copy(), self.first.bias.copy()
        columns, bias = np.zeros_like(self.second.weight), np.zeros_like(self.second.bias)
        branches = {"small": ~self.large} | ({} if self.drops else {"large": self.large})
        for suffix, units in branches.items():
            rows[units], biases[units] = layers.pop(f"{first}.{suffix}")
            columns[:, :, units], part = layers.pop(f"{second}.{suffix}")
            bias += part
        layers |= {first: (rows, biases), second: (columns, bias)}

    def _branch(self, source: Op, units: Mask, suffix: str) -> ops.Dense:
        first = select_rows(self.first, f"{self.first.name}.{suffix}", units)
        first = replace(first, inputs=(source,))
        name = f"{self.activation.name}.{suffix}"
        hidden = replace(self.activation, name=name, inputs=(first,), channels=first.channels)
        name, weight = f"{self.second.name}.{suffix}", self.second.weight[:, :, units]
        return replace(self.second, name=name, inputs=(hidden,), weight=weight)


@dataclass(frozen=True)
class Detour:
    """A block that makes some channels large, and takes its residual through a layer that copies.

    Values that are added must have the same factors. The copy changes them, so the blocks before
    need not have the coarse scales too.
    """

    block: Op

    @property
    def values(self) -> list[Op]:
        """The values that get finer scales."""
        return [self.block]

    @property
    def note(self) -> str:
        """What is done, for the user."""
        return f"{self.block.name}: the residual is rescaled in a step of its own"

    def apply(self, copies: Mapping[Op, Op]) -> Op:
        """Return the block's new result, given the copies of the operators before it."""
        residual, branch = (copies[op] for op in self.block.inputs)
        ones = np.ones(residual.channels)
        copied = affine(f"{self.block.name}.residual", residual, ones, 0 * ones)
        return replace(self.block, inputs=(copied, branch))


Rewrite = Split | Detour


def propose_rewrites(graph: Graph, calibration: Calibration) -> Iterator[Rewrite]:
    """Yield, for each residual block, a rewrite that would remove most of some rounding noise."""
    readers = find_readers(graph)
    for block in graph:
        residual = isinstance(block, ops.Add) and block.gains == (1, 1)
        if residual and (
            found := _split(block, readers, calibration) or _detour(block, calibration)
        ):
            yield found


def rewrite(graph: Graph, rewrites: Collection[Rewrite]) -> Graph:
    """Return a graph that computes the same, with these blocks rewritten."""
    by_block = {each.block: each for each in rewrites}
    copies: dict[Op, Op] = {}
    for op in graph:
        inputs = tuple(copies[source] for source in op.inputs)
        copies[op] = by_block[op].apply(copies) if op in by_block else replace(op, inputs=inputs)
    outputs = {name: tuple(copies[op] for op in last) for name, last in graph.outputs.items()}
    return replace(graph, outputs=outputs)


def _split(block: Op, readers: Mapping[Op, list[Op]], calibration: Calibration) -> Split | None:
    second = block.inputs[1]
    match second:
        case ops.Dense(inputs=(ops.Curve(inputs=(ops.Dense() as first,)) as curve,)):
            ranges = needed_ranges(first, [curve], calibration, Precision.headroom)
            large = _large_units(ranges, np.sum(second.weight**2, axis=(0, 1)))
            if large.any() and all(len(readers[op]) == 1 for op in (first, curve, second)):
                return Split(block, first, curve, second, large)
    return None


def _detour(block: Op, calibration: Calibration) -> Detour | None:
    residual = block.inputs[0]
    before, after = (calibration.peaks(op) for op in (residual, block))
    growth = after / np.maximum(before, np.median(before) + 1e-12)
    uneven = growth[after.argmax()] > _LEAST_GROWTH * np.median(growth)
    return Detour(block) if uneven and not isinstance(residual, ops.Depthwise) else None


def _large_units(ranges: Floats, squared_weights: Floats) -> Mask:
    """The units above the threshold that leaves the least noise in the two branches together."""

    def noise(threshold: float) -> float:
        steps = np.where(ranges > threshold, ranges.max(), threshold)
        return float(squared_weights @ steps**2)

    threshold = min(np.unique(ranges), key=noise)
    worthwhile = noise(threshold) * _LEAST_GAIN < noise(ranges.max())
    large: Mask = worthwhile & (ranges > threshold)
    return large

"""Runs the float reference to find each channel's range, and how each layer's inputs covary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from mcu_gen.errors import McuGenError
from mcu_gen.graph import reference
from mcu_gen.graph.ops import Dense, Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus
from mcu_gen.progress import progress

# Taken from one utterance. Layers at the audio rate have far more columns than statistics need.
_MOST_COLUMNS = 1000
# Ranges are rounded up to these steps, so the last bits of a BLAS cannot change a build.
_STEPS_PER_OCTAVE = 16
_LARGEST = 1e9
_WAVEFORM_FRAMES = 600


@dataclass
class Moments:
    """Sums over a layer's inputs, with its taps side by side."""

    count: int
    total: Floats
    products: Floats

    @classmethod
    def of(cls, inputs: Floats) -> "Moments":
        """Return the moments of [samples, inputs]."""
        return cls(len(inputs), inputs.sum(axis=0), inputs.T @ inputs)

    def add(self, other: "Moments") -> None:
        """Include more samples."""
        self.count += other.count
        self.total += other.total
        self.products += other.products

    @property
    def mean(self) -> Floats:
        """The mean of each input."""
        return self.total / self.count

    @property
    def covariance(self) -> Floats:
        """The covariance of each two inputs."""
        return self.products / self.count - np.outer(self.mean, self.mean)


@dataclass
class Calibration:
    """How far each channel went above and below zero, and the moments of off-grid layers."""

    above: dict[Op, Floats] = field(default_factory=dict)
    below: dict[Op, Floats] = field(default_factory=dict)
    moments: dict[Op, Moments] = field(default_factory=dict)

    def peaks(self, op: Op) -> Floats:
        """The largest magnitude of each channel."""
        return np.maximum(self.above[op], self.below[op])

    def watch(self, op: Op, inputs: list[Floats], value: Floats, moments: bool = True) -> Floats:
        """Take note of one operator's result."""
        high, low = _extremes(value)
        if not -_LARGEST < low.min() <= high.max() < _LARGEST:
            raise McuGenError(f"The values of {op.name} are too large for a working voice.")
        self.above[op] = np.maximum(self.above.get(op, 0), _rounded_up(high))
        self.below[op] = np.maximum(self.below.get(op, 0), _rounded_up(-low))
        if moments and isinstance(op, Dense) and op.grid is None:
            seen = Moments.of(sample_inputs(op, inputs[0]))
            if self.moments.setdefault(op, seen) is not seen:
                self.moments[op].add(seen)
        return value


def calibrate(
    graph: Graph, stimuli: Sequence[Stimulus], held_out: Sequence[Stimulus] = ()
) -> Calibration:
    """Run the graph on each stimulus.

    Those `held_out` count for the ranges alone, so that they can still judge the weights' rounding.
    """
    calibration = Calibration()
    for stimulus in progress(stimuli, "Calibrating"):
        watch = partial(calibration.watch, moments=stimulus not in held_out)
        walk = reference.Walk(graph, stimulus, watch)
        for stage in graph.outputs:
            walk.run(stage)
    return calibration


def within_memory(graph: Graph, stimuli: Sequence[Stimulus]) -> Sequence[Stimulus]:
    """Return the first few stimuli if there are layers at the audio rate, and otherwise all.

    Those layers have columns enough in a few hundred frames, and more would fill the memory.
    """
    if graph.synthesis:
        return stimuli
    frames = np.cumsum([each.durations.sum() for each in stimuli])
    return stimuli[: 1 + int(np.searchsorted(frames, _WAVEFORM_FRAMES))]


def sample_inputs(op: Dense, x: Floats) -> Floats:
    """Return what `op` multiplies its rows by, for evenly spaced columns of its input `x`."""
    return np.hstack([sample_columns(tap) for tap in reference.taps(op, x)])


def sample_columns(x: Floats) -> Floats:
    """Return evenly spaced columns of `x`."""
    # An odd step visits every phase of an upsampled signal.
    return x[:: len(x) // _MOST_COLUMNS | 1]


def _extremes(value: Floats) -> tuple[Floats, Floats]:
    """Each channel's largest and smallest. numpy is slow on short rows, so several are joined."""
    joined = math.gcd(len(value), 64)
    rows = value.reshape(len(value) // joined, -1)
    high, low = (each.reshape(joined, -1) for each in (rows.max(axis=0), rows.min(axis=0)))
    return high.max(axis=0), low.min(axis=0)


def _rounded_up(values: Floats) -> Floats:
    # Half a step off, so that round numbers such as 1 do not lie on a boundary.
    steps = np.ceil(np.log2(np.maximum(values, 1e-30)) * _STEPS_PER_OCTAVE + 0.5) - 0.5
    return np.where(values > 0, 2 ** (steps / _STEPS_PER_OCTAVE), 0)

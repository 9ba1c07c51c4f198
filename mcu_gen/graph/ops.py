"""The operators. Each is also the value it produces: an array of [columns, channels].

A column is one step in time. Every convolution sees zeros outside its input.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FFT_SIZE = 1024
HOP = 256
BINS = FFT_SIZE // 2 + 1
NORM_EPSILON = 1e-6


@dataclass(frozen=True, eq=False)
class Op:
    """An operator, named after the voice's layer."""

    name: str
    inputs: tuple["Op", ...]
    channels: int


@dataclass(frozen=True, eq=False)
class Input(Op):
    """The first operator of a stage. Its inputs, if any, belong to the stage before."""


@dataclass(frozen=True, eq=False)
class Embed(Input):
    """A row of `table` for each id, then the token's place in the utterance and a hint.

    The hint is the utterance's length in the duration stage, and the token's in the token stage.
    """

    table: Floats


@dataclass(frozen=True, eq=False)
class Repeat(Input):
    """Each token for as many frames as it lasts, then three places, each from 0 to 1.

    They are the frame's and the token's in the utterance, and the frame's in the token.
    """


@dataclass(frozen=True, eq=False)
class Mel(Input):
    """The log-mel frames that a vocoder's caller supplies."""


@dataclass(frozen=True, eq=False)
class Take(Input):
    """The previous stage's output, unchanged."""


@dataclass(frozen=True, eq=False)
class Extend(Op):
    """The input, then a channel of ones, then `noise` channels of unit Gaussian noise."""

    noise: int


@dataclass(frozen=True, eq=False)
class Convolution(Op):
    """An operator whose last `lookahead` taps lie in the future."""

    weight: Floats  # [rows, taps, input channels]
    bias: Floats
    lookahead: int
    dilation: int = 1


@dataclass(frozen=True, eq=False)
class Depthwise(Convolution):
    """A convolution in which each row sees only its own channel."""


@dataclass(frozen=True, eq=False)
class Dense(Convolution):
    """A convolution across all channels.

    In a transposed one, the rows are `upsample` columns, and the first `crop` columns are dropped.
    """

    upsample: int = 1
    crop: int = 0
    grid: Floats | None = None  # each row's step, if its weights are int8 multiples of one
    always_wide: bool = False  # int8 is known to be too coarse


@dataclass(frozen=True, eq=False)
class Norm(Op):
    """Layer normalisation of each column."""

    gain: Floats
    bias: Floats


@dataclass(frozen=True, eq=False)
class Curve(Op):
    """A smooth function of each value. One that `rectifies` tends to max(x, 0), others to ±1."""

    function: Callable[[Floats], Floats]
    rectifies: bool


@dataclass(frozen=True, eq=False)
class Leaky(Op):
    """Scales negative values by `slope`."""

    slope: float


@dataclass(frozen=True, eq=False)
class Add(Op):
    """The sum of two inputs, each times its gain."""

    gains: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Synthesis:
    """Turns the wave stage's two outputs, log-magnitude and phase, into samples.

    With a window of half of FFT_SIZE, it gives every second sample of the same signal.
    """

    window: Floats
    max_magnitude: float
    dc_pole: float | None  # of the DC blocker, where there is one
    bins: int = BINS  # the lowest ones; the rest are silent

    @property
    def fft_size(self) -> int:
        """Samples in a frame."""
        return len(self.window)

    @property
    def hop(self) -> int:
        """Samples from one frame to the next."""
        return HOP * self.fft_size // FFT_SIZE


@dataclass(frozen=True)
class Timing:
    """How ids become frames."""

    vocabulary: int
    max_tokens: int
    max_duration: int
    length_scale: float
    local: bool  # duration hints are relative to max_duration, and noise is drawn frame by frame


@dataclass(frozen=True, eq=False)
class Graph:
    """Stages, each known by its outputs: duration, token, frame and wave.

    A vocoder has only the last two, and no `timing`. Without `synthesis`, wave outputs samples.
    """

    outputs: dict[str, tuple[Op, ...]]
    sample_rate: int
    timing: Timing | None
    synthesis: Synthesis | None

    def stage(self, name: str) -> list[Op]:
        """The operators of one stage, each after its inputs."""
        order: dict[Op, None] = {}
        pending = [(op, False) for op in reversed(self.outputs[name])]
        while pending:
            op, ready = pending.pop()
            if ready or isinstance(op, Input):
                order.setdefault(op)
            elif op not in order:
                pending += [(op, True), *((source, False) for source in reversed(op.inputs))]
        return list(order)

    def __iter__(self) -> Iterator[Op]:
        for name in self.outputs:
            yield from self.stage(name)

    def with_changes(self, changes: Mapping[Op, Mapping[str, Any]]) -> "Graph":
        """A copy in which some operators have other values in some fields."""
        copies: dict[Op, Op] = {}
        for op in self:
            inputs = tuple(copies[source] for source in op.inputs)
            copies[op] = replace(op, inputs=inputs, **changes.get(op, {}))
        outputs = {name: tuple(copies[op] for op in last) for name, last in self.outputs.items()}
        return replace(self, outputs=outputs)

    @property
    def hop(self) -> int:
        """Samples for each frame, at `sample_rate`."""
        return self.synthesis.hop if self.synthesis else HOP

    @property
    def noise_channels(self) -> int:
        """How many channels of noise it draws."""
        return sum(op.noise for op in self if isinstance(op, Extend))

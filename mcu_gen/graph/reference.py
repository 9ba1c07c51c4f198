"""The float reference: runs a graph on a whole utterance, in double precision."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mcu_gen.graph import ops
from mcu_gen.graph.noise import board_noise
from mcu_gen.graph.ops import FFT_SIZE, HOP, Floats, Graph, Op

Ints = NDArray[np.int64]
# Sees each operator with its inputs and result, and returns the result to go on with.
Watcher = Callable[[Op, list[Floats], Floats], Floats]

_CACHED_COLUMNS = 512
_OVERLAP = FFT_SIZE // HOP


@dataclass(frozen=True, eq=False)
class Stimulus:
    """All that decides the samples: ids with their durations and noise, or a vocoder's frames."""

    ids: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    durations: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    noise: Floats | None = None  # [channels, frames]; by default, the board's
    mel: Floats | None = None  # [mels, frames]


def exact_durations(
    graph: Graph, ids: Sequence[int] | Ints, speed: float = 1.0, watcher: Watcher | None = None
) -> Floats:
    """Return each token's length in frames, within its limits but not yet rounded."""
    assert graph.timing
    stimulus = Stimulus(np.array(ids))
    (logarithms,) = Walk(graph, stimulus, watcher).run("duration")
    frames = np.exp(np.clip(logarithms[:, 0], 0, 20)) * graph.timing.length_scale / speed
    return np.clip(frames, 1, graph.timing.max_duration)


def durations(graph: Graph, ids: Sequence[int] | Ints, speed: float = 1.0) -> Ints:
    """Return each token's length in whole frames."""
    return np.rint(exact_durations(graph, ids, speed)).astype(np.int64)


def synthesize(graph: Graph, stimulus: Stimulus, watcher: Watcher | None = None) -> Floats:
    """Return the samples, from -1 to 1."""
    walk = Walk(graph, stimulus, watcher)
    *_, wave = (walk.run(stage) for stage in graph.outputs if stage != "duration")
    samples = _inverse_stft(graph.synthesis, *wave) if graph.synthesis else wave[0][:, 0]
    return np.clip(samples, -1, 1)


def speak(graph: Graph, ids: Sequence[int]) -> Floats:
    """Return the samples for `ids`, with the graph's own durations and the board's noise."""
    return synthesize(graph, Stimulus(np.array(ids), durations(graph, ids)))


def vocode(graph: Graph, mel: Floats) -> Floats:
    """Return the samples for log-mel frames of shape [mels, frames]."""
    return synthesize(graph, Stimulus(mel=mel))


def taps(op: ops.Convolution, x: Floats) -> list[Floats]:
    """Return what each tap of `op` sees in each column of its result."""
    count = op.weight.shape[1]
    extra = int(isinstance(op, ops.Dense) and op.crop > 0)
    before, after = (count - 1 - op.lookahead) * op.dilation, op.lookahead * op.dilation + extra
    padded = np.pad(x, ((before, after), (0, 0)))
    return [padded[tap * op.dilation :][: len(x) + extra] for tap in range(count)]


def short_time_spectra(samples: Floats, window: Floats, hop: int) -> NDArray[np.complex128]:
    """Return [frames, bins]. A frame is centred on every `hop`-th sample, with zeros outside."""
    frames = sliding_window_view(np.pad(samples, len(window) // 2), len(window))[::hop]
    return np.fft.rfft(frames * window)


def overlap_add(frames: Floats, hop: int) -> Floats:
    """Return [blocks, hop]: the sum of the frames, from the centre of the first to the last's."""
    count = len(frames)
    total = np.zeros((count + _OVERLAP - 1, hop))
    for part in range(_OVERLAP):
        total[part : part + count] += frames[:, part * hop : (part + 1) * hop]
    return total[_OVERLAP // 2 :][: count - 1]


class Walk:
    """One utterance on its way through a graph."""

    def __init__(self, graph: Graph, stimulus: Stimulus, watcher: Watcher | None = None) -> None:
        self._graph, self._stimulus, self._watcher = graph, stimulus, watcher
        self._values: dict[Op, Floats] = {}

    def run(self, stage: str) -> list[Floats]:
        """Return the stage's outputs. The stage that it reads must have run."""
        order = self._graph.stage(stage)
        uses = Counter(source for op in order for source in op.inputs)
        for op in order:
            inputs = [self._values[source] for source in op.inputs]
            value = self.value(op, stage, inputs)
            self._values[op] = self._watcher(op, inputs, value) if self._watcher else value
            for source in op.inputs:
                uses[source] -= 1
                if not uses[source]:
                    del self._values[source]
        return [self._values[op] for op in self._graph.outputs[stage]]

    def value(self, op: Op, stage: str, inputs: list[Floats]) -> Floats:
        """Return one operator's result, given those of its inputs."""
        if isinstance(op, ops.Input):
            return self._source(op, stage, inputs)
        return self._compute(op, *inputs)

    def _source(self, op: ops.Input, stage: str, inputs: list[Floats]) -> Floats:
        ids, lengths, timing = self._stimulus.ids, self._stimulus.durations, self._graph.timing
        match op:
            case ops.Embed():
                assert timing
                if stage == "duration":
                    hint = np.full(len(ids), np.log1p(len(ids)) / np.log1p(timing.max_tokens))
                else:
                    longest = timing.max_duration if timing.local else lengths.max()
                    hint = np.log1p(lengths) / np.log1p(longest)
                return np.column_stack([op.table[ids], _ramp(len(ids)), hint])
            case ops.Repeat():
                token = np.repeat(np.arange(len(ids)), lengths)
                within = np.concatenate([_ramp(length) for length in lengths])
                places = _ramp(len(token)), _ramp(len(ids))[token], within
                return np.column_stack([inputs[0][token], *places])
            case ops.Mel():
                return np.asarray(self._stimulus.mel, np.float64).T
        return inputs[0]

    def _compute(self, op: Op, x: Floats, other: Floats | None = None) -> Floats:
        y: Floats
        match op:
            case ops.Dense():
                y = _convolve(op, x)
            case ops.Depthwise():
                y = op.bias + np.einsum("ktc,ck->tc", taps(op, x), op.weight[:, :, 0])
            case ops.Norm():
                spread = np.sqrt(x.var(axis=1, keepdims=True) + ops.NORM_EPSILON)
                y = (x - x.mean(axis=1, keepdims=True)) / spread * op.gain + op.bias
            case ops.Curve():
                y = op.function(x)
            case ops.Leaky():
                y = x * op.slope
                np.maximum(x, y, out=y)
            case ops.Add():
                assert other is not None
                y = x + other if op.gains == (1, 1) else op.gains[0] * x + op.gains[1] * other
            case ops.Extend():
                noise = self._stimulus.noise
                noise = board_noise(len(x), op.noise) if noise is None else noise
                y = np.column_stack([x, np.ones(len(x)), noise.T])
        return y


def _ramp(count: int) -> Floats:
    return np.arange(count) / max(count - 1, 1)


def _inverse_stft(synthesis: ops.Synthesis, log_magnitude: Floats, phase: Floats) -> Floats:
    magnitude = np.exp(np.minimum(log_magnitude, np.log(synthesis.max_magnitude)))
    size, hop = synthesis.fft_size, synthesis.hop
    # irfft divides by its own size, and the voice was trained with FFT_SIZE.
    window = synthesis.window * size / FFT_SIZE
    frames = np.fft.irfft(magnitude * np.exp(1j * phase), size) * window
    envelope = overlap_add(np.broadcast_to(synthesis.window**2, frames.shape), hop)
    blocks = overlap_add(frames, hop) / np.maximum(envelope, 1e-8)
    return blocks.ravel() if synthesis.dc_pole is None else _block_dc(blocks, synthesis.dc_pole)


def _block_dc(blocks: Floats, pole: float) -> Floats:
    """y[n] = x[n] - x[n-1] + pole * y[n-1], solved a block at a time."""
    decay = pole ** np.arange(1, blocks.shape[1] + 1)
    steps = np.diff(blocks.ravel(), prepend=0).reshape(blocks.shape)
    result: Floats = np.cumsum(steps / decay, axis=1) * decay
    for index in range(1, len(result)):
        result[index] += result[index - 1, -1] * decay
    return result.ravel()


def _convolve(op: ops.Dense, x: Floats) -> Floats:
    seen = taps(op, x)
    matrix = op.weight.reshape(len(op.weight), -1).T
    y = np.empty((len(seen[0]), len(op.weight)))
    for start in range(0, len(y), _CACHED_COLUMNS):
        part = slice(start, start + _CACHED_COLUMNS)
        y[part] = np.hstack([tap[part] for tap in seen]) @ matrix + op.bias
    return y.reshape(-1, op.channels)[op.crop :][: len(x) * op.upsample]

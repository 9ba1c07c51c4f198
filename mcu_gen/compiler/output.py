"""The way from a graph's samples to `tts_read`: the resampler, the limiter and the queue."""

from dataclasses import dataclass
from functools import cache

from mcu_gen.compiler.resampling import Filter, design
from mcu_gen.graph.ops import Graph

_LIMITER_CHUNKS_A_SECOND = 750
_RESAMPLED_BLOCK = 128  # samples that the resampler takes at a time
_design = cache(design)


@dataclass(frozen=True)
class Output:
    """What `tts_queue.c` is compiled with. Sizes are in samples."""

    rate: int
    frame_samples: int  # the most that one frame gives
    limiter_chunk: int  # 0 for a vocoder, which has no volume
    filter: Filter | None  # None where the graph gives `rate` itself

    @property
    def queue_samples(self) -> int:
        """A frame, and the two chunks that the limiter holds back."""
        return self.frame_samples + 2 * self.limiter_chunk

    @property
    def window_samples(self) -> int:
        """The resampler's input: what its taps still need, and a new block."""
        return self.filter.taps + max(_RESAMPLED_BLOCK, self.filter.taps) if self.filter else 0


def plan_output(graph: Graph, rate: int | None) -> Output:
    """Return the output at `rate`, by default the graph's own."""
    source, synthesis = graph.sample_rate, graph.synthesis
    rate = rate or source
    bandwidth = source * synthesis.bins / synthesis.fft_size if synthesis else None
    # A power of two, so that the limiter divides by shifting.
    chunk = 1 << max(rate // _LIMITER_CHUNKS_A_SECOND - 1, 1).bit_length()
    return Output(
        rate,
        frame_samples=-(-graph.hop * rate // source),
        limiter_chunk=chunk if graph.timing else 0,
        filter=None if rate == source else _design(source, rate, bandwidth),
    )

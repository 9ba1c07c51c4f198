"""The target-independent half of the compiler: a voice to integer layers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mcu_gen.compiler.adapting import FINE, Adapted, adapt
from mcu_gen.compiler.calibration import calibrate
from mcu_gen.compiler.corpus import calibration_stimuli
from mcu_gen.compiler.formats import FULL_SCALE, channel_units
from mcu_gen.compiler.quantize import TOLERANCE, Layer, quantize, round_layer, shorten_biases
from mcu_gen.compiler.rounding import Rounded, Rounding, round_weights
from mcu_gen.compiler.tables import Table, runtime_tables
from mcu_gen.compiler.widening import choose_narrow
from mcu_gen.errors import McuGenError
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Dense, Embed, Graph, Op
from mcu_gen.manifest import Difference
from mcu_gen.progress import progress
from mcu_gen.voices import Voice

# Every fifth sentence is held out, to judge the rounding by.
_FIRST_TRIAL, _TRIAL_EVERY = 2, 5
# The most weights in a row. Calibration holds a square matrix of this size for each layer.
_DEEPEST = 8192
# For a voice that is very sensitive to rounding, and for one with rare large values.
FINEST, _ROOMIEST = replace(FINE, headroom=1.2), replace(FINE, headroom=3.0)


@dataclass(frozen=True)
class Compression:
    """The float voice that a compressed model is checked against."""

    weights: bytes  # see compressed_weights.py
    bits_a_weight: float
    difference: Difference  # from the voice as it was given


@dataclass(frozen=True)
class Model:
    """A quantized voice."""

    graph: Graph
    stages: dict[str, list[Layer]]
    tables: dict[str, Table]
    tokens_per_frame: float  # in ordinary speech
    adaptations: list[str] = field(default_factory=list)  # what this voice needed, in a phrase each
    compression: Compression | None = None

    def columns_per_second(self, stage: str) -> float:
        """How many tokens or frames a stage takes for a second of audio."""
        frames = self.graph.sample_rate / self.graph.hop
        return frames * self.tokens_per_frame if stage in ("duration", "token") else frames

    @property
    def widened(self) -> list[str]:
        """The layers that were given int16 weights for the sake of accuracy."""
        return [
            layer.name
            for layers in self.stages.values()
            for layer in layers
            if layer.wide
            and isinstance(layer.convolution, Dense)
            and not layer.convolution.always_wide
        ]


class Compiler:
    """Quantizes one voice, for output at `rate` or else at the voice's own."""

    def __init__(self, voice: Voice, rate: int | None = None) -> None:
        self.graph = build_graph(voice, rate)
        for op in self.graph:
            if isinstance(op, Dense) and op.weight[0].size > _DEEPEST:
                raise McuGenError(
                    f"{op.name} has {op.weight[0].size:,} weights a row, and the limit is "
                    f"{_DEEPEST:,}. Use a narrower voice."
                )
        self._tables = runtime_tables(self.graph)
        self._ordinary, extreme = calibration_stimuli(voice, self.graph)
        self.stimuli = self._ordinary + extreme
        self.held_out = self._ordinary[_FIRST_TRIAL::_TRIAL_EVERY]

    @cached_property
    def adapted(self) -> Adapted:
        """The voice calibrated, with the remedies that it needs."""
        return adapt(self.graph, self.stimuli, self.held_out)

    def sketch(self) -> Model:
        """Return, quickly, a model whose size and cost are about right, but not its accuracy."""
        plain = Adapted(self.graph, calibrate(self.graph, self._ordinary[:1]), [])
        narrow: dict[Op, Rounded] = {
            op: round_weights(Rounding(op, 8)) for op in _off_grid(self.graph)
        }
        try:
            return self.model(plain, narrow)
        except McuGenError:  # its outliers are too large to quantize at all without remedies
            return next(self.models())

    def models(self) -> Iterator[Model]:
        """Yield the voice quantized and then, for as long as asked, more accurate and more costly.

        The first has only what trials show the voice to need. Next, more and more layers get int16
        weights; then the scales get finer; then every remedy for outliers is used; and last, the
        headroom is doubled.
        """
        adapted = self.adapted
        rounded: dict[Op, Rounded] = {
            op: round_layer(
                Rounding(op, 8, adapted.calibration.moments[op]), adapted.formats[op.inputs[0]]
            )
            for op in progress(_off_grid(adapted.graph), "Rounding")
        }
        for narrow in choose_narrow(rounded, adapted.trials):
            yield self.model(adapted, {op: rounded[op] for op in narrow})
        yield self.model(replace(adapted, precision=FINEST), {})
        thorough = adapt(self.graph, self.stimuli, self.held_out, everywhere=True)
        for precision in FINEST, _ROOMIEST:
            with suppress(McuGenError):  # coarser inputs may be too much for a fixed format
                yield self.model(replace(thorough, precision=precision), {})

    def model(self, adapted: Adapted, narrow: Mapping[Op, Rounded]) -> Model:
        """Quantize with these formats, and with the weights in `narrow` as they are rounded."""
        frames = sum(int(stimulus.durations.sum()) for stimulus in self._ordinary)
        tokens = sum(len(stimulus.ids) for stimulus in self._ordinary)
        stages = quantize(adapted.graph, adapted.calibration, adapted.formats, narrow)
        # A waveform voice has so many weights a row that shorter biases would save next to nothing.
        if adapted.precision.short_biases and adapted.graph.synthesis:
            stages = shorten_biases(stages, adapted.graph)
        notes = adapted.notes + [note for layers in stages.values() for note in _notes(layers)]
        return Model(adapted.graph, stages, self._tables, tokens / max(frames, 1), notes)


def _off_grid(graph: Graph) -> list[Dense]:
    """The layers whose weights must be rounded, and may become int8."""
    return [op for op in graph if isinstance(op, Dense) and op.grid is None and not op.always_wide]


def _notes(layers: list[Layer]) -> Iterator[str]:
    for layer in layers:
        op = layer.op
        if isinstance(op, Embed):
            limits = (FULL_SCALE + 1) * channel_units(op, layer.format)[: op.table.shape[1]]
            if rows := np.flatnonzero((np.abs(op.table) > 1.01 * limits).any(axis=1)).tolist():
                yield f"{op.name}: rows that no text reaches saturate (ids {str(rows)[1:-1]})"
        if layer.unfused:
            yield f"{op.name}: the residual is added in a step of its own"
        if layer.error > TOLERANCE:
            yield f"{layer.name}: coarse constants, off by up to {layer.error:.0f} steps"

"""Finds the best voice that fits a given flash, by storing weights in fewer bits."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from mcu_gen.compiler import difference as marks
from mcu_gen.compiler.adapting import Adapted
from mcu_gen.compiler.bit_packing import BAND_ROWS, PACKED_BITS
from mcu_gen.compiler.compressed_weights import store_weights, with_stored_weights
from mcu_gen.compiler.corpus import spoken_mels
from mcu_gen.compiler.difference import Original, missed_marks
from mcu_gen.compiler.model import FINEST, Compiler, Compression, Model
from mcu_gen.compiler.quantize import Layer, round_layer
from mcu_gen.compiler.refitting import refit
from mcu_gen.compiler.rounding import Bits, Rounded, Rounding
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Dense, Extend, Graph, Op
from mcu_gen.graph.reference import Stimulus, durations
from mcu_gen.manifest import CheckSentence, Difference
from mcu_gen.progress import progress, waiting
from mcu_gen.voices import Voice

# No voice passes in under this share of its int8 size, which leaves about 3 bits a weight.
SMALLEST_SHARE = 0.45

_FEWER_BITS = tuple(sorted(PACKED_BITS, reverse=True))
_TRIAL_BITS = 5
_ERROR_PER_BIT = 4.0
# Beside the mel error. The frame SNR is seldom the first mark to fail, and the few layers that
# decide the durations would otherwise be left with far more bits than their mark needs.
_SNR_SHARE, _DURATION_SHARE = 0.3, 0.25
# Beside the weights' error, that of coarser activations is nothing.
_TABLE_SHARING = 4.0
# The search for the smallest size stops this close to it, or after this many tries.
_CLOSE_ENOUGH, _MOST_TRIES = 0.01, 6

SizeOf = Callable[[Model], int]  # the bytes of flash that a model would take


@dataclass(frozen=True)
class _Part:
    """Weights that get the same bits: a layer, or one band of a layer that writes a spectrum."""

    op: Dense
    band: int | None = None

    @property
    def rows(self) -> slice:
        start = (self.band or 0) * BAND_ROWS
        return slice(start, None if self.band is None else start + BAND_ROWS)

    @property
    def size(self) -> int:
        return self.op.weight[self.rows].size

    @property
    def possible_bits(self) -> tuple[int, ...]:
        # A folded layer is rounded again once its units are final, so it must lose little.
        if isinstance(self.op.inputs[0], Extend):
            return 16, 8
        return (16, *_FEWER_BITS) if self.band is None else _FEWER_BITS


@dataclass(frozen=True, eq=False)
class _Choice:
    """Bits for every part, and the error that trials predict for them."""

    parts: dict[_Part, int]
    error: float  # a power, in which the mark for the mel error counts 1

    @property
    def weight_bytes(self) -> float:
        return sum(bits * part.size for part, bits in self.parts.items()) / 8

    @property
    def bits(self) -> dict[Op, tuple[int, ...]]:
        layers: dict[Op, tuple[int, ...]] = {}
        for part, bits in self.parts.items():
            layers[part.op] = (*layers.get(part.op, ()), bits)
        return layers


def original_of(voice: Voice, rate: int | None, sentences: Sequence[CheckSentence]) -> Original:
    """Return what the voice itself makes of the sentences that check a build."""
    graph = build_graph(voice, rate)
    utterances = [list(bytes.fromhex(sentence["ids"])) for sentence in sentences]
    if not graph.timing:
        return Original(graph, [Stimulus(mel=mel) for mel in spoken_mels(voice, utterances)])
    return Original(graph, [Stimulus(np.array(ids), durations(graph, ids)) for ids in utterances])


class Compressor:
    """Compresses one voice, and holds it to the pass marks against its `original`."""

    def __init__(self, compiler: Compiler, original: Original) -> None:
        self._compiler, self._original = compiler, original
        self._adapted = adapted = compiler.adapted
        if adapted.precision.short_biases:
            precision = replace(adapted.precision, table_sharing=_TABLE_SHARING)
            self._adapted = replace(adapted, precision=precision)
        self._rounded: dict[_Choice, dict[Op, Rounded]] = {}

    def models(self, size_of: SizeOf, limit: int) -> Iterator[Model]:
        """Yield the best passing voice within `limit`, if any; then one with finer activations."""
        if best := self._within(self._adapted, size_of, limit):
            yield best
            if finer := self._within(replace(self._adapted, precision=FINEST), size_of, limit):
                yield finer

    def smallest_size(self, size_of: SizeOf) -> int | None:
        """The least `limit`, to about 1%, at which `models` finds a voice."""
        return size_of(self._smallest) if self._smallest else None

    def _within(self, adapted: Adapted, size_of: SizeOf, limit: int) -> Model | None:
        sketch, room = self._compiler.model(adapted, self._first_fit), limit
        while True:
            index = bisect_left(self._choices, -room, key=lambda c: -size_of(_resized(sketch, c)))
            if index == len(self._choices):
                break
            model = self._model(adapted, self._choices[index])
            if size_of(model) <= limit:
                if _passes(model):
                    return model
                break
            # Tables and biases can come out larger than in the sketch.
            room = size_of(_resized(sketch, self._choices[index])) - (size_of(model) - limit)
        # Rounding is partly luck, so a smaller voice may pass where this one does not.
        smallest = self._smallest if adapted is self._adapted else None
        return smallest if smallest and size_of(smallest) <= limit else None

    @cached_property
    def _smallest(self) -> Model | None:
        """Each try is where the one before, scaled by the predicted errors, says the marks lie."""
        best, untried, target = None, self._choices, 1.0
        for attempt in progress(range(len(untried)), "Finding the smallest size"):
            if not untried or (best and attempt >= _MOST_TRIES):
                break
            choice = min(untried, key=lambda each: abs(np.log(each.error / target)))
            model = self._model(self._adapted, choice)
            assert model.compression
            target = choice.error / _share_of_marks(model.compression.difference) ** 2
            size = choice.weight_bytes
            if _passes(model):
                best, untried = (
                    model,
                    [c for c in untried if c.weight_bytes < size * (1 - _CLOSE_ENOUGH)],
                )
            else:
                untried = [c for c in untried if c.weight_bytes > size * (1 + _CLOSE_ENOUGH)]
        return best

    @cached_property
    def _choices(self) -> list[_Choice]:
        """From the largest down. Each takes bits from the layer where a byte saved costs least."""
        errors = self._trial_errors()

        def error(part: _Part, bits: int) -> float:
            return errors[part] * _ERROR_PER_BIT ** (_TRIAL_BITS - bits)

        cuts = [
            ((error(part, fewer) - error(part, more)) / ((more - fewer) * part.size), part, fewer)
            for part in errors
            for more, fewer in pairwise(part.possible_bits)
        ]
        ladder = [{part: part.possible_bits[0] for part in errors}]
        for _, part, fewer in sorted(cuts, key=lambda cut: cut[0]):
            ladder.append(ladder[-1] | {part: fewer})
        return [_Choice(bits, sum(error(*each) for each in bits.items())) for bits in ladder]

    def _trial_errors(self) -> dict[_Part, float]:
        """What each part does to the voice when it alone is rounded."""
        graph, errors = self._adapted.graph, {}
        original = Original(graph, self._compiler.held_out[: None if graph.synthesis else 1])
        timing = graph.stage("duration") if graph.timing else []
        spectra = graph.outputs["wave"] if graph.synthesis else ()
        for op, first in progress(self._first_fit.items(), "Trying each layer"):
            assert isinstance(op, Dense)
            rounding = replace(first.rounding, op=replace(op, grid=None), bits=_TRIAL_BITS)
            rounded = round_layer(rounding, self._adapted.formats[op.inputs[0]])
            bands = range(math.ceil(op.channels / BAND_ROWS)) if op in spectra else [None]
            for part in (_Part(op, band) for band in bands):
                weight, bias, rows = op.weight.copy(), op.bias.copy(), part.rows
                weight[rows], bias[rows] = rounded.weight[rows], rounded.bias[rows]
                changed = graph.with_changes({op: {"weight": weight, "bias": bias}})
                errors[part] = max(_error_power(original, changed, op in timing), 1e-9)
        return errors

    @cached_property
    def _first_fit(self) -> dict[Op, Rounded]:
        return self._refit({op: 8 for op in self._adapted.graph if isinstance(op, Dense)})

    def _refit(self, bits: Mapping[Op, Bits]) -> dict[Op, Rounded]:
        return refit(self._adapted.graph, self._adapted.formats, bits, self._compiler.stimuli)

    @waiting("Compressing")
    def _model(self, adapted: Adapted, choice: _Choice) -> Model:
        if choice not in self._rounded:
            self._rounded[choice] = self._refit(choice.bits)
        model = self._compiler.model(adapted, self._rounded[choice])
        stored = store_weights(model.stages, adapted.rewrites)
        found = self._original.difference(with_stored_weights(self._compiler.graph, stored))
        bits = 8 * choice.weight_bytes / sum(part.size for part in choice.parts)
        return replace(model, compression=Compression(stored, round(bits, 2), found))


def _error_power(original: Original, changed: Graph, only_durations: bool) -> float:
    if only_durations:
        return _DURATION_SHARE * (original.duration_error(changed) / marks.DURATION_ERROR) ** 2
    found = original.difference(changed)
    noise = 10 ** ((marks.FRAME_SNR - found["worst_frame_snr_db"]) / 10)
    return float((found["mel_error_db"] / marks.MEL_ERROR) ** 2 + _SNR_SHARE * noise)


def _resized(model: Model, choice: _Choice) -> Model:
    """A model that is as large as `choice` would make it, and good for nothing else."""
    chosen = choice.bits

    def resized(layer: Layer) -> Layer:
        if layer.convolution is None or (bits := chosen.get(layer.convolution)) is None:
            return layer
        packed = Rounding(layer.convolution, bits).packed_bits
        return replace(layer, wide=max(bits) > 8, packed_bits=packed)

    stages = {name: list(map(resized, layers)) for name, layers in model.stages.items()}
    return replace(model, stages=stages)


def _passes(model: Model) -> bool:
    return model.compression is None or not any(missed_marks(model.compression.difference))


def _share_of_marks(found: Difference) -> float:
    """The largest of the errors, each as a share of what its pass mark allows."""
    return max(
        found["mel_error_db"] / marks.MEL_ERROR,
        found["worst_mel_error_db"] / marks.WORST_MEL_ERROR,
        found["duration_error_frames"] / marks.DURATION_ERROR,
        float(10 ** ((marks.FRAME_SNR - found["worst_frame_snr_db"]) / 20)),
    )

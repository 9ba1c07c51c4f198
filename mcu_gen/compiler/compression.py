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
from mcu_gen.compiler.formats import Precision
from mcu_gen.compiler.model import FINEST, Compiler, Compression, Model
from mcu_gen.compiler.quantize import Layer, round_layer
from mcu_gen.compiler.refitting import refit
from mcu_gen.compiler.rounding import Bits, Rounded, Rounding
from mcu_gen.compiler.sensitivity import sensitivities
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Dense, Extend, Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus, durations
from mcu_gen.manifest import CheckSentence, Difference
from mcu_gen.progress import progress, waiting
from mcu_gen.voices import Voice

# No voice passes in under this share of its int8 size, which leaves about 3 bits a weight.
SMALLEST_SHARE = 0.45

_FEWER_BITS = tuple(sorted(PACKED_BITS, reverse=True))
_TRIAL_BITS = 5
_ERROR_PER_BIT = 4.0  # each bit fewer multiplies the power of the error by this
# Activations take less flash when more of them share a table. Beside the weights' error theirs is
# small, so the finer ones are only for a voice whose C would miss a mark.
_PRECISIONS = (Precision(table_sharing=4), Precision(), FINEST)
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
        # A folded layer is rounded again once its input's scale is final, and later layers
        # cannot make up for that error.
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
        self._adapted = replace(compiler.adapted, precision=_PRECISIONS[0])
        self._rounded: dict[_Choice, dict[Op, Rounded]] = {}

    def models(self, size_of: SizeOf, limit: int) -> Iterator[Model]:
        """Yield the best passing voice within `limit`, if any; then with finer activations."""
        first = self._largest_within(self._adapted, size_of, limit)
        if not (first and _passes(first)):
            # Rounding is partly luck, so a smaller voice may pass where this one does not.
            first = self._smallest
        if not first or size_of(first) > limit:
            return
        yield first
        for precision in _PRECISIONS[1:]:
            finer = self._largest_within(
                replace(self._adapted, precision=precision), size_of, limit
            )
            if finer and _passes(finer):
                yield finer

    def smallest_size(self, size_of: SizeOf) -> int | None:
        """The least `limit`, to about 1%, at which `models` finds a voice."""
        return size_of(self._smallest) if self._smallest else None

    def _largest_within(self, adapted: Adapted, size_of: SizeOf, limit: int) -> Model | None:
        sketch, room = self._compiler.model(adapted, self._first_fit), limit

        def size(choice: _Choice) -> int:
            return size_of(_resized(sketch, choice))

        choices = self._choices
        while choices := choices[bisect_left(choices, True, key=lambda each: size(each) <= room) :]:
            model = self._model(adapted, choices[0])
            if (excess := size_of(model) - limit) <= 0:
                return model
            # Tables and biases can come out larger than in the sketch.
            room = size(choices[0]) - excess
        return None

    @cached_property
    def _smallest(self) -> Model | None:
        """The smallest voice that passes.

        Each try shows how far off the predicted errors are. The next one is the choice that
        should then lie just on the marks.
        """
        best, untried, error_at_marks = None, self._choices, 1.0
        for attempt in progress(range(len(untried)), "Finding the smallest size"):
            if not untried or (best and attempt >= _MOST_TRIES):
                break
            choice = min(untried, key=lambda each: abs(np.log(each.error / error_at_marks)))
            model, size = self._model(self._adapted, choice), choice.weight_bytes
            assert model.compression
            error_at_marks = choice.error / _share_of_marks(model.compression.difference) ** 2
            if _passes(model):
                best = model
                untried = [c for c in untried if c.weight_bytes < size * (1 - _CLOSE_ENOUGH)]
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
            rounding = replace(
                first.rounding,
                op=replace(op, grid=None),
                bits=_TRIAL_BITS,
                sensitivity=self._sensitivities.get(op),
            )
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
        return self._refit({op: 8 for op in self._adapted.graph if isinstance(op, Dense)}, {})

    def _refit(self, bits: Mapping[Op, Bits], heard: Mapping[Op, Floats]) -> dict[Op, Rounded]:
        adapted = self._adapted
        return refit(adapted.graph, adapted.formats, bits, self._compiler.stimuli, heard)

    @cached_property
    def _sensitivities(self) -> dict[Op, Floats]:
        return sensitivities(self._adapted.graph, self._compiler.stimuli)

    @waiting("Compressing")
    def _model(self, adapted: Adapted, choice: _Choice) -> Model:
        if choice not in self._rounded:
            self._rounded[choice] = self._refit(choice.bits, self._sensitivities)
        model = self._compiler.model(adapted, self._rounded[choice])
        stored = store_weights(model.stages, adapted.rewrites)
        found = self._original.difference(with_stored_weights(self._compiler.graph, stored))
        bits = 8 * choice.weight_bytes / sum(part.size for part in choice.parts)
        return replace(model, compression=Compression(stored, round(bits, 2), found))


def _error_power(original: Original, changed: Graph, only_durations: bool) -> float:
    if only_durations:
        return (
            marks.DURATION_WEIGHT * (original.duration_error(changed) / marks.DURATION_ERROR) ** 2
        )
    found = original.difference(changed)
    noise = 10 ** ((marks.FRAME_SNR - found["worst_frame_snr_db"]) / 10)
    return float((found["mel_error_db"] / marks.MEL_ERROR) ** 2 + marks.SNR_WEIGHT * noise)


def _resized(model: Model, choice: _Choice) -> Model:
    """The model with the widths of `choice` but the same codes: only its size is right."""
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

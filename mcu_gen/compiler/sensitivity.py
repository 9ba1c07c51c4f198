"""Finds which errors in a layer's outputs are heard, so that rounding can steer clear of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcu_gen.compiler import difference as marks
from mcu_gen.compiler.calibration import sample_columns, within_memory
from mcu_gen.compiler.mel_error import mel_probe
from mcu_gen.graph import reference
from mcu_gen.graph.accuracy import snr_probe
from mcu_gen.graph.gradients import backpropagate, by_row, through_synthesis
from mcu_gen.graph.ops import Dense, Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus
from mcu_gen.progress import progress


def sensitivities(graph: Graph, stimuli: Sequence[Stimulus]) -> dict[Op, Floats]:
    """Return a [rows, rows] matrix S for each dense layer: errors e in its rows cost e' S e.

    S is the mean outer product of the gradients of random sums of what the pass marks measure.
    """
    rng = np.random.default_rng(0)
    result: dict[Op, Floats] = {}
    for stimulus in progress(within_memory(graph, stimuli), "Finding what is heard"):
        for op, gradient in _gradients(graph, stimulus, rng):
            if isinstance(op, Dense):
                rows = _capped(sample_columns(by_row(op, gradient)))
                result[op] = result.get(op, 0) + rows.T @ rows
    if graph.synthesis:
        # Neighbouring bins have much the same phase weights. Rounded alone they get much the same
        # error too, which leaves the spectrum as it is.
        del result[graph.outputs["wave"][1]]
    return result


def _capped(gradients: Floats) -> Floats:
    """No column counts for more than the median one, or a few steep frames would decide all."""
    sizes = np.linalg.norm(gradients, axis=1, keepdims=True)
    capped: Floats = gradients / np.maximum(sizes, np.median(sizes) + 1e-30)
    return capped


def _gradients(
    graph: Graph, stimulus: Stimulus, rng: np.random.Generator
) -> Iterator[tuple[Op, Floats]]:
    values: dict[Op, Floats] = {}

    def keep(op: Op, _inputs: list[Floats], value: Floats) -> Floats:
        return values.setdefault(op, value)

    if graph.timing:
        frames = reference.exact_durations(graph, stimulus.ids, watcher=keep)
        # The stage gives logarithms, so a long token's error counts for more.
        last = {graph.outputs["duration"][0]: (frames * rng.standard_normal(len(frames)))[:, None]}
        yield from backpropagate(values, stimulus, last)
        values.clear()
    gradient = _probe(reference.synthesize(graph, stimulus, keep), graph, rng)
    outputs = graph.outputs["wave"]
    gradients: Sequence[Floats] = [gradient[:, None]]
    if graph.synthesis:
        magnitude, phase = outputs
        gradients = through_synthesis(graph.synthesis, values[magnitude], values[phase], gradient)
    last = dict(zip(outputs, gradients, strict=True))
    yield from backpropagate(values, stimulus, last)


def _probe(samples: Floats, graph: Graph, rng: np.random.Generator) -> Floats:
    """A random gradient at the samples, in which the mel error and the SNR count by their marks."""
    mel = mel_probe(samples, graph.sample_rate, graph.hop, rng) / marks.MEL_ERROR
    snr_weight: float = (marks.SNR_WEIGHT * 10 ** (marks.FRAME_SNR / 10)) ** 0.5
    return mel + snr_weight * snr_probe(samples, graph.hop, rng)

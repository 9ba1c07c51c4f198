"""Rounds a graph's layers in running order, each fitted anew to make up for those before it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from mcu_gen.compiler.calibration import Moments, sample_columns, sample_inputs, within_memory
from mcu_gen.compiler.formats import Format, find_readers
from mcu_gen.compiler.quantize import round_layer
from mcu_gen.compiler.rounding import Bits, Rounded, Rounding
from mcu_gen.graph.ops import Add, Dense, Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus, Walk
from mcu_gen.progress import progress

# Keeps a fit near the trained weights, as a share of each input's variance.
_RIDGE = 0.003
_DAMPING = 3e-4
_SPLICED_UTTERANCES, _IDS_A_PIECE = 60, 6

Values = dict[Op, list[Floats]]  # for each utterance


def refit(
    graph: Graph,
    formats: Mapping[Op, Format],
    bits: Mapping[Op, Bits],
    stimuli: Sequence[Stimulus],
    sensitivities: Mapping[Op, Floats],
) -> dict[Op, Rounded]:
    """Return the layers in `bits`, rounded to that many.

    The float graph and the rounded one run side by side. Each layer is fitted by least squares,
    from its inputs in the rounded graph to its outputs in the float graph, and then rounded.
    """
    readers = find_readers(graph)
    unread = Counter({op: len(readers[op]) for op in graph})
    exact: Values = {}
    actual: Values = {}
    result: dict[Op, Rounded] = {}
    order = [(stage, op) for stage in graph.outputs for op in graph.stage(stage)]
    walks = {
        stage: [Walk(graph, each) for each in _utterances(graph, stage, stimuli)]
        for stage in graph.outputs
    }
    for stage, op in progress(order, "Refitting"):
        exact[op], changed = _run(op, op, stage, walks[stage], exact), op
        if op in bits:
            assert isinstance(op, Dense)
            rounding = _fit(op, bits[op], _residual(op, readers[op]), exact, actual)
            rounding = replace(rounding, sensitivity=sensitivities.get(op))
            result[op] = rounded = round_layer(rounding, formats[op.inputs[0]])
            changed = replace(op, weight=rounded.weight, bias=rounded.bias)
        actual[op] = _run(op, changed, stage, walks[stage], actual) if readers[op] else []
        unread.subtract(op.inputs)
        for done in [each for each in exact if not unread[each]]:
            del exact[done], actual[done]
    return result


def _utterances(graph: Graph, stage: str, stimuli: Sequence[Stimulus]) -> Sequence[Stimulus]:
    """Those that a stage is fitted on. They begin with those of the stage that reads it."""
    if stage == "wave":
        return within_memory(graph, stimuli)
    if stage == "frame":
        return stimuli
    # Sentences have few tokens beside the weights to fit.
    return [*stimuli, *_spliced(stimuli)]


def _spliced(stimuli: Sequence[Stimulus]) -> Iterator[Stimulus]:
    """New utterances, each as long as one of `stimuli` and made of random pieces of them all."""
    rng = np.random.default_rng(0)
    # The first and last tokens mark an utterance's ends, and stay where they are.
    tokens = [np.stack([each.ids, each.durations]) for each in stimuli]
    inner = np.hstack([each[:, 1:-1] for each in tokens])
    for pattern in islice(cycle(tokens), _SPLICED_UTTERANCES):
        length = pattern.shape[1]
        starts = rng.integers(0, max(inner.shape[1], 1), length // _IDS_A_PIECE + 1)
        # Piper puts a blank after each phoneme, so pieces start at even places.
        chosen = (starts[:, None] // 2 * 2 + np.arange(_IDS_A_PIECE)).ravel()[: length - 2]
        middle = inner.take(chosen, axis=1, mode="wrap")
        ids, durations = np.hstack([pattern[:, :1], middle, pattern[:, -1:]])
        yield Stimulus(ids, durations)


def _run(op: Op, changed: Op, stage: str, walks: list[Walk], values: Values) -> list[Floats]:
    return [
        walk.value(changed, stage, [values[source][index] for source in op.inputs])
        for index, walk in enumerate(walks)
    ]


def _residual(op: Dense, readers: list[Op]) -> Op | None:
    """The value that `op` is added to, if any. The layer can make up for its errors too."""
    match readers:
        case [Add(gains=(1, 1), inputs=(residual, branch))] if branch is op and op.upsample == 1:
            return residual
    return None


def _fit(op: Dense, bits: Bits, residual: Op | None, exact: Values, actual: Values) -> Rounding:
    (source,), weight = op.inputs, op.weight.reshape(len(op.weight), -1)
    depth = weight.shape[1]
    moments = Moments(0, np.zeros(depth), np.zeros((depth, depth)))
    errors = Moments(0, np.zeros(len(weight)), np.zeros((len(weight), depth)))
    for index, (wanted, given) in enumerate(zip(exact[source], actual[source], strict=True)):
        inputs = sample_inputs(op, given)
        error = sample_inputs(op, wanted - given) @ weight.T
        if residual:
            error += sample_columns(exact[residual][index] - actual[residual][index])
        moments.add(Moments.of(inputs))
        errors.add(Moments(len(error), error.sum(axis=0), error.T @ inputs))

    covariance = moments.covariance
    variances = np.diag(covariance)
    ridge = (_RIDGE + depth / moments.count) * variances + 1e-6 * variances.mean() + 1e-30
    with_inputs = errors.products / errors.count - np.outer(errors.mean, moments.mean)
    change = np.linalg.solve(covariance + np.diag(ridge), with_inputs.T).T
    fitted = replace(
        op,
        weight=op.weight + change.reshape(op.weight.shape),
        bias=op.bias + errors.mean - change @ moments.mean,
        grid=None,
    )
    return Rounding(fitted, bits, moments, _DAMPING, may_widen=False)

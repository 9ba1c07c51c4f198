"""Rounds a graph's layers in running order, each fitted anew to make up for those before it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mcu_gen.compiler.calibration import Moments, sample_columns, sample_inputs
from mcu_gen.compiler.formats import Format, find_readers
from mcu_gen.compiler.quantize import round_layer
from mcu_gen.compiler.rounding import Bits, Rounded, Rounding
from mcu_gen.graph.ops import Add, Dense, Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus, Walk
from mcu_gen.progress import progress

# Keeps a fit near the trained weights, as a share of each input's variance.
_RIDGE = 0.003
_DAMPING = 3e-4
# Layers at the audio rate have columns enough in this many frames, and more would fill the memory.
_WAVEFORM_FRAMES = 600
_SPLICED, _SPLICE_IDS = 60, 6

Values = dict[Op, list[Floats]]  # for each utterance


def refit(
    graph: Graph, formats: Mapping[Op, Format], bits: Mapping[Op, Bits], stimuli: Sequence[Stimulus]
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
            result[op] = rounded = round_layer(rounding, formats[op.inputs[0]])
            changed = replace(op, weight=rounded.weight, bias=rounded.bias)
        actual[op] = _run(op, changed, stage, walks[stage], actual) if readers[op] else []
        unread.subtract(op.inputs)
        for done in [each for each in exact if not unread[each]]:
            del exact[done], actual[done]
    return result


def _utterances(graph: Graph, stage: str, stimuli: Sequence[Stimulus]) -> Sequence[Stimulus]:
    """Those that a stage is fitted on. They begin with those of the stage that reads it."""
    if stage == "wave" and not graph.synthesis:
        frames = np.cumsum([each.durations.sum() for each in stimuli])
        return stimuli[: 1 + int(np.searchsorted(frames, _WAVEFORM_FRAMES))]
    if stage in ("frame", "wave"):
        return stimuli
    # Sentences have few tokens beside the weights to fit, so pieces of them are spliced into more.
    assert graph.timing
    rng = np.random.default_rng(0)
    ids = np.hstack([each.ids[1:-1] for each in stimuli])
    durations = np.hstack([each.durations[1:-1] for each in stimuli])
    spliced = []
    for frame in (stimuli[index % len(stimuli)] for index in range(_SPLICED)):
        starts = rng.integers(0, max(len(ids), 1), len(frame.ids) // _SPLICE_IDS + 1) // 2 * 2
        chosen = (starts[:, None] + np.arange(_SPLICE_IDS)).ravel()[: len(frame.ids) - 2]
        spliced.append(
            Stimulus(
                np.r_[frame.ids[0], ids.take(chosen, mode="wrap"), frame.ids[-1]],
                np.r_[frame.durations[0], durations.take(chosen, mode="wrap"), frame.durations[-1]],
            )
        )
    return [*stimuli, *spliced]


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
    return Rounding(fitted, bits, moments, _DAMPING)

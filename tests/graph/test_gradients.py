"""Backpropagation, against the change that a small step in each layer's bias really makes."""

from dataclasses import replace

import numpy as np
import pytest

import synthetic
from mcu_gen.graph import reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.gradients import backpropagate, by_row, through_synthesis
from mcu_gen.graph.ops import FFT_SIZE, Dense
from mcu_gen.graph.reference import Stimulus

STIMULUS = Stimulus(np.arange(1, 7), np.array([2, 1, 3, 1, 2, 2]))
STEP = 1e-7


def values_of(graph):
    values = {}
    reference.synthesize(graph, STIMULUS, lambda op, _, value: values.setdefault(op, value))
    return values


@pytest.mark.parametrize(
    "voice",
    [
        lambda: synthetic.nano_voice(1, blocks=1),
        lambda: synthetic.piperlite_voice(1, decoder=synthetic.POST_FILTER),
    ],
    ids=["nano", "piperlite"],
)
def test_the_gradient_at_every_dense_layer(voice):
    graph, rng = build_graph(voice()), np.random.default_rng(0)
    values = values_of(graph)
    last = {op: rng.normal(size=values[op].shape) for op in graph.outputs["wave"]}

    def total(graph):
        found, outputs = values_of(graph), graph.outputs["wave"]
        return sum(
            np.sum(found[op] * each) for op, each in zip(outputs, last.values(), strict=True)
        )

    before, gradients = total(graph), dict(backpropagate(values, STIMULUS, last))
    for op in (op for op in values if isinstance(op, Dense)):
        step = STEP * rng.normal(size=op.bias.shape)
        change = total(graph.with_changes({op: {"bias": op.bias + step}})) - before
        assert np.sum(by_row(op, gradients[op]) @ step) == pytest.approx(change, rel=0.01), op.name


@pytest.mark.parametrize("rate", [24000, 12000])
def test_the_gradient_through_the_inverse_stft(rate):
    graph, rng = build_graph(synthetic.nano_voice(1, blocks=1), rate), np.random.default_rng(0)
    graph = replace(graph, synthesis=replace(graph.synthesis, dc_pole=None))
    values, before = values_of(graph), reference.synthesize(graph, STIMULUS)
    probe = np.pad(rng.normal(size=len(before) - 2 * graph.hop), graph.hop)
    outputs = graph.outputs["wave"]
    gradients = through_synthesis(graph.synthesis, *(values[op] for op in outputs), probe)
    # A bin stands for two, and squared Hann windows add up to 1.5.
    factor = 2 / FFT_SIZE / 1.5
    for op, gradient in zip(outputs, gradients, strict=True):
        step = STEP * rng.normal(size=op.bias.shape)
        after = reference.synthesize(graph.with_changes({op: {"bias": op.bias + step}}), STIMULUS)
        assert factor * np.sum(gradient @ step) == pytest.approx(probe @ (after - before), rel=0.01)

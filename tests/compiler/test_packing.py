"""The constants' layout, read back the way that `tts_kernels.h` describes it."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synthetic
from mcu_gen.compiler.model import Compiler
from mcu_gen.compiler.packing import pack_constants
from mcu_gen.compiler.schedule import Passes, make_plan
from mcu_gen.targets import kernels

KERNELS = [value for value in vars(kernels).values() if isinstance(value, kernels.Kernels)]
VOICES = {
    "nano": lambda: synthetic.nano_voice(1),
    "piperlite": lambda: synthetic.piperlite_voice(1, decoder=synthetic.POST_FILTER),
}
VECTOR_BYTES = 16


@cache
def model_of(family):
    return Compiler(VOICES[family]()).sketch()


@cache
def packed(family, core, frames=4):
    model = model_of(family)
    plan = make_plan(model.graph, model.stages, core, Passes(frames, 1))
    return plan, pack_constants(plan)


def weights_of(layer, constants):
    return constants.arrays["weights16" if layer.wide else "weights8"][constants.weights[layer] :]


def read_rows(step, core, constants):
    """A dense layer's [rows, depth], a weight at a time."""
    layer, depth = step.layer, step.runs * step.run_length
    piece = core.wide_tile_depth if layer.wide else core.tile_depth
    row, at = np.indices((step.stride * step.upsample, depth))
    tile, within = np.divmod(row, core.tile_rows)
    place = (tile * depth + at - at % piece) * core.tile_rows + within * piece + at % piece
    stored = weights_of(layer, constants)[place].astype(np.int64)
    unit = 256 if layer.wide else 1
    return (stored + (128 - core.weight_offset) * unit) % (256 * unit) - 128 * unit


@settings(max_examples=40)
@given(st.sampled_from(list(VOICES)), st.sampled_from(KERNELS), st.integers(0, 2**32))
def test_packed_rows_give_the_layer_s_sums_whatever_the_padding_holds(family, core, seed):
    plan, constants = packed(family, core)
    for step in (step for step in plan.steps if step.layer.kind == "dense"):
        layer, stride = step.layer, step.inputs[0].stride
        _, taps, channels = layer.weights.shape
        memory = np.random.default_rng(seed).integers(-32768, 32768, 8192)
        seen = [memory[tap * step.run_stride :][:channels] for tap in range(taps)]
        runs = [memory[run * step.run_stride :][: step.run_length] for run in range(step.runs)]
        assert channels <= stride <= step.run_stride

        sums = (read_rows(step, core, constants) @ np.concatenate(runs)).reshape(step.upsample, -1)
        expected = np.einsum("rtc,tc->r", layer.weights, seen).reshape(step.upsample, -1)
        assert np.array_equal(sums[:, : layer.op.channels], expected)
        assert not sums[:, layer.op.channels :].any()


@pytest.mark.parametrize("core", KERNELS, ids=lambda core: core.name)
@pytest.mark.parametrize("family", VOICES)
def test_weights_are_aligned_and_a_load_ahead_stays_within_them(family, core):
    plan, constants = packed(family, core)
    ends = {"weights8": 0, "weights16": 0}
    for step in (step for step in plan.steps if step.layer.weights is not None):
        layer = step.layer
        name = "weights16" if layer.wide else "weights8"
        size = constants.arrays[name].itemsize
        assert constants.weights[layer] * size % VECTOR_BYTES == 0
        dense = step.stride * step.upsample * step.runs * step.run_length
        count = dense if layer.kind == "dense" else layer.weights.size
        ends[name] = max(ends[name], (constants.weights[layer] + count) * size)
    for name, end in ends.items():
        assert end + VECTOR_BYTES <= constants.arrays[name].nbytes


@pytest.mark.parametrize("core", KERNELS, ids=lambda core: core.name)
def test_each_row_has_its_multiplier_and_depthwise_weights_go_by_tap(core):
    plan, constants = packed("nano", core)
    steps = [step for step in plan.steps if step.layer.multipliers is not None]
    assert {step.layer.kind for step in steps} == {"dense", "depthwise", "norm"}
    for step in steps:
        layer, padding = step.layer, (0, step.stride - step.layer.op.channels)
        for name in "multipliers", "biases":
            stored = constants.arrays[name][constants.rows[layer] :][: step.stride]
            if name == "biases" and stored.dtype == np.int16:
                stored = stored.astype(np.int64) << layer.bias_shift
            assert np.array_equal(stored, np.pad(getattr(layer, name), padding))
        if layer.kind == "depthwise":
            stored = weights_of(layer, constants)[: step.runs * step.stride]
            expected = np.pad(layer.weights[:, :, 0].T, [(0, 0), padding])
            assert np.array_equal(stored, expected.ravel())


def test_tables_read_back_and_equal_ones_share_a_place():
    plan, constants = packed("nano", kernels.DSP)
    tables = [step.layer for step in plan.steps if step.layer.kind == "table"]
    for layer in tables:
        assert np.array_equal(weights_of(layer, constants)[: layer.weights.size], layer.weights)
    different = {layer.weights.tobytes() for layer in tables}
    assert len({constants.weights[layer] for layer in tables}) == len(different) < len(tables)


def test_the_layout_does_not_depend_on_the_passes():
    few, many = (packed("piperlite", kernels.HELIUM, frames)[1] for frames in (4, 16))
    assert (few.weights, few.rows) == (many.weights, many.rows)
    assert all(np.array_equal(array, many.arrays[name]) for name, array in few.arrays.items())

"""Schedules, for every core's layout and any size of pass."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcu_gen.compiler.arena import ALIGNMENT, round_up
from mcu_gen.compiler.bit_packing import GROUP
from mcu_gen.compiler.cost import STACK_BYTES
from mcu_gen.compiler.model import Compiler
from mcu_gen.compiler.schedule import Extras, Passes, lay_out, make_plan
from mcu_gen.targets import kernels
from mcu_gen.voices import load_voice
from runtime_rig import sketch

KERNELS = [value for value in vars(kernels).values() if isinstance(value, kernels.Kernels)]
FAMILIES = ["nano", "piperlite", "vocos"]
VECTOR_BYTES = 16
READER_STACK_BYTES = 640


def plan_of(family, core, frames, wave, extras=Extras()):  # noqa: B008
    model = sketch(family)
    passes = Passes(frames, min(wave, frames))
    return lay_out(make_plan(model.graph, model.stages, core, passes, extras))


# The arguments of plan_of. A plan itself would take for ever to print.
choices = st.tuples(
    st.sampled_from(FAMILIES),
    st.sampled_from(KERNELS),
    st.integers(1, 32),
    st.integers(1, 16),
    st.builds(Extras, st.sampled_from([None, 32000]), st.sampled_from([0, 40]), st.just(3000)),
)


def columns_read(step, column, index):
    """The columns of an input that a layer's `column` depends on, by the operator's definition."""
    op = step.layer.convolution
    if index or not op:
        return [column]
    centre = (column + getattr(op, "crop", 0)) // step.upsample
    taps = op.weight.shape[1]
    return [centre + (tap - (taps - 1 - op.lookahead)) * op.dilation for tap in range(taps)]


@given(choices)
@settings(max_examples=40)
def test_a_layer_finds_the_columns_that_it_depends_on(choice):
    """The columns that it reads are made, and are still in the source's history."""
    plan = plan_of(*choice)
    for step in plan.steps:
        count = plan.columns(step) * step.upsample
        for index, source in enumerate(step.inputs):
            oldest = min(columns_read(step, -step.lag, index))
            newest = max(columns_read(step, count - 1 - step.lag, index))
            assert newest < plan.columns(source) * source.upsample - source.lag
            assert oldest >= -source.lag - source.history
            assert step.input(index) == source.output + 2 * source.stride * (oldest + source.lag)


@given(choices)
@settings(max_examples=40)
def test_nothing_is_overwritten_before_its_last_use(choice):
    """Plays two passes of each stage on an arena whose bytes say who wrote them last."""
    plan = plan_of(*choice)
    arena, numbers = np.full(plan.arena_bytes, -1), {step: n for n, step in enumerate(plan.steps)}

    def span(step):
        size = 2 * plan.columns(step) * step.upsample * step.stride
        return slice(step.output - step.history_bytes, step.output + size)

    def holds(place, step):
        return np.all(arena[place] == numbers[step])

    for stage in dict.fromkeys(step.stage for step in plan.steps):
        steps = [step for step in plan.steps if step.stage == stage]
        for again in (False, True):
            for step in steps:
                assert all(holds(span(source), source) for source in step.inputs)
                for role, buffer in step.buffers.items():
                    place = slice(buffer.offset, buffer.end)
                    if role == "history":
                        assert not again or holds(place, step)
                    arena[span(step) if role == "output" else place] = numbers[step]
    for step in plan.steps:
        if step.history and step.stage != "duration":
            assert holds(slice(step.buffers["history"].offset, step.buffers["history"].end), step)


def repacks_behind_its_input(plan, step):
    padded = round_up(plan.columns(step), plan.kernels.column_multiple)
    width, depth = min(plan.kernels.tile_columns, padded), step.runs * step.run_length
    return plan.kernels.work_per_column and all(
        step.buffers["work"].offset + plan.kept_bytes(step) + 2 * (column + width) * depth
        <= step.input(0) + 2 * column * step.inputs[0].stride
        for column in range(0, min(plan.columns(step), plan.kernels.block_columns), width)
    )


@given(choices)
@settings(max_examples=40)
def test_buffers_in_use_together_overlap_only_where_the_kernels_allow(choice):
    plan = plan_of(*choice)
    allowed = set()
    for step in plan.steps:
        sources = [source.buffers["output"] for source in step.inputs]
        if len(sources) == 2 and step.output == step.input(1):
            allowed.add(frozenset([step.buffers["output"], sources[1]]))
        if "work" in step.buffers and repacks_behind_its_input(plan, step):
            allowed.add(frozenset([step.buffers["work"], sources[0]]))
    for one, other in combinations(plan.buffers, 2):
        together = max(one.first, other.first) <= min(one.last, other.last)
        if together and frozenset([one, other]) not in allowed:
            assert min(one.end, other.end) <= max(one.offset, other.offset)
    assert plan.fixed["state"].offset == 0


def test_a_kernel_that_reads_past_its_input_stays_in_the_arena():
    """It reads whole tiles of columns and whole runs, and may load one vector ahead."""
    # With real kernels, other buffers mostly happen to lie behind the input.
    cores = [*KERNELS, replace(kernels.RV32, tile_columns=256, block_columns=256, block_rows=4)]
    beyond_every_buffer = 0
    for plan in (plan_of(f, k, n, 1) for f in FAMILIES for k in cores for n in (1, 16)):
        for step in (step for step in plan.steps if step.layer.kind == "dense"):
            columns = round_up(plan.columns(step), plan.kernels.tile_columns)
            values = (columns - 1) * step.inputs[0].stride + (step.runs - 1) * step.run_stride
            end = step.input(0) + 2 * (values + step.run_length) + VECTOR_BYTES
            # Up to ALIGNMENT - 1 bytes go to align an arena.
            assert end <= plan.arena_bytes - (ALIGNMENT - 1)
            beyond_every_buffer += end > max(buffer.end for buffer in plan.buffers)
    assert beyond_every_buffer


@pytest.mark.parametrize(("frames", "columns"), [(1, 2), (3, 4), (8, 8), (12, 14), (32, 18)])
def test_the_dsp_workspace_holds_the_padded_columns_and_any_kept_weights(frames, columns):
    steps = [
        step for step in plan_of("nano", kernels.DSP, frames, 1).steps if step.stage == "frame"
    ]
    narrow = [step for step in steps if step.layer.kind == "dense" and not step.layer.wide]
    assert {step.buffers["work"].size / (2 * step.run_length) for step in narrow} == {columns}


@cache
def half_rate_sketch():
    return Compiler(load_voice("starter"), 12000).sketch()


def packed_plan(core, frames):
    model = half_rate_sketch()
    stages = {
        name: [replace(layer, packed_bits=(4,) * (layer.kind == "dense")) for layer in layers]
        for name, layers in model.stages.items()
    }
    return lay_out(make_plan(model.graph, stages, core, Passes(frames, 2), Extras(12000, 40, 2048)))


@pytest.mark.parametrize("frames", [2, 16])
def test_unpacked_rows_have_room_for_whole_groups_and_a_load_ahead(frames):
    plan = packed_plan(kernels.DSP, frames)
    written = round_up(GROUP - 1 + plan.unpacked_weights, GROUP)
    assert plan.fixed["unpacked"].size >= written + VECTOR_BYTES


def test_a_compressed_voice_that_reads_text_runs_in_16_kilobytes():
    assert packed_plan(kernels.DSP, 2).arena_bytes + STACK_BYTES + READER_STACK_BYTES <= 16_000


def test_a_readers_workspace_takes_the_bytes_of_the_layers():
    plain, reading = (
        plan_of("nano", kernels.DSP, 16, 4, e) for e in (Extras(), Extras(None, 64, 4000))
    )
    assert reading.arena_bytes <= plain.arena_bytes + 64 + 32

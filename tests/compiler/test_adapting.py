"""Voices with outliers build and pass, and only they pay for it."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import awkward
import mcu_gen
import synthetic
from mcu_gen.compiler.calibration import calibrate
from mcu_gen.compiler.model import Compiler
from mcu_gen.compiler.quantize import TOLERANCE
from mcu_gen.compiler.rewrites import Detour, Split, propose_rewrites, rewrite
from mcu_gen.graph import reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.reference import Stimulus

EVERY_REMEDY = [
    awkward.loud_block("acoustic.frame_blocks.0", 300),
    awkward.loud_channel("decoder.blocks.0", 1000),
    awkward.always_on("decoder.blocks.1", 3000, read=0.03),
    awkward.outlier_channel("acoustic.token_blocks", 3, 300),
    awkward.untrained_row(1000),
]


def layers_of(voice):
    model = next(Compiler(voice).models())
    return model, {layer.name: layer for stage in model.stages.values() for layer in stage}


def test_the_starter_needs_nothing(starter_build):
    assert starter_build().manifest.program["adaptations"] == []


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("loud-last-block", "decoder.blocks.3: the residual is added"),
        ("loud-channel", "decoder.blocks.3.residual: large channels"),
        ("always-on-unit", "decoder.blocks.0: large hidden units (1 of 186) are left out"),
        ("outlier-channel", "acoustic.frame_input_proj: large channels (1 of 31)"),
        ("untrained-row", "acoustic.embedding: rows that no text reaches saturate (ids 0)"),
    ],
)
def test_the_starter_with_an_outlier(starter_build, tmp_path, name, remedy):
    voice = awkward.changed(mcu_gen.load_voice("starter"), *awkward.HARD[name])
    manifest = mcu_gen.build("host", voice, tmp_path, text="none").manifest
    assert any(note.startswith(remedy) for note in manifest.program["adaptations"])
    assert manifest.accuracy["worst_frame_snr_db"] >= 40
    assert manifest.weight_bytes <= 1.04 * starter_build().manifest.weight_bytes


def draw_voice(seed):
    """A generated voice of random widths, with three random changes of 10 to 1,000 times."""
    rng = np.random.default_rng(seed)

    def between(low, high):
        return int(rng.integers(low, high + 1))

    voice = synthetic.nano_voice(
        seed,
        dim=between(12, 40),
        blocks=between(1, 3),
        pw_hidden=between(20, 70),
        duration={"hidden": between(6, 16), "depth": between(1, 2)},
        acoustic={"hidden": between(8, 24), "token_depth": 1, "depth": between(1, 2)},
    )

    def block(stack=("acoustic", "decoder")):
        return str(rng.choice(awkward.blocks(voice.tensors, stack)))

    kinds = [
        lambda size: awkward.loud_block(block(), size),
        lambda size: awkward.loud_channel(block("decoder"), size**0.7, between(0, 3)),
        lambda size: awkward.always_on(block(""), 10 * size, rng.choice([0, 0.02])),
        lambda size: awkward.loud_unit(block(""), between(0, 99), size),
        lambda size: awkward.outlier_channel(rng.choice(list(awkward.STREAMS)), seed, size),
        lambda size: awkward.outlier_norm(between(0, 99), size),
        awkward.untrained_row,
    ]
    chosen = rng.choice(len(kinds), 3, replace=False)
    return awkward.changed(voice, *(kinds[each](10 ** rng.uniform(1, 3)) for each in chosen))


@given(st.integers(0, 2**16))
@settings(max_examples=6, phases=[Phase.generate])
def test_any_mix_of_outliers(tmp_path_factory, seed):
    build = mcu_gen.build("host", draw_voice(seed), tmp_path_factory.mktemp("mix"), text="none")
    assert build.manifest.accuracy["worst_frame_snr_db"] >= 36


@pytest.mark.parametrize("target", ["esp32", "cortex-m4"])
def test_every_remedy_speaks_over_serial(tmp_path, target):
    voice = awkward.changed(synthetic.nano_voice(2), *EVERY_REMEDY)
    build = mcu_gen.build(target, voice, tmp_path, text="none")
    notes = "\n".join(build.manifest.program["adaptations"])
    for remedy in ("get layers of their own", "is added", "is rescaled", "large channels"):
        assert remedy in notes
    on_board, on_host = (
        mcu_gen.say("Battery low.", build, out=tmp_path / f"{emulate}.wav", emulate=emulate)
        for emulate in (True, False)
    )
    assert on_board.path.read_bytes() == on_host.path.read_bytes()


def test_rewrites_leave_the_float_result_alone():
    voice = awkward.changed(
        synthetic.nano_voice(2), *EVERY_REMEDY, awkward.always_on("acoustic.token_blocks.1", 500)
    )
    graph, stimulus = build_graph(voice), Stimulus(np.arange(1, 21), np.full(20, 3))
    rewrites = list(propose_rewrites(graph, calibrate(graph, [stimulus])))
    assert {each.drops for each in rewrites if isinstance(each, Split)} == {False, True}
    assert any(isinstance(each, Detour) for each in rewrites)
    before, after = (reference.synthesize(g, stimulus) for g in (graph, rewrite(graph, rewrites)))
    assert_allclose(after, before, atol=1e-8)


def test_a_loud_dead_unit_leaves_the_other_rows_their_precision():
    voice, name = synthetic.nano_voice(3), "decoder.blocks.0.pwconv1"
    voice.tensors[f"{name}.weight"][0] *= 2**9
    voice.tensors[f"{name}.bias"][0] = -1e5
    model, layers = layers_of(voice)
    assert name in model.widened
    assert layers[name].error <= TOLERANCE


def test_a_table_grows_until_it_follows_its_curve():
    voice, name = synthetic.nano_voice(3), "decoder.blocks.0.pwconv1"
    voice.tensors[f"{name}.weight"] *= 2**8
    _, layers = layers_of(voice)
    table, codes = layers[f"{name}.gelu"], np.arange(-32768, 32768)
    exact = table.op.function(codes * layers[name].format.scale) / table.format.scale
    actual = np.interp(codes, np.arange(-32768, 32769, 2**table.spacing), table.weights)
    assert table.spacing < 6
    assert np.abs(actual - np.clip(exact, -32767, 32767)).max() <= 1.5


def test_an_unreached_embedding_row_changes_no_other():
    voice, name = synthetic.nano_voice(3), "acoustic.embedding"
    tables = [
        layers_of(awkward.changed(voice, awkward.untrained_row(spread)))[1][name].weights
        for spread in (1e3, 1e5)
    ]
    assert_array_equal(tables[0][1:], tables[1][1:])
    assert np.abs(tables[0][1:]).max() > 32767 / 5

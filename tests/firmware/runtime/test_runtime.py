"""The emitted C on the host: its promises about samples, memory and bad calls."""

import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcu_gen
import synthetic
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.targets import TARGETS
from tools import HELLO, STRICT, fuzz, require

utterances = st.lists(st.integers(0, 61), min_size=2, max_size=40)


@pytest.fixture(scope="module")
def engines(family_build):
    return lambda family, **options: mcu_gen.Engine(family_build(family, **options))


@pytest.fixture(scope="module")
def starter(starter_build):
    return mcu_gen.Engine(starter_build())


@pytest.mark.parametrize("family", ["nano", "piperlite"])
@given(ids=utterances, block=st.integers(1, 700))
@settings(max_examples=15)
def test_any_read_size_gives_the_same_samples(engines, family, ids, block):
    engine = engines(family)
    whole = engine.speak(ids)
    assert len(whole) == 256 * (sum(engine.durations) - (family == "nano"))
    assert np.array_equal(np.concatenate(list(engine.stream(ids, block=block))), whole)


def test_an_utterance_owes_nothing_to_the_one_before(starter):
    first = starter.speak(HELLO)
    next(starter.stream([1, *[36] * 100, 2], mcu_gen.Options(seed=9), block=5000))
    assert np.array_equal(starter.speak(HELLO), first)


def test_a_stream_that_was_overtaken_takes_no_samples_from_the_next(starter):
    expected = starter.speak(np.array(HELLO), mcu_gen.Options(speed=np.int64(100)))
    old, new = starter.stream([1, 36, 2]), starter.stream(HELLO)
    with pytest.raises(mcu_gen.McuGenError, match="another utterance"):
        next(old)
    assert np.array_equal(np.concatenate(list(new)), expected)


@pytest.mark.parametrize("ram", ["20K", "24K", "64K"])
def test_ram_changes_no_sample(starter_build, ram):
    build, usual = starter_build("cortex-m4", ram=ram).manifest, starter_build().manifest
    assert build.arena_bytes + build.estimates["stack_bytes"] <= int(ram[:-1]) * 1024
    assert build.program["passes"] != usual.program["passes"]
    assert build.checksums == usual.checksums


@pytest.mark.parametrize("family", ["nano", "piperlite", "vocos"])
def test_the_smallest_ram_that_a_refusal_names_works(family_build, family):
    with pytest.raises(mcu_gen.McuGenError, match=r"--ram \d+") as refusal:
        family_build(family, ram=1000)
    smallest = int(str(refusal.value).split()[-1].rstrip("."))
    build = family_build(family, ram=smallest)
    assert build.manifest.checksums == family_build(family).manifest.checksums


@pytest.mark.parametrize("speed", [50, 100, 200])
@pytest.mark.parametrize(
    "ids",
    [
        [36, 36],
        [1, 36, 2],
        [0] * 207,
        [30] * 207,
        [54] * 207,
        [1, 4, 9, 8, 12, 59, 2],
        [61, 0] * 99,
    ],
)
def test_strange_utterances_never_burst(starter, ids, speed):
    actual = starter.speak(ids, mcu_gen.Options(speed=speed)) / 32768
    graph = build_graph(mcu_gen.load_voice("starter"))
    expected = reference.synthesize(graph, Stimulus(np.array(ids), np.array(starter.durations)))
    loudest = [np.sqrt(np.mean(x.reshape(-1, 256) ** 2, axis=1)).max() for x in (actual, expected)]
    assert loudest[0] <= 1.5 * loudest[1] + 1e-4


def test_volume_is_a_plain_gain_until_a_peak_needs_the_limiter(starter):
    usual = starter.speak(HELLO).astype(int)
    for volume in (25, 150):
        scaled = starter.speak(HELLO, mcu_gen.Options(volume=volume))
        assert np.abs(scaled - usual * volume / 100).max() <= 1.5


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ([], "2 to 207 ids"),
        ([1], "2 to 207 ids"),
        ([3] * 208, "this has 208"),
        ([1, 62, 2], "no id 62"),
        ([1, 300, 2], "no id 300"),
        ([1, -1, 2], "no id -1"),
        ("hello", "whole numbers"),
    ],
)
def test_bad_ids(starter, ids, message):
    with pytest.raises(mcu_gen.McuGenError, match=message):
        starter.speak(ids)


@given(
    seed=st.integers(0, 1000),
    widths=st.lists(st.integers(3, 40), min_size=4, max_size=4),
    kernels=st.lists(st.sampled_from([1, 3, 5, 7, 9]), min_size=3, max_size=3),
    target=st.sampled_from([name for name, target in TARGETS.items() if not target.port]),
    ids=utterances,
)
@settings(max_examples=6)
def test_random_widths(tmp_path_factory, seed, widths, kernels, target, ids):
    voice = synthetic.nano_voice(
        seed,
        dim=widths[0] + 8,
        pw_hidden=widths[1],
        dw_kernel=kernels[0],
        embed_kernel=kernels[1],
        duration={"hidden": widths[2]},
        acoustic={"hidden": widths[3], "kernel": kernels[2]},
    )
    engine = mcu_gen.Engine(mcu_gen.build(target, voice, tmp_path_factory.mktemp("random")))
    actual = engine.speak(ids) / 32768
    stimulus = Stimulus(np.array(ids), np.array(engine.durations))
    assert accuracy.frame_snr(reference.synthesize(build_graph(voice), stimulus), actual) >= 42


@given(cuts=st.lists(st.integers(0, 70), max_size=12), frames=st.integers(0, 70))
@settings(max_examples=40)
def test_any_cut_of_a_vocoders_input_gives_the_same_samples(engines, cuts, frames):
    engine = engines("vocos")
    mel = np.random.default_rng(frames).normal(-2, 2, (100, frames))
    whole = engine.vocode(mel)
    assert len(whole) == 256 * max(frames - 1, 0)
    pieces = [mel[:, a:b] for a, b in pairwise([0, *sorted(cuts), 70])]
    assert np.array_equal(np.concatenate([whole[:0], *engine.vocode_stream(pieces)]), whole)


@pytest.mark.parametrize("frames", [2, 3, 4, 30])
def test_a_vocoder_is_right_at_both_ends(engines, frames):
    engine = engines("vocos")
    mel = np.random.default_rng(1).normal(-2, 2, (100, frames))
    expected = reference.vocode(build_graph(mcu_gen.load_voice(engine.build.voice)), mel)
    assert accuracy.audible_frame_snrs(expected, engine.vocode(mel) / 32768).min() >= 25


def test_a_vocoder_gives_samples_as_soon_as_they_are_final(engines):
    engine = engines("vocos")
    lookahead = sum(engine.build.manifest.voice_config["lookaheads"])
    pushed = []

    def frames():
        for _ in range(40):
            pushed.append(1)
            yield np.zeros((100, 1))

    assert len(next(engine.vocode_stream(frames()))) == 256
    assert len(pushed) == lookahead + 3


def test_the_starters_decoder_as_a_vocoder(tmp_path):
    build = mcu_gen.build("host", synthetic.starter_as_vocoder(), tmp_path)
    assert build.manifest.accuracy["worst_frame_snr_db"] >= 33


@pytest.mark.emulator
@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
@pytest.mark.parametrize("family", ["nano", "piperlite", "vocos"])
def test_the_c_is_strict_c99_with_no_statics_and_no_library(
    family_build, tmp_path, family, compiler
):
    require(compiler, "nm")
    linked = tmp_path / "all.o"
    flags = [*STRICT, "-Wvla", "-O2", "-fno-stack-protector", "-r", "-nostdlib"]
    subprocess.run([compiler, *flags, *family_build(family).sources, "-o", linked], check=True)
    symbols = [
        line.split()[-2:]
        for line in subprocess.check_output(["nm", linked], text=True).splitlines()
    ]
    assert {name for kind, name in symbols if kind == "U"} <= {"memcpy", "memmove", "memset"}
    assert {kind for kind, _ in symbols} <= set("UTtRr")
    assert all(name.startswith("tts_") for kind, name in symbols if kind in "TR")


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("family", "target"),
    [("nano", "cortex-m4"), ("piperlite", "host"), ("vocos", "host"), ("starter", "host")],
)
def test_no_calls_upset_the_sanitizers(family_build, tmp_path, family, target):
    """For a long run: MCU_GEN_FUZZ_SECONDS=600 pytest -s -k sanitizers tests/firmware/runtime"""
    require("clang-22")
    build = family_build(family, target)
    flags = ["-O1", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    flags += ["-fno-sanitize-coverage=trace-cmp", f"-I{build.src}"]
    fuzzer = Path(__file__).parent / "api_fuzzer.c"
    subprocess.run(["clang-22", *flags, fuzzer, *build.sources], cwd=tmp_path, check=True)
    assert fuzz(tmp_path, 600, "-max_len=64") == 0

"""The accuracy that the docs state, on sentences that neither calibrate nor check a build."""

import numpy as np
import pytest

import mcu_gen
import synthetic
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.text import Frontend
from short_corpus import shorten_corpus
from tools import PIPER_VOICES, ROOT

STARTER = ROOT / "voices" / "starter"
SENTENCES = (STARTER / "recipe" / "test_sentences.txt").read_text("utf-8").splitlines()
E12_WIDTHS = {"dim": 48, "blocks": 4, "pw_hidden": 144, "acoustic": {"hidden": 44, "depth": 3}}
HEART_WIDTHS = {
    "dim": 192,
    "blocks": 5,
    "pw_hidden": 576,
    "duration": {"hidden": 64, "depth": 3},
    "acoustic": {"hidden": 96, "token_depth": 3, "depth": 4},
}


def measure(build, sentences=SENTENCES, options=mcu_gen.Options()):  # noqa: B008
    """The worst frame SNR, each whole SNR, and the share of durations that differ."""
    voice = mcu_gen.load_voice(build.voice)
    graph, engine, frontend = build_graph(voice), mcu_gen.Engine(build), Frontend(voice.config)
    frames, wholes, differing = [], [], []
    for sentence in sentences:
        ids = frontend.ids(sentence)
        actual = engine.speak(ids, options) / 32768
        durations = np.array(engine.durations)
        noise = mcu_gen.board_noise(durations.sum(), graph.noise_channels, options.seed)
        expected = reference.synthesize(graph, Stimulus(np.array(ids), durations, noise))
        expected = np.clip(expected * options.volume / 100, -1, 1)
        frames.append(accuracy.frame_snr(expected, actual))
        wholes.append(accuracy.snr(expected, actual))
        differing += list(durations != reference.durations(graph, ids, options.speed / 100))
    print(f"frame {min(frames):.1f} dB, whole {np.median(wholes):.1f} dB ({min(wholes):.1f} worst)")
    print(f"{sum(differing)} of {len(differing)} durations differ")
    return min(frames), wholes, np.mean(differing)


def test_starter(starter_build):
    frame, wholes, differing = measure(starter_build())
    assert frame >= 42
    assert np.median(wholes) >= 30
    assert differing <= 1 / 200
    assert starter_build().manifest.program["widened"] == []


@pytest.mark.parametrize(("speed", "volume", "seed"), [(50, 30, 0), (200, 150, 2**32 - 1)])
def test_starter_with_options(starter_build, speed, volume, seed):
    options = mcu_gen.Options(speed, volume, seed)
    frame, _, differing = measure(starter_build(), SENTENCES[:10], options)
    assert frame >= 42
    assert differing <= 1 / 200


@pytest.mark.parametrize(
    "config",
    [
        E12_WIDTHS,
        HEART_WIDTHS,
        {"norm": "dyt"},
        {"activation": "relu", "local_features": True, "dw_kernel": 5, "noise_channels": 3},
    ],
)
def test_other_voices_on_the_grid(tmp_path, config):
    build = mcu_gen.build("host", synthetic.nano_voice(7, **config), tmp_path, text="none")
    frame, wholes, differing = measure(build, SENTENCES[:20])
    assert frame >= 42
    assert np.median(wholes) >= 30
    assert differing <= 1 / 200


@pytest.mark.parametrize("name", ["starter", "heart's widths"])
def test_weights_that_were_never_rounded(tmp_path, name):
    starter = name == "starter"
    voice = STARTER / "float" if starter else synthetic.nano_voice(8, False, **HEART_WIDTHS)
    build = mcu_gen.build("host", voice, tmp_path, text="none")
    frame, wholes, differing = measure(build, SENTENCES if starter else SENTENCES[:12])
    assert frame >= 33
    assert np.median(wholes) >= 25
    assert differing <= 1 / 200
    dense = [layer for layer in build.manifest.program["layers"] if layer["kind"] == "dense"]
    assert 0 < len(build.manifest.program["widened"]) < len(dense) - 1


@pytest.mark.parametrize(
    "name",
    [  # Most take a minute to build. The usual run has the one whose build other tests share.
        name if name.startswith("vi") else pytest.param(name, marks=pytest.mark.slow)
        for name in PIPER_VOICES
    ],
)
def test_real_piperlite_voices(piper_build, name):
    build = piper_build(name)
    voice = mcu_gen.load_voice(build.voice)
    assert build.manifest.accuracy["worst_snr_db"] >= 30
    assert build.manifest.arena_bytes <= 256 * 1024
    assert build.manifest.weight_bytes <= 1.3 * sum(t.size for t in voice.tensors.values())
    print(build.manifest.accuracy, build.manifest.arena_bytes, build.manifest.weight_bytes)


def test_piperlite_with_an_adapter(tmp_path, monkeypatch):
    shorten_corpus(monkeypatch)
    voice = synthetic.piperlite_voice(9, acoustic={"adapter": synthetic.ADAPTER})
    _, wholes, _ = measure(mcu_gen.build("host", voice, tmp_path, text="none"), SENTENCES[:3])
    assert min(wholes) >= 30

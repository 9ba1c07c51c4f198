"""The float reference, and the noise that it shares with a board."""

import hashlib
import json
import math
import wave

import numpy as np
import pytest
import sanotts
from sanotts import models, nano, voicepack

import mcu_gen
import synthetic
from mcu_gen.graph import curves, reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.noise import text_seed, upstream_noise
from mcu_gen.graph.reference import Stimulus
from tools import HELLO, PIPER_VOICES

UPSTREAM_SEED = 2236265385529901705


def values(graph, stimulus):
    """Each operator's result, by name."""
    seen = {}
    reference.synthesize(graph, stimulus, lambda op, _, value: seen.setdefault(op.name, value))
    return seen


@pytest.mark.parametrize("ids", [HELLO, [1, 36, 2], [1, *(HELLO[1:-1] * 15)[:205], 2]])
@pytest.mark.parametrize("name", ["starter", "other widths"])
def test_nano_matches_the_makers_package(tmp_path, name, ids):
    voice = mcu_gen.load_voice(name) if name == "starter" else synthetic.nano_voice(3)
    makers = sanotts.Synthesizer(voice_dir=synthetic.save_package(voice, tmp_path))
    weights = nano.NanoWeights(makers.pack.front, makers.pack.dec, makers.pack.offsets)
    graph = build_graph(voice)
    durations = reference.durations(graph, ids)
    assert durations.tolist() == nano.duration_forward(weights, np.array(ids)).tolist()

    noise = upstream_noise(durations.sum(), text_seed("Hello"))
    ours = reference.synthesize(graph, Stimulus(np.array(ids), durations, noise))
    theirs = makers.synthesize_ids(ids, seed=text_seed("Hello")).audio
    assert np.corrcoef(ours, theirs)[0, 1] > 0.99999
    assert np.std(ours) == pytest.approx(np.std(theirs), rel=1e-4)


@pytest.mark.parametrize("decoder", [{}, synthetic.POST_FILTER, {"stage1_branches": [0, 2]}])
def test_piperlite_matches_the_makers_package(tmp_path, decoder):
    voice = synthetic.piperlite_voice(2, decoder=decoder)
    folder = synthetic.save_package(voice, tmp_path)
    pack, graph = voicepack.load_voice(voice_dir=folder), build_graph(mcu_gen.load_voice(folder))

    def part(name):
        return pack.component_tensors(name), pack.component_config(name)

    ids = np.array([1, 0, 20, 0, 125, 0, 128, 0, 14, 0, 2])  # two are beyond an embedding
    durations = models.duration_forward(*part("duration"), ids, length_scale=1.08)
    assert reference.durations(graph, ids).tolist() == durations.tolist()
    latent = models.acoustic_forward(*part("acoustic"), ids, durations)
    theirs = models.decoder_forward(*part("decoder"), latent).ravel()
    np.testing.assert_allclose(reference.speak(graph, ids), theirs, atol=1e-5)


@pytest.mark.parametrize("name", PIPER_VOICES)
def test_real_piperlite_voices_give_the_expected_audio(test_voices, name):
    expected = json.loads((test_voices / "expected" / f"{name}.json").read_bytes())
    with wave.open(str(test_voices / "expected" / f"{name}.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    graph = build_graph(mcu_gen.load_voice(test_voices / name))
    assert reference.durations(graph, expected["ids"]).tolist() == expected["durations"]
    assert np.abs(reference.speak(graph, expected["ids"]) * 32767 - samples).max() <= 1


@pytest.mark.parametrize("rate", [8000, 11025, 12000, 16000, 22050])
@pytest.mark.parametrize("family", ["nano", "vocos"])
def test_a_graph_for_a_lower_rate_is_the_same_signal_band_limited(family, rate):
    voice = getattr(synthetic, f"{family}_voice")(7)
    whole, limited = build_graph(voice), build_graph(voice, rate)
    mel = np.random.default_rng(0).normal(-2, 2, (100, 60))
    stimulus = Stimulus(np.array(HELLO), np.full(len(HELLO), 4), mel=mel)
    theirs, ours = (reference.synthesize(graph, stimulus) for graph in (whole, limited))
    step = 2 if rate <= 12000 else 1
    assert (limited.sample_rate, limited.hop) == (24000 // step, 256 // step)
    assert len(ours) * step == len(theirs)
    assert [op.channels for op in limited.outputs["wave"]] == [limited.synthesis.bins] * 2

    hertz = np.fft.rfftfreq(len(ours), 1 / limited.sample_rate)
    window = np.blackman(len(theirs))
    expected = np.fft.rfft(theirs * window)[: len(hertz)] / step
    actual = np.fft.rfft(ours * window[::step])
    kept = (hertz > 100) & (hertz < 0.44 * rate)
    assert np.linalg.norm((actual - expected)[kept]) < 0.003 * np.linalg.norm(expected[kept])
    # What would alias, against the band just under the cut.
    edge = (hertz > 0.4 * rate) & (hertz < 0.44 * rate)
    assert np.abs(actual[hertz >= 0.499 * rate]).max() < 0.001 * np.abs(actual[edge]).max()


def test_a_higher_rate_leaves_a_gap_for_the_resampler():
    graph = build_graph(synthetic.nano_voice(7), 48000)
    assert graph.sample_rate == 24000
    assert 0.44 < graph.synthesis.bins / graph.synthesis.fft_size <= 0.45


def test_no_rate_changes_a_piperlite_graph():
    voice = synthetic.piperlite_voice(7)
    assert np.array_equal(*(reference.speak(build_graph(voice, r), HELLO) for r in (None, 8000)))


def test_the_makers_noise_and_seed_rule():
    assert text_seed("Hello, world!") == 3557663228795320516
    assert text_seed("000001_i200") == UPSTREAM_SEED
    first = [-0.050409, -0.826494, 0.755700, -0.793339]
    assert upstream_noise(415, UPSTREAM_SEED)[:, 0] == pytest.approx(first, abs=1e-5)
    tail = [-1.427445, 0.804103, 1.891496, 0.523991, -1.323116]
    assert upstream_noise(5, UPSTREAM_SEED)[3] == pytest.approx(tail, abs=1e-5)
    by_frame = upstream_noise(5, UPSTREAM_SEED, by_frame=True)
    assert by_frame.T.ravel().tolist() == upstream_noise(5, UPSTREAM_SEED).ravel().tolist()


@pytest.mark.parametrize("seed", [0, 1, 2, 2**32 - 1])
def test_board_noise_is_white_and_near_gaussian(seed):
    noise = mcu_gen.board_noise(50_000, seed=seed)
    assert noise.shape == (4, 50_000)
    assert abs(noise.mean()) < 0.01
    assert noise.var() == pytest.approx(1, abs=0.01)
    assert np.mean(noise**4) == pytest.approx(3, abs=0.2)
    lagged = np.vstack([np.roll(noise, lag, axis=1) for lag in range(8)])
    assert np.abs(np.corrcoef(lagged) - np.eye(32)).max() < 0.02
    neighbour = mcu_gen.board_noise(50_000, seed=seed ^ 1)
    assert abs(np.corrcoef(noise.ravel(), neighbour.ravel())[0, 1]) < 0.01


def test_board_noise_stays_what_stored_builds_draw():
    digest = hashlib.sha256(mcu_gen.board_noise(64).astype("<f8").tobytes()).hexdigest()
    assert digest[:16] == "1694787150c2c2d9"


def test_gelu_is_the_exact_one():
    x = np.linspace(-12, 12, 1001)
    exact = [value / 2 * (1 + math.erf(value / math.sqrt(2))) for value in x]
    np.testing.assert_allclose(curves.gelu(x), exact, atol=1e-7)


def test_dynamic_tanh_and_relu():
    voice = synthetic.nano_voice(4, norm="dyt", activation="relu")
    seen = values(build_graph(voice), Stimulus(np.array(HELLO), np.full(len(HELLO), 2)))
    alpha, gain, bias = (voice.tensors[f"decoder.norm.{n}"] for n in ("alpha", "weight", "bias"))
    expected = gain * np.tanh(alpha * seen["decoder.embed"]) + bias
    np.testing.assert_allclose(seen["decoder.norm"], expected, atol=1e-6)
    hidden = seen["decoder.blocks.0.pwconv1"]
    assert np.array_equal(seen["decoder.blocks.0.pwconv1.relu"], np.maximum(hidden, 0))


@pytest.mark.parametrize("local", [True, False])
def test_local_features_make_the_start_independent_of_the_rest(local):
    graph = build_graph(synthetic.nano_voice(5, local_features=local))
    short, long = (HELLO[:-1] * count + (2,) for count in (2, 5))
    lengths = [reference.exact_durations(graph, ids)[:12] for ids in (short, long)]
    assert np.allclose(*lengths) == local
    stimuli = (
        Stimulus(np.array(ids), np.r_[np.full(len(ids) - 1, 3), last])
        for ids, last in ((short, 3), (long, 40))
    )
    assert np.allclose(*(reference.synthesize(graph, s)[:2560] for s in stimuli)) == local


def test_the_adapter_applies_each_of_its_steps():
    voice = synthetic.piperlite_voice(6, acoustic={"adapter": synthetic.ADAPTER})
    seen = values(build_graph(voice), Stimulus(np.array([1, 20, 14, 2]), np.full(4, 3)))
    tensors = {name.removeprefix("acoustic.adapter."): t for name, t in voice.tensors.items()}
    channels = zip(seen["acoustic.output"].T, tensors["depthwise.weight"][:, 0], strict=True)
    z = np.array([np.correlate(x, kernel, "same") for x, kernel in channels]).T
    down = np.tanh(z @ tensors["lowrank_down.weight"][:, :, 0].T + tensors["lowrank_down.bias"])
    z = z + down @ tensors["lowrank_up.weight"][:, :, 0].T + tensors["lowrank_up.bias"]
    expected = z * tensors["scale"] + tensors["bias"]
    np.testing.assert_allclose(seen["acoustic.adapter"], expected, atol=1e-6)

"""`--rate`: the samples, their cost, and the check that `verify` adds."""

import numpy as np
import pytest

import mcu_gen
from accuracy import passband_mel_error
from mcu_gen.compiler.resampling import exact_resample
from mcu_gen.compiler.schedule import Extras
from mcu_gen.graph import reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.verification.rate import image_db, passband
from runtime_rig import Runtime
from tools import HELLO, require_emulator


@pytest.mark.parametrize("rate", [16000, 48000])
def test_the_samples_are_the_float_voices_at_that_rate(starter_build, rate):
    engine = mcu_gen.Engine(starter_build("cortex-m4", rate=rate))
    actual = engine.speak(HELLO) / 32768
    stimulus = Stimulus(np.array(HELLO), np.array(engine.durations))
    whole = reference.synthesize(build_graph(mcu_gen.load_voice("starter")), stimulus)
    assert passband_mel_error(exact_resample(whole, 24000, rate), actual, 24000, rate) < 0.3
    assert image_db(actual, 24000, rate) < -60
    assert np.abs(engine.speak(HELLO, mcu_gen.Options(volume=400)) / 32768).max() < 0.9


@pytest.mark.emulator
@pytest.mark.parametrize(("rate", "millions"), [(16000, 25), (48000, 29)])
def test_its_cost_on_the_cortex_m4(starter_build, rate, millions):
    build = starter_build("cortex-m4", rate=rate)
    require_emulator(build.target.core, "gcc")
    cost = mcu_gen.bench(build, utterances=["usual"]).utterances["usual"]
    assert cost.per_second <= millions * 1e6
    assert cost.longest_call <= 64_000


def test_a_waveform_is_resampled_as_one_stream(tmp_path):
    own, rated = (tmp_path / name for name in ("own", "rated"))
    own.mkdir(), rated.mkdir()
    samples = Runtime(own, "piperlite", Extras()).speak(HELLO)
    voice = Runtime(rated, "piperlite", Extras(8000))
    assert np.array_equal(voice.speak(HELLO, block=37), voice.plan.output.filter.apply(samples))


def test_images_are_measured_and_rounding_is_not():
    times = np.arange(48000) / 48000
    voice, image = (np.sin(2 * np.pi * hertz * times) for hertz in (1000, 23000))
    assert image_db(voice + image / 100, 24000, 48000) == pytest.approx(-40, abs=0.1)
    quiet = np.rint(np.random.default_rng(1).normal(0, 100, 24000))
    rounded = np.rint(exact_resample(passband(quiet, 48000, 24000), 24000, 48000)) / 32768
    assert image_db(rounded, 24000, 48000) < -60


def test_a_rate_that_is_not_listed_is_refused(tmp_path):
    with pytest.raises(mcu_gen.McuGenError, match=r"8000, 11025, .* 48000 Hz, not 16"):
        mcu_gen.build("host", "starter", tmp_path, rate=16)

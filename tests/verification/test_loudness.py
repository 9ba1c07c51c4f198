"""The loudness meter, and the volume that it finds."""

import numpy as np
import pytest

import mcu_gen
from mcu_gen.compiler import sentences
from mcu_gen.compiler.corpus import sentence_ids
from mcu_gen.verification.loudness import integrated_lufs, measure_loudness


def tone(hz, dbfs, rate, seconds=2):
    wave = np.sin(2 * np.pi * hz * np.arange(seconds * rate) / rate)
    return np.rint(32767 * 10 ** (dbfs / 20) * wave).astype(np.int16)


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
def test_a_full_scale_tone_of_997_hz_reads_as_the_standard_says(rate):
    assert integrated_lufs(tone(997, 0, rate), rate) == pytest.approx(-3.01, abs=0.02)


def test_high_tones_count_for_more_and_quiet_parts_not_at_all():
    assert integrated_lufs(tone(8000, -20, 24000), 24000) == pytest.approx(-19.7, abs=0.1)
    parts = [tone(997, level, 24000, 10) for level in (-20, -40, -200)]
    assert integrated_lufs(np.concatenate(parts), 24000) == pytest.approx(-23.0, abs=0.1)
    assert integrated_lufs(np.zeros(10, np.int16), 24000) == -70


@pytest.fixture(scope="module")
def starter(starter_build):
    engine = mcu_gen.Engine(starter_build())
    return engine, list(sentence_ids(engine.build.manifest.voice_config, sentences.CHECK).values())


def test_volume_400_is_9_db_louder_and_never_clips(starter):
    engine, utterances = starter
    for ids in utterances:
        usual, loud = (engine.speak(ids, mcu_gen.Options(volume=v)) for v in (100, 400))
        assert len(loud) == len(usual)
        assert np.abs(loud.astype(int)).max() < 0.9 * 32768
        assert integrated_lufs(loud, 24000) >= integrated_lufs(usual, 24000) + 9


def test_the_volume_that_is_found_gives_its_loudness(starter):
    engine, utterances = starter
    found = measure_loudness(engine, utterances[:4])
    spoken = [engine.speak(ids, mcu_gen.Options(volume=found["volume"])) for ids in utterances[:4]]
    assert found["lufs"] == pytest.approx(-27, abs=1.5)
    assert integrated_lufs(np.concatenate(spoken), 24000) == pytest.approx(-16, abs=0.5)

"""Steps, scripts and the limiter: what lies between the layers and the caller."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcu_gen.compiler.schedule import Extras
from runtime_rig import Runtime
from tools import HELLO

utterances = st.lists(st.integers(0, 61), min_size=2, max_size=12)
readings = st.fixed_dictionaries({"block": st.integers(20, 700), "steps": st.integers(0, 30)})
volumes = st.sampled_from([0, 60, 100, 101, 400])
CEILING = 32768 * 10 ** (-1 / 20)

# A script is pairs of a pause and a count of ids, which come one a call.
SCRIPT = """
typedef struct { const int32_t *pairs; const uint8_t *ids; int32_t left, taken; } reader_t;

int tts_play(tts_t *engine, const int32_t *pairs, int32_t count, const uint8_t *ids,
             const tts_options_t *options) {
    const int error = tts_begin_script(engine, options);
    if (!error) *(reader_t *)tts_script_state(engine) = (reader_t){pairs, ids, count, 0};
    return error;
}

bool tts_script_next(tts_t *engine, tts_piece_t *piece) {
    reader_t *reader = tts_script_state(engine);
    uint8_t *work = tts_script_work(engine);
    if (reader->left == 0) return false;
    if (reader->taken == 0) {
        memset(work, 0x55, TTS_SCRIPT_WORK_BYTES);
        piece->pause = reader->pairs[0];
    }
    if (reader->taken < reader->pairs[1]) {
        work[reader->taken++] = *reader->ids++;
        return true;
    }
    memcpy(piece->ids, work, (size_t)(piece->count = reader->taken));
    reader->pairs += 2, reader->taken = 0;
    return --reader->left > 0;
}

int32_t tts_limit_all(tts_t *engine, int16_t *samples, int32_t count) {
    engine->volume = engine->queue.gain = 4 * TTS_UNITY;
    return tts_limit(engine, samples, count, true);
}
"""
SCRIPT_CALLS = """
int tts_play(tts_t *, const int32_t *, int32_t, const uint8_t *, const tts_options_t *);
void tts_time_utterance(tts_t *);
int32_t tts_limit_all(tts_t *, int16_t *, int32_t);
"""
# Moves a stream on as if `frames` more frames had been pushed and read.
SKIP = """
void tts_skip(tts_t *engine, int32_t frames) {
    engine->cursors[TTS_STAGE_FRAME].position += frames;
    engine->cursors[TTS_STAGE_WAVE].position += frames;
}
"""


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    def make(family, rate):
        folder = tmp_path_factory.mktemp(family)
        return Runtime(folder, family, Extras(rate, 32, 2000), SCRIPT, SCRIPT_CALLS)

    return {"nano": make("nano", None), "piperlite": make("piperlite", 16000)}


@pytest.fixture(scope="module")
def vocoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocos")
    return Runtime(folder, "vocos", Extras(44100), SKIP, "void tts_skip(tts_t *, int32_t);")


@pytest.mark.parametrize("family", ["nano", "piperlite"])
@given(ids=utterances, volume=volumes, reading=readings, abandoned=st.integers(0, 60))
@settings(max_examples=20)
def test_steps_change_no_sample(voices, family, ids, volume, reading, abandoned):
    voice = voices[family]
    expected = voice.speak(ids, volume)
    voice.call("begin_in_steps", bytes(HELLO), len(HELLO), voice.options(300))
    for _ in range(abandoned):
        voice.call("step")
    assert np.array_equal(voice.speak(ids, volume, **reading), expected)


@pytest.mark.parametrize("family", ["nano", "piperlite"])
@given(
    script=st.lists(st.tuples(st.integers(0, 3000), utterances | st.just([])), max_size=4),
    volume=volumes,
    reading=readings,
    timed=st.booleans(),
)
@settings(max_examples=15)
def test_a_script_is_its_utterances_and_pauses(voices, family, script, volume, reading, timed):
    voice = voices[family]
    expected = [np.zeros(0)]
    for pause, ids in script:
        expected += [np.zeros(pause), voice.speak(ids, volume) if ids else []]
    pairs = voice.ffi.new("int32_t[]", [n for pause, ids in script for n in (pause, len(ids))])
    all_ids = bytes(token for _, ids in script for token in ids)
    assert voice.call("play", pairs, len(script), all_ids, voice.options(volume)) == 0
    if timed:
        voice.call("time_utterance")
        assert (voice.call("duration", 0) > 0) == bool(all_ids)
    assert np.array_equal(voice.read(**reading), np.concatenate(expected))


def test_a_pause_is_given_out_while_the_next_utterance_is_prepared(voices):
    voice, ids = voices["nano"], bytes(HELLO * 12)
    pcm, pairs = voice.ffi.new("int16_t[256]"), voice.ffi.new("int32_t[]", [24000, len(ids)])
    voice.call("play", pairs, 1, ids, voice.options())
    waits = []
    while len(waits) < 24000 // 256 + 4:
        waits.append(sum(1 for _ in iter(lambda: voice.call("step"), 0)))
        assert voice.call("read", pcm, 256) == 256
    assert sum(waits) > 100 and max(waits) < sum(waits) / 4


def test_only_a_stop_or_a_good_begin_ends_a_script(voices):
    voice = voices["nano"]
    pairs = voice.ffi.new("int32_t[]", [5000, 0])
    expected = voice.speak(HELLO)
    voice.call("play", pairs, 1, b"", voice.options())
    assert voice.call("play", pairs, 1, b"", voice.options(401)) < 0
    assert len(voice.read()) == 5000
    voice.call("play", pairs, 1, b"", voice.options())
    voice.call("step")
    assert np.array_equal(voice.speak(HELLO), expected)
    voice.call("play", pairs, 1, b"", voice.options())
    voice.call("step")
    voice.call("stop")
    assert len(voice.read()) == 0


@given(
    peaks=st.dictionaries(st.integers(0, 499), st.integers(-32768, 32767), max_size=6),
    level=st.integers(500, 7000),
    length=st.integers(1, 500),
)
def test_the_limiter_is_smooth_and_never_passes_its_ceiling(voices, peaks, level, length):
    samples = np.full(500, level, np.int16)
    samples[list(peaks)] = list(peaks.values())
    samples, voice = samples[:length], voices["nano"]
    limited = samples.copy()
    assert voice.call("limit_all", voice.ffi.from_buffer("int16_t[]", limited), length) == length
    assert np.abs(limited.astype(int)).max() <= CEILING
    (steady,) = np.nonzero(samples == level)
    gains = limited[steady] / level
    assert np.all(gains >= min(4, CEILING / np.abs(samples.astype(int)).max(initial=1)) - 0.005)
    assert np.all(np.abs(np.diff(gains)) <= 0.1 * np.diff(steady))


def vocode(vocoder, frames, cut=7, steps=0, between=lambda: None):
    pieces = []
    while len(frames):
        taken = vocoder.push(frames[:cut])
        frames = frames[taken:]
        for _ in range(steps):
            vocoder.call("step")
        if not (taken and steps):  # else the next push or the flush meets a pass in progress
            pieces.append(vocoder.read(300, steps))
            between()
    vocoder.call("flush")
    return np.concatenate([*pieces, vocoder.read(300, steps)])


def mel_frames(count):
    return np.random.default_rng(count).normal(-2000, 2000, (count, 100)).astype(np.int16)


@given(count=st.integers(0, 50), cut=st.integers(1, 20), steps=st.integers(1, 6))
@settings(max_examples=30)
def test_steps_change_no_sample_of_a_vocoder(vocoder, count, cut, steps):
    expected = vocode(vocoder, mel_frames(count))
    assert len(expected) == -(-256 * max(count - 1, 0) * 44100 // 24000)
    assert np.array_equal(vocode(vocoder, mel_frames(count), cut, steps), expected)


def test_a_stream_may_go_on_for_ever(vocoder):
    """Past 2^31 frames, which are 265 days."""
    frames = mel_frames(600)
    expected, reads = vocode(vocoder, frames, 30), iter(range(1000))

    def skip():
        if next(reads) > 2:
            vocoder.call("skip", 2**27)

    assert np.array_equal(vocode(vocoder, frames, 30, between=skip), expected)
    assert next(reads) > 3 + 2**4

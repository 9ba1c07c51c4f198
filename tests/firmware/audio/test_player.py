"""tts_player.h on the host. For a long fuzz, set MCU_GEN_FUZZ_SECONDS."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mcu_gen.compiler.resampling import RATES
from mcu_gen.emit.audio import i2s_filter, player_samples
from tools import STRICT, fuzz, require, run

SANITIZERS = ["-O1", "-g", "-fno-sanitize-recover=all"]

# Plays what CALLS queues, and writes the samples to the file named first.
PROGRAM = """
#include <assert.h>
#include <stdio.h>
#include "tts_player.h"
int tts_step(tts_t *e) { return !e; }
int tts_read(tts_t *e, int16_t *pcm, size_t n) { return !e && pcm && n; }
int tts_begin_in_steps(tts_t *e, const uint8_t *i, size_t n, const tts_options_t *o) {
    return !e && i && n && o;
}
int tts_duration(const tts_t *e, size_t token) { return -1 - (!e && token); }
int tts_say(tts_t *e, const char *t, const tts_options_t *o) { return !e && t && o; }
void tts_stop(tts_t *e) { (void)e; }

static tts_player_t player;
static FILE *file;

static void play(size_t most) {
    for (int16_t pcm[50]; most > 0 && tts_player_busy(&player); most -= 50) {
        while (tts_player_work(&player)) {}
        fwrite(pcm, 2, tts_player_pull(&player, pcm, 50), file);
    }
}

int main(int argc, char **argv) {
    static int16_t buffer[777];
    static tts_item_t queue[6];
    tts_t *engine = (tts_t *)buffer;
    file = fopen(argv[argc - 1], "wb");
    assert(tts_player_init(&player, engine, buffer, 511, queue, 6) == TTS_ERROR_ARGUMENT);
    assert(tts_player_pause(&player, 1, NULL) == TTS_ERROR_ARGUMENT);
    assert(tts_player_init(&player, engine, buffer, 777, queue, 6) == 0);
    CALLS
    play(1000000);
    return fclose(file);
}
"""


@pytest.fixture
def played(small_build, tmp_path):
    def play(calls):
        require("gcc")
        flags = [*STRICT, *SANITIZERS, "-fsanitize=undefined", f"-I{small_build().src}"]
        run("gcc", *flags, "-xc", "-", "-o", tmp_path / "a", input=PROGRAM.replace("CALLS", calls))
        run(tmp_path / "a", tmp_path / "raw")
        return np.fromfile(tmp_path / "raw", np.int16).astype(int)

    return play


def pitch(samples):
    return np.abs(np.fft.rfft(samples, 24000)).argmax()


def test_notes_and_pauses_have_their_pitch_length_and_volume(played):
    audio = played("""
    const tts_note_t notes[] = {{880, 100}, {0, 50}, {500, 0}, {660, 200}}, shrill = {12000, 1};
    const tts_options_t loud = {100, 400, 1}, over = {100, 401, 1};
    assert(tts_player_chime(&player, notes, 4, &(tts_request_t){.options = &loud}) == 0);
    assert(tts_player_pause(&player, 25, NULL) == 0);
    assert(tts_player_chime(&player, NULL, 0, NULL) == 0);
    assert(tts_player_chime(&player, NULL, 0, NULL) == TTS_ERROR_FULL);
    assert(tts_player_chime(&player, &shrill, 1, NULL) == TTS_ERROR_ARGUMENT);
    assert(tts_player_pause(&player, UINT32_MAX, NULL) == TTS_ERROR_COUNT);
    assert(tts_player_pause(&player, 1, &(tts_request_t){.options = &over}) == TTS_ERROR_OPTION);
    """)
    *parts, nothing = np.split(audio, 24 * np.cumsum([100, 50, 200, 25, 200, 400]))
    assert (len(parts[-1]), len(nothing)) == (24 * 400, 0)
    assert [pitch(part) for part in parts] == [880, 0, 660, 0, 1319, 1047]
    assert not np.concatenate([parts[1], parts[3]]).any()
    assert 14000 < parts[2].max() <= 16384
    assert 3500 < parts[4].max() <= 4096
    assert all(np.abs(part[[0, -1]]).max() == 0 for part in parts)
    assert np.abs(parts[2][2400:]).max() < parts[2].max() / 3


def test_a_higher_priority_fades_out_what_plays_and_follows_at_once(played):
    audio = played("""
    tts_player_tone(&player, 440, 2000, &(tts_request_t){.repeat = true});
    play(500);
    tts_player_tone(&player, 1000, 3000, &(tts_request_t){.priority = 1});
    """)
    before, fade, alarm, again = np.split(audio, np.cumsum([500, 128, 3000]))
    assert (pitch(alarm), len(again)) == (1000, 2000)
    assert np.array_equal(before, again[:500])
    assert np.array_equal(fade, np.trunc(again[500:628] * np.arange(127, -1, -1) / 128))


@pytest.mark.emulator
def test_any_calls_play_each_item_whole_and_in_order_of_priority(first, tmp_path):
    require("clang-22")
    (tmp_path / "corpus").mkdir()
    for seed in range(100):
        (tmp_path / "corpus" / str(seed)).write_bytes(random.Random(seed).randbytes(2 * seed))
    flags = [*STRICT, *SANITIZERS, "-fsanitize=fuzzer,address,undefined", f"-I{first.src}"]
    run("clang-22", *flags, Path(__file__).with_name("player_fuzzer.c"), cwd=tmp_path)
    assert fuzz(tmp_path, 600, "-max_len=300", "corpus") == 0


def test_the_buffer_grows_with_the_load_and_the_rate(small_build):
    manifest = small_build().manifest
    assert [player_samples(manifest, load) for load in (0.25, 0.5, 1, 3)] == [
        3008,
        5056,
        8192,
        8192,
    ]
    assert player_samples(replace(manifest, sample_rate=48000), 1) == 16384


def test_i2s_takes_a_rate_that_amplifiers_have():
    rates = [i2s_filter(rate).rate for rate in RATES]
    assert rates == [16000, 44100, 48000, 16000, 44100, 48000, 32000, 44100, 48000]

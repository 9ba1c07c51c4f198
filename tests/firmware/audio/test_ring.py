"""What only a real output reaches in the audio ring: unsigned levels, and days of playing."""

import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mcu_gen.toolchains.host import compile_host

PROGRAM = r"""
#include <stdio.h>
#include "tts_ring.h"

static int16_t samples[5];
static tts_ring_t ring = {.samples = samples, .size = 5, .write_index = 3, .read_index = 3};

int main(void) {
    const int16_t pcm[] = {-32768, -16384, 16384, 32767};
    ring.written = ring.released = ring.speech_end = ring.played = UINT32_MAX - 1;
    tts_ring_write(&ring, pcm, 4);
    tts_ring_finish(&ring);
    for (int block = 0; block < 100; block++) {
        uint16_t levels[100];
        tts_ring_pull_levels(&ring, levels, 100, 255);
        for (int i = 0; i < 100; i++) printf("%d ", levels[i]);
    }
    return ring.underruns || ring.played != 2;
}
"""


@pytest.fixture(scope="module")
def levels(small_build, tmp_path_factory):
    source = tmp_path_factory.mktemp("ring") / "main.c"
    source.write_text(PROGRAM)
    program = compile_host([source], source.with_name("ring"), includes=[small_build().src])
    return np.array(subprocess.check_output([program]).split(), int)


def test_an_unsigned_output_rises_slowly_to_mid_level_and_idles_there(levels):
    assert levels[0] == 0
    assert set(np.diff(levels[:8200])) == {0, 1}
    assert set(levels[8204:]) == {levels[8199]} == {128}


def test_full_scale_speech_plays_across_the_wrap_of_the_positions(levels):
    assert_array_equal(levels[8200:8204], [0, 64, 192, 255])

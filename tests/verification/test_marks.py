"""Each pass mark, by itself, fails what is just under it."""

from dataclasses import replace

import numpy as np
import pytest

from mcu_gen.graph.reference import Stimulus
from mcu_gen.verification import marks
from mcu_gen.verification.host import verify_on_host
from mcu_gen.verification.result import Sentence

AT_THE_MARKS = Sentence(
    *("Hello.", Stimulus(), np.zeros(256), np.zeros(256, np.int16)),
    frame_snr=30.0,
    snr=20.0,
    correlation=1.0,
    level=0.981,
    images=-60.0,
    audible_frames=1000,
    poor_frames=20,
    other_durations=1,
    wrong_durations=0,
    input_checksum="in",
    checksum="out",
)


def found(changed, count=1, waveform=False, base=AT_THE_MARKS):
    results = [replace(base, **changed)] * count + [base] * (3 - count)
    return [*marks.missed(results, waveform), *marks.faults(results, {"in": "out"})]


@pytest.mark.parametrize(
    ("changed", "count", "complaint"),
    [
        ({"frame_snr": 29.9}, 1, "median frame's SNR is under 30 dB in 1 of 3"),
        ({"snr": 19.9}, 2, "median SNR is 19.9 dB"),
        ({"poor_frames": 21}, 1, "frames are under 20 dB"),
        ({"level": 0.979}, 1, "level is off"),
        ({"level": 1.021}, 1, "level is off"),
        ({"wrong_durations": 1}, 1, "Durations are wrong"),
        ({"samples": np.zeros(512, np.int16)}, 1, "length is wrong"),
        ({"checksum": "other"}, 1, "not those that were built"),
    ],
)
def test_one_miss_is_one_complaint(changed, count, complaint):
    [failure] = found(changed, count)
    assert complaint in failure


def test_one_sentence_whose_phases_tip_over_passes():
    assert found({"snr": 5.0}) == []


def test_a_waveform_voice_needs_every_sentence_at_30_db():
    base = replace(AT_THE_MARKS, snr=30.0)
    assert found({}, waveform=True, base=base) == []
    assert found({"snr": 29.9}, waveform=True, base=base) == [
        "The SNR is under 30 dB in 1 of 3 sentences."
    ]


def test_only_a_waveform_voice_is_held_to_that(family_build, monkeypatch):
    builds = [family_build(family) for family in ("nano", "piperlite")]
    monkeypatch.setattr(marks, "WAVEFORM_SNR", 149.0)
    assert [verify_on_host(build).passed for build in builds] == [True, False]

"""The player on the emulated Cortex-M4, with instructions for a clock."""

from pathlib import Path

import numpy as np
import pytest

import mcu_gen
from library_rig import said
from link_rig import sounding
from mcu_gen.emit.audio import player_samples
from mcu_gen.targets.cores import M4
from mcu_gen.text import Frontend
from tools import examples, require_emulator

pytestmark = pytest.mark.emulator

HERE = Path(__file__).parent
# The most instructions to each one's first sound. Every id's duration comes first.
ALARMS = {
    "Smoke in the kitchen!": 7e6,
    "Carbon monoxide was detected, so leave now.": 7e6,
    "The front door is unlocked, and the kitchen window has been open for twenty minutes.": 7.7e6,
}


def test_an_alarm_sounds_soon_and_never_runs_dry(starter_build, tmp_path):
    require_emulator(M4)
    build = starter_build("cortex-m4")
    utterances = map(Frontend(build.manifest.voice_config).ids, ALARMS)
    rows = ", ".join(f"{{{len(ids)}, {{{', '.join(map(str, ids))}}}}}" for ids in utterances)
    load = build.manifest.estimates["instructions_per_second"] * 1.5 / 64e6
    (tmp_path / "alarms.h").write_text(
        f"#define BUFFER_SAMPLES {player_samples(build.manifest, load)}\n"
        f"static const struct {{ unsigned char count, ids[255]; }} alarms[] = {{{rows}}};\n"
    )
    (tmp_path / "alarm.c").write_bytes((HERE / "alarm.c").read_bytes())
    delays, underruns = (
        np.frombuffer(mcu_gen.run(tmp_path / "alarm.c", build), "<u4").reshape(-1, 2).T
    )
    assert underruns.tolist() == [0] * len(ALARMS)
    assert all(1e6 < delay <= most for delay, most in zip(delays, ALARMS.values(), strict=True)), (
        delays
    )


def test_the_appliance_keeps_its_ticks_and_its_alarm_interrupts(starter_build, tmp_path):
    require_emulator(M4)
    assert "--rate 16000 --text all" in examples("docs/appliance.md", "sh")[0]
    build = starter_build("cortex-m4", rate=16000, text="all")
    (tmp_path / "oven.c").write_text(*examples("docs/appliance.md", "c"), "utf-8")
    played = np.frombuffer(mcu_gen.run([tmp_path / "oven.c", HERE / "oven_board.c"], build), "<i2")

    notice = said(build, "The oven is at 180°C.")
    warning = said(build, "Smoke! Open a window.", volume=300)
    smoke, chime = 16 * 700, 16 * 600
    before = sounding(played[:smoke])
    assert np.array_equal(before, sounding(notice)[: len(before)])
    assert len(before) > smoke / 2
    first_note = played[smoke + 16 * 40 : smoke + 16 * 200]
    assert np.abs(np.fft.rfft(first_note, 16000)).argmax() == 1319
    # The warning follows the chime with no gap, and both are unbroken.
    assert smoke < played.tobytes().index(warning.tobytes()) // 2 - chime <= smoke + 16 * 32
    assert played.tobytes().index(notice.tobytes()) > played.tobytes().index(warning.tobytes())

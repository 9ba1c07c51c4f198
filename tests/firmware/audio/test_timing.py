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
ALARMS = [
    "Smoke in the kitchen!",
    "The front door is unlocked, and the kitchen window has been open for twenty minutes.",
]


def sound_alarms(build, alarms, folder):
    """The instructions to each one's first sound at 64 MHz, and the underruns in all."""
    require_emulator(M4)
    utterances = map(Frontend(build.manifest.voice_config).ids, alarms)
    rows = ", ".join(f"{{{len(ids)}, {{{', '.join(map(str, ids))}}}}}" for ids in utterances)
    load = build.manifest.estimates["instructions_per_second"] * 1.5 / 64e6
    (folder / "alarms.h").write_text(
        f"#define BUFFER_SAMPLES {player_samples(build.manifest, load)}\n"
        f"static const struct {{ unsigned char count, ids[255]; }} alarms[] = {{{rows}}};\n"
    )
    (folder / "alarm.c").write_bytes((HERE / "alarm.c").read_bytes())
    words = np.frombuffer(mcu_gen.run(folder / "alarm.c", build), "<u4")
    print(dict(zip(alarms, words[::2].tolist(), strict=True)))
    return words[::2], words[-1]


def test_an_alarm_sounds_soon_and_never_runs_dry(starter_build, tmp_path):
    delays, underruns = sound_alarms(starter_build("cortex-m4"), ALARMS, tmp_path)
    assert underruns == 0
    assert 1e6 < delays.min() <= delays.max() <= 7e6


def test_passes_longer_than_the_first_burst_never_run_dry(starter_build, tmp_path):
    build = starter_build("cortex-m4", ram="64K")
    assert build.manifest.program["passes"]["frames"] == 32
    assert sound_alarms(build, ALARMS[:1], tmp_path)[1] == 0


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

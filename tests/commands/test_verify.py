"""`verify` must be seen to fail."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import mcu_gen
from mcu_gen.benchmark.inputs import choose_inputs
from mcu_gen.host_tools import link
from mcu_gen.verification.board import check_board
from tools import cli, require, require_emulator


def edit(build, name, old, new):
    path = build.src / name
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def change_weight(build, layer, by):
    """Change the first weight of an int8 layer."""
    table = (build.src / "tts_layers.c").read_text("utf-8")
    index = int(re.search(rf": {re.escape(layer)} \*/.*?\.weights = (\d+)", table, re.DOTALL)[1])
    path = build.src / "tts_weights.c"
    head, numbers = path.read_text("utf-8").split("= {", 1)
    values = numbers.split(",", index + 1)
    old = int(values[index])
    values[index] = str(old - by if old > 0 else old + by)
    path.write_text(head + "= {" + ",".join(values), "utf-8")


def without_checksums(build):
    """So that only the float reference can find the fault."""
    return replace(build, manifest=replace(build.manifest, checksums={}))


def test_a_fresh_build_passes(starter_build):
    result = cli("verify", starter_build().path)
    assert result.exit_code == 0
    assert re.search(r"Battery low\. +\d+ +\d+\.\d dB", result.stdout)
    assert result.stdout.endswith("PASS\n")


def test_a_changed_weight_fails_and_its_layer_is_named(starter_build, copy_build):
    build = copy_build(starter_build())
    change_weight(build, "decoder.blocks.1.pwconv2", 120)
    result = cli("verify", build.path, "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["passed"] is False
    assert "first layer that drifts is decoder.blocks.1.pwconv2" in result.stderr


def test_the_least_change_to_a_weight_fails(starter_build, copy_build):
    build = copy_build(starter_build())
    change_weight(build, "acoustic.frame_blocks.0.net.0", 1)
    assert "not those that were built" in " ".join(mcu_gen.verify(build).failures)


VOLUME = "options->volume * 4096 / 100"
FAULTS = {
    "gain": ("tts_speech.c", VOLUME, "4096 * 103 / 100", "The level is off"),
    "silence": ("tts_speech.c", VOLUME, "0", "The frame SNR is under"),
    "short": ("tts_synthesis.c", "&& !synthesis->ended", "&& false", "The length is wrong"),
    "durations": ("tts_speech.c", "2 * frames + 1", "2 * frames", "Durations are wrong"),
    "padding before": (
        "tts_stages.c",
        "clear(engine, layer, 0, first);",
        "",
        "SNR|frames are under",
    ),
    "padding after": (
        "tts_stages.c",
        "clear(engine, layer, end, count);",
        "",
        "SNR|frames are under",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_runtime_fails(small_build, copy_build, fault):
    build = copy_build(small_build())
    *change, complaint = FAULTS[fault]
    edit(build, *change)
    report = mcu_gen.verify(without_checksums(build))
    assert not report.passed
    assert re.search(complaint, report.failures[0] + report.failures[-2])


@pytest.mark.parametrize("fault", ["padding before", "padding after"])
def test_wrong_padding_fails_even_where_the_voice_is_silent(starter_build, copy_build, fault):
    build = copy_build(starter_build())
    edit(build, *FAULTS[fault][:3])
    report = mcu_gen.verify(without_checksums(build))
    assert "first layer that drifts is duration.blocks.0.net." in report.failures[-1]


def test_c_that_does_not_compile_is_one_message(small_build, copy_build):
    build = copy_build(small_build())
    edit(build, "tts.c", "tts_init(", "tts_init((")
    with pytest.raises(mcu_gen.McuGenError, match=r"tts\.c"):
        mcu_gen.verify(build)


@pytest.mark.emulator
def test_a_core_that_differs_from_the_host_fails(small_build, copy_build):
    require("qemu-system-arm")
    build = copy_build(small_build("cortex-m4"))
    edit(build, "tts_core_dsp.c", "ror #8", "ror #16")
    assert mcu_gen.verify(build).passed
    assert "differs from the host" in mcu_gen.verify(build, emulate=True).failures[0]


@pytest.mark.emulator
@pytest.mark.parametrize("target", ["cortex-m7", "cortex-m55", "esp32", "esp32s3"])
@pytest.mark.parametrize("family", ["piperlite", "vocos"])
def test_each_graph_gives_the_hosts_samples_on_tuned_kernels(
    family_build, monkeypatch, family, target
):
    build = family_build(family, target)
    require_emulator(build.target.core)
    if family == "vocos":
        check = mcu_gen.verify(build, emulate=True).board
    else:  # all the sentences would take minutes
        with mcu_gen.connect(build, emulate=True) as board:
            monkeypatch.setattr(link, "TIMEOUT_S", 0.01)  # far less than an emulated pass takes
            check = check_board(board, build, [choose_inputs(build.manifest, ["short"])["short"]])
    assert check.passed
    assert check.kernels == build.target.core.kernels.name


def test_a_recording_goes_through_a_vocoder(family_build, tmp_path):
    time = np.arange(12_000) / 24_000
    soundfile.write(tmp_path / "chirp.wav", 0.3 * np.sin(2000 * time * (1 + 9 * time)), 24_000)
    report = mcu_gen.verify(family_build("vocos"), wav=tmp_path / "chirp.wav")
    assert report.passed
    assert len(report.sentences[-1].samples) == 12_000 // 256 * 256
    with pytest.raises(mcu_gen.McuGenError, match="Only a vocoder"):
        mcu_gen.verify(family_build("nano"), wav=tmp_path / "chirp.wav")


def test_the_report_is_one_page_in_which_text_stays_text(family_build, tmp_path):
    recording = tmp_path / "a&b 'x'.wav"
    soundfile.write(recording, np.sin(np.arange(6000) / 9) / 4, 24_000)
    page = tmp_path / "report.html"
    arguments = [family_build("vocos").path, "--wav", recording, "--report", page]
    assert cli("verify", *arguments).exit_code == 0
    html = page.read_text("utf-8")
    assert "a&amp;b &#39;x&#39;.wav" in html
    sources = re.findall(r'(?:src|href)="([^",]*)', html)
    assert Counter(sources) == {"data:image/png;base64": 33, "data:audio/wav;base64": 22}
    for heading in ("Error by layer", "Arena", "Flash", "Cost by stage"):
        assert f"<h2>{heading}</h2>" in html


def test_a_failing_build_still_gets_its_report(small_build, copy_build, tmp_path):
    build = copy_build(small_build())
    edit(build, *FAULTS["short"][:3])
    mcu_gen.write_page(build, mcu_gen.verify(build), tmp_path / "report.html")
    assert "The length is wrong" in (tmp_path / "report.html").read_text("utf-8")

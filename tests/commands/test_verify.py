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
from mcu_gen.compiler import sentences
from mcu_gen.host_tools import link
from mcu_gen.verification.board import check_board
from mcu_gen.verification.host import check_sentences
from mcu_gen.voices import voice_config
from tools import HELLO, cli, require, require_emulator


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


VOLUME = "options->volume * TTS_UNITY / 100"
FAULTS = {
    "gain": ("tts_speech.c", VOLUME, "4096 * 103 / 100", "The level is off"),
    "silence": ("tts_speech.c", VOLUME, "0", "median frame's SNR is under"),
    "short": ("tts_synthesis.c", "synthesis->ended || ", "true || ", "The length is wrong"),
    "durations": ("tts_speech.c", "2 * frames + 1", "2 * frames", "Durations are wrong"),
    "padding before": (
        "tts_stages.c",
        "tts_clear(engine, layer, 0, first);",
        "",
        "SNR|frames are under",
    ),
    "padding after": (
        "tts_stages.c",
        "tts_clear(engine, layer, end, count);",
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
    assert change[0] in report.failures[0]
    assert re.search(complaint, " ".join(report.failures[1:]))


@pytest.mark.parametrize("fault", ["padding before", "padding after"])
def test_wrong_padding_fails_even_where_the_voice_is_silent(starter_build, copy_build, fault):
    build = copy_build(starter_build())
    edit(build, *FAULTS[fault][:3])
    report = mcu_gen.verify(without_checksums(build))
    assert "first layer that drifts is duration.blocks.0.net." in report.failures[-1]


def test_c_that_does_not_compile_is_one_message(small_build, copy_build):
    build = copy_build(small_build())
    edit(build, "tts.c", "tts_init(", "tts_init((")
    with pytest.raises(
        mcu_gen.McuGenError, match=r"(?s)Changed since the build: src/tts\.c.*error"
    ):
        mcu_gen.verify(build)


@pytest.mark.emulator
def test_a_core_that_differs_from_the_host_fails(small_build, copy_build):
    require("qemu-system-arm")
    build = copy_build(small_build("cortex-m4"))
    edit(build, "tts_core_dsp.c", "ror #8", "ror #16")
    [edited] = mcu_gen.verify(build).failures
    assert "src/tts_core_dsp.c" in edited
    assert "differs from the host" in mcu_gen.verify(build, emulate=True).failures[1]


@pytest.mark.emulator
@pytest.mark.parametrize("target", ["cortex-m7", "cortex-m55", "esp32", "esp32s3"])
@pytest.mark.parametrize("family", ["brisk piperlite", "vocos"])
def test_each_graph_gives_the_hosts_samples_on_tuned_kernels(
    family_build, monkeypatch, family, target
):
    # A reader would bring its own check sentences, which take minutes on the emulator.
    has_reader = family != "vocos" and target.startswith("esp32")
    build = family_build(family, target, **({"text": "none"} if has_reader else {}))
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
    assert Counter(sources) == {"data:image/png;base64": 39, "data:audio/wav;base64": 26}
    for heading in ("Error by layer", "Arena", "Flash", "Cost by stage"):
        assert f"<h2>{heading}</h2>" in html


def test_a_failing_build_still_gets_its_report(small_build, copy_build, tmp_path):
    build = copy_build(small_build())
    edit(build, *FAULTS["short"][:3])
    mcu_gen.write_page(build, mcu_gen.verify(build), tmp_path / "report.html")
    assert "The length is wrong" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("tts.h", "RATE 24000", "RATE 22050"), ("tts_core_dsp.c", "ror #8", "ror #16")],
)
def test_an_edit_that_the_host_cannot_hear_fails_by_name_and_stops_flash(
    small_build, copy_build, name, old, new
):
    build = copy_build(small_build("nucleo-f411re"))
    edit(build, name, old, new)
    result = cli("verify", build.path)
    assert result.exit_code == 1
    assert f"src/{name}" in result.stderr
    assert "Battery low." in result.stdout
    with pytest.raises(mcu_gen.McuGenError, match=f"Nothing was flashed.*src/{name}"):
        mcu_gen.flash(build, "no-port")


def test_line_ends_and_stray_files_are_no_edit(small_build, copy_build):
    build = copy_build(small_build())
    (build.src / "tts.c").write_bytes((build.src / "tts.c").read_bytes().replace(b"\n", b"\r\n"))
    (build.src / "tts_layers 2.c").write_bytes((build.src / "tts_layers.c").read_bytes())
    (build.src / "tts_glue.c").write_text('#include "esp_log.h"')
    (build.path / "firmware" / "app_wire 2.c").write_text("#error")
    report = mcu_gen.verify(build, emulate=True)
    assert (report.failures, report.edited_firmware) == ([], [])


def test_every_phrase_is_checked(small_build, tmp_path):
    rows = "name,text\nopen,The door is open.\nlow,Battery at {number}%.\nodd,Say xyzzy.\n"
    (tmp_path / "phrases.csv").write_text(rows)
    build = small_build(phrases=tmp_path / "phrases.csv")
    assert mcu_gen.verify(build).passed
    for index, check in enumerate(build.manifest.phrase_checks):
        checks = build.manifest.phrase_checks.copy()
        checks[index] = check | {"ids": ["0116" + ids[2:] for ids in check["ids"]]}
        other = replace(build, manifest=replace(build.manifest, phrase_checks=checks))
        assert f"text: {check['phrase']}." in mcu_gen.verify(other).failures[0]
    assert {check["phrase"] for check in build.manifest.phrase_checks} == {"open", "low", "odd"}


def test_a_phrase_with_an_id_of_its_own_is_also_heard():
    checks = [{"phrase": "new", "values": [], "ids": [ids]} for ids in ("011602", "01160002")]
    *built_in, added = check_sentences(voice_config("starter"), checks)
    assert len(built_in) == len(sentences.CHECK["en"])
    assert added["ids"] == "01160002"


def test_the_emulator_runs_the_builds_own_application(small_build, copy_build):
    build = copy_build(small_build())
    application = build.path / "firmware" / "app.c"
    source, ids = application.read_text("utf-8"), set()
    for addition in ("", "/* mine */", "/* mine, again */"):
        application.write_text(source + addition, "utf-8")
        with mcu_gen.connect(build, emulate=True) as board:
            assert board.info.build_id == build.firmware_id
        ids.add(build.firmware_id)
    assert len(ids) == 3
    assert build.manifest.build_id in ids
    result = cli("verify", build.path)
    assert result.exit_code == 0
    assert (
        f"firmware/app.c. Flashed by mcu-gen, this firmware reports the id {build.firmware_id}"
        in (result.stderr)
    )
    application.write_text(source + "#error mine", "utf-8")
    with pytest.raises(mcu_gen.McuGenError, match=r"error.*mine"):
        mcu_gen.verify(build, emulate=True)


def test_the_id_that_flash_writes_is_no_edit(small_build, copy_build):
    build = copy_build(small_build())
    application = build.path / "firmware" / "app.c"
    source = application.read_bytes()
    application.write_bytes(source + b"/* mine */")
    edited_id, (config, stamped) = build.firmware_id, build.stamped_config()
    config.write_bytes(stamped)
    assert edited_id.encode() in stamped
    assert build.firmware_id == edited_id
    application.write_bytes(source)
    assert build.edited("firmware") == []
    assert build.manifest.build_id.encode() in build.stamped_config()[1]


@pytest.mark.emulator
def test_a_core_that_reads_otherwise_than_the_host_fails(small_build, copy_build):
    require("qemu-system-arm")
    build = copy_build(small_build("cortex-m4", text="40K"))
    result = cli("verify", build.path, "--emulate")
    assert "The board reads 2 of 2 texts as the host does." in result.stdout
    with mcu_gen.connect(build, emulate=True) as board:
        build.manifest.text["checks"][0]["text"] += " Too."
        check = check_board(board, build, [HELLO])
    assert check.failures == ["The board reads 1 texts otherwise than the host."]
    assert not check.passed


def test_a_board_at_another_rate_is_refused(rig):
    other = replace(rig.build, manifest=replace(rig.build.manifest, sample_rate=16000))
    with pytest.raises(mcu_gen.McuGenError, match="speaks at 24000 Hz"):
        mcu_gen.connect(other, port=rig.start()).__enter__()

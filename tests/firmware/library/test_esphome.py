"""The ESPHome component. All but the first test need `pip install esphome`, in any environment."""

import ast
import os
import re
import shutil
import subprocess

import numpy as np
import yaml

from library_rig import DATA, DOOR_OPEN, said, speech
from mcu_gen.compiler.resampling import design
from tools import examples, optional, require, run


def test_the_component_knows_the_slots_that_the_docs_fill(first):
    module = ast.parse((first.path / "esphome/components/tts_voice/saying.py").read_bytes())
    [phrases] = [
        ast.literal_eval(node.value)
        for node in module.body
        if isinstance(node, ast.Assign) and node.targets[0].id == "PHRASES"
    ]
    config = yaml.load(*examples("docs/esphome.md", "yaml"), yaml.BaseLoader)
    say = config["sensor"][0]["on_value"][0]["tts_voice.say"]
    given = ["time" if "hour" in value else "number" for value in say["values"]]
    assert given == phrases[say["phrase"]]


@optional("esphome")
def test_esphome_takes_the_docs_example_and_names_each_mistake(first, tmp_path):
    shutil.copytree(first.path, tmp_path / "voice")
    [text] = examples("docs/esphome.md", "yaml")
    (tmp_path / "good.yaml").write_text(text)
    run("esphome", "config", "good.yaml", cwd=tmp_path)

    for right, wrong, cause in [
        ("say: door_open", "say: gate", "has no phrase 'gate'"),
        ("say: door_open", "say: battery", "these values: number"),
        ("hour: 18", "hour: 24", "at most 23"),
        (" 15 2", " 99 2", "at most 61"),
        ("- garage", "- attic", "Give one of: kitchen, garage"),
    ]:
        (tmp_path / "bad.yaml").write_text(text.replace(right, wrong))
        command = ["esphome", "config", "bad.yaml"]
        assert cause in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode()


MIXER = """
  - platform: mixer
    output_speaker: amplifier
    source_speakers: [{id: speech}, {id: music}]

tts_voice:
  speaker: speech
"""


@optional("esphome")
def test_a_mixers_source_gets_the_rate_of_its_output(first, tmp_path):
    shutil.copytree(first.path, tmp_path / "voice")
    [text] = examples("docs/esphome.md", "yaml")
    text = text[: text.index("tts_voice:\n")].replace("48000", "44100") + MIXER
    (tmp_path / "a.yaml").write_text(text)
    config = run("esphome", "config", "a.yaml", cwd=tmp_path)
    assert "sample_rate: 44100" in config.partition("\ntts_voice:")[2]


@optional("esphome")
def test_a_lambda_for_a_build_with_no_reader_is_refused_with_the_fix(second, tmp_path):
    shutil.copytree(second.path, tmp_path / "voice")
    [text] = examples("docs/esphome.md", "yaml")
    text = text[: text.index("sensor:")].replace("- tts_voice.say: door_open", "- delay: 1s")
    (tmp_path / "a.yaml").write_text(text.replace("tts_voice", "my_voice_voice"))
    result = subprocess.run(["esphome", "config", "a.yaml"], cwd=tmp_path, capture_output=True)
    assert re.search(r"reads no text.*--text all", result.stdout.decode())


def compile_for_host(source, engines, program):
    """Builds what ESPHome generated. Its own files go into one unit, which is far quicker."""
    ours = [source / "main.cpp", *source.glob("esphome/components/*_voice/*.cpp")]
    lines = ['#include "esphome.h"']
    for index, path in enumerate(sorted(set(source.rglob("*.cpp")) - set(ours))):
        for name in ("TAG", "BASE64_CHARS"):  # static names that several files use
            lines += [f"#undef {name}", f"#define {name} {name}_{index}"]
        lines.append(f'#include "{path}"')
    unit = program.with_suffix(".cpp")
    unit.write_text("\n".join(lines))
    flags = ["-std=gnu++20", "-fno-exceptions", "-DUSE_HOST", "-DESPHOME_LOG_LEVEL=5"]
    run("g++", *flags, f"-I{source}", f"-I{DATA / 'mock'}", unit, *ours, *engines, "-o", program)


@optional("esphome")
def test_two_voices_speak_on_esphomes_host_platform(first, second, tmp_path):
    require("gcc", "g++")
    shutil.copytree(DATA / "esphome", tmp_path, dirs_exist_ok=True)
    for name, build in {"first": first, "second": second}.items():
        shutil.copytree(build.path, tmp_path / name)
    run("esphome", "compile", "--only-generate", "host.yaml", cwd=tmp_path)
    source = tmp_path / ".esphome" / "build" / "host" / "src"
    run("gcc", "-r", "-nostdlib", *source.rglob("*.c"), "-o", tmp_path / "engines.o")
    compile_for_host(source, [tmp_path / "engines.o"], tmp_path / "device")
    log = run(tmp_path / "device", cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})

    assert "a value is unknown" in log
    assert "ids below 62" in log
    assert re.findall(r"stream at (\d+) Hz", log) == ["24000"] * 4 + ["48000"]
    streams = (np.fromfile(tmp_path / f"{n}.raw", "<i2") for n in range(5))
    queued, stopped, alarm, read, other = streams
    texts = (DOOR_OPEN, "It is -21.5°C at 7:05.", "Battery low, 16777217.5% left.")
    assert np.array_equal(queued, np.concatenate([speech(first, text) for text in texts]))

    door, after = speech(first, DOOR_OPEN), speech(first, [1, 22, 42, 2], volume=40)
    cut = len(stopped) - len(after) - 128
    assert 0 < cut < len(door) - 128
    fade = np.trunc(door[cut : cut + 128] * np.arange(127, -1, -1) / 128)
    assert np.array_equal(stopped, np.concatenate([door[:cut], fade, after]))

    ending = np.concatenate([speech(first, [1, 22, 42, 2]), door])
    assert np.array_equal(alarm[-len(ending) :], ending)
    assert 0 < len(alarm) - len(ending) - 0.6 * 24000 < len(door)

    slots = "Anna, the garage: 2nd, Monday, March 14, 0 4."
    texts = [said(first, 'Go id(x) // "é"'), said(first, "Hi. 7", volume=50), said(first, slots)]
    assert np.array_equal(read, np.concatenate(texts))

    rate, options = second.manifest.sample_rate, {"speed": 120, "volume": 50}
    own = np.concatenate(
        [speech(second, [1, 30, 15, 2], **options), said(second, "-1. Go", **options)]
    )
    assert np.array_equal(other, design(rate, 48000, 0.45 * rate).apply(own))

"""The build folder as a library: its metadata, its build files, and its C under each compiler."""

import configparser
import json
import os
import re
import shlex
import shutil
import tarfile
from dataclasses import replace

import numpy as np
import pytest
import yaml

from library_rig import DATA, DOOR_OPEN, holds, speech
from mcu_gen.emit.ecosystems import library_files
from mcu_gen.targets import TARGETS
from mcu_gen.toolchains.cross import EMULATOR
from tools import ROOT, STRICT, WARNINGS, examples, optional, require, run

# One target for each set of kernels.
CORES = {target.core.kernels.name: target for target in reversed(TARGETS.values())}
CLANG_TARGETS = {"arm-none-eabi-gcc": "arm-none-eabi", "riscv64-unknown-elf-gcc": "riscv32"}


def metadata(files):
    lines = files["library.properties"].decode().splitlines()
    arduino = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
    return arduino, json.loads(files["library.json"]), yaml.safe_load(files["idf_component.yml"])


def written(build):
    return {name: (build.path / name).read_bytes() for name in build.manifest.files}


def described(build, **changes):
    """The metadata files of a build with other manifest fields."""
    return library_files(replace(build.manifest, **changes), {}, None, {})


@pytest.mark.parametrize(("family", "header"), [("nano", "tts_voice.hpp"), ("vocos", "tts.h")])
def test_metadata_follows_each_specification(family_build, family, header):
    build = family_build(family)
    files = written(build)
    arduino, platformio, idf = metadata(files)
    required = {"name", "version", "author", "maintainer", "sentence", "paragraph", "url"}
    assert set(arduino) == required | {"category", "architectures", "includes"}
    assert arduino["version"] == platformio["version"] == idf["version"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", idf["version"])
    assert arduino["includes"] == platformio["headers"] == header
    assert f"src/{header}" in files

    module = yaml.safe_load(files["zephyr/module.yml"])
    assert module["name"] == arduino["name"] == platformio["name"] == "tts_voice"
    assert (build.path / module["build"]["cmake"] / "CMakeLists.txt").is_file()
    assert b"\nconfig TTS_VOICE\n" in files[module["build"]["kconfig"]]

    # Arduino compiles all the code in src/, and shows a sketch only in a folder of the same name.
    assert {path.suffix for path in build.src.iterdir()} <= {".c", ".h", ".hpp", ".txt"}
    sketches = sorted(build.path.rglob("*.ino"))
    assert all(path.parent == build.path / "examples" / path.stem for path in sketches)
    speaks = family != "vocos"
    assert [path.stem for path in sketches] == ["Hello", "Samples", "SerialVoice"] * speaks
    assert (build.path / "esphome").exists() == speaks
    assert [name for name in files if name.endswith("_weights.c")] == ["src/tts_weights.c"]


@pytest.mark.parametrize(
    ("licence", "named", "spdx", "notice"),
    [
        ("MIT", "MIT", "MIT", "under the same licence"),
        ("GPL-3.0", "GPL-3.0", "MIT AND GPL-3.0", "but under GPL-3.0"),
        ("unknown", "unknown", "MIT AND LicenseRef-unknown", "does not know"),
        ('mine"\n', "unknown", "MIT AND LicenseRef-unknown", "does not know"),
    ],
)
def test_licences_are_stated_apart_and_a_name_stays_text(first, licence, named, spdx, notice):
    name = 'a "b": #c\nurl=d é' + "e" * 300
    files = described(first, voice_licence=licence, voice_name=name)
    arduino, platformio, idf = metadata(files)
    assert arduino["paragraph"] == f"Licence of the code: MIT. Licence of the weights: {named}."
    assert arduino["url"] == ""
    assert 'a "b": #c url=d é' in arduino["sentence"]
    description = f"{arduino['sentence']} {arduino['paragraph']}"
    assert platformio["description"] == idf["description"] == description
    assert len(description) <= 255
    assert idf["license"] == spdx
    assert platformio.get("license") == (spdx if licence == "MIT" else None)
    assert notice in files["LICENSE"].decode()
    assert files["LICENSE"].decode().endswith((ROOT / "LICENSE").read_text("utf-8"))


def test_every_name_takes_the_prefix(second):
    for name, content in written(second).items():
        if not name.startswith(("voice/", "manifest")):
            assert not re.search(r"\btts", name + content.decode(), re.IGNORECASE), name


def compilers(core):
    """GCC and clang for the core, each with its tuned kernels switched on."""
    if not core.compilers:
        return [["gcc"], ["clang-22"]]
    last = core.compilers[-1]
    flags = last.flags.split()
    if last.name == "gcc":
        return [
            [last.program, *flags],
            ["clang-22", "-target", CLANG_TARGETS[last.program], *flags],
        ]
    # The ESP8266's GCC reads the ESP32's C, though it could not assemble it.
    defines = [flag for flag in flags if flag.startswith("-D")]
    return [["xtensa-lx106-elf-gcc", *defines], [last.program, *flags]]


@pytest.mark.emulator
@pytest.mark.parametrize("core", CORES)
def test_the_c_of_every_core_is_strict_c99(small_build, first, core, tmp_path):
    target = CORES[core]
    build = small_build(target.name)
    includes = [f"-I{path}" for path in (build.src, EMULATOR, EMULATOR / "include")]
    # A core's names must not clash with those of text, phrases or the player.
    engine = {path.name for path in (ROOT / "firmware" / "runtime").rglob("*.h")}
    others = sorted({path.name for path in first.src.glob("*.h")} - engine - {"tts_i2s_esp.h"})
    lines = ['#include "tts_engine.h"', *(f'#include "{first.src / name}"' for name in others)]
    (tmp_path / "together.c").write_text("\n".join(lines) + "\n")
    sources = [*build.sources, first.src / "tts_phrases.c", tmp_path / "together.c"]
    for compiler in compilers(target.core):
        require(compiler[0])
        command = [*compiler, *STRICT, "-O2", "-ffreestanding", *includes]
        run(*command, "-fsyntax-only", *sources)
        kernels = run(*command, "-E", "-P", build.src / "tts.c").rpartition("tts_kernels(")[2]
        assert f'"{target.core.kernels.name}"' in kernels


@pytest.mark.emulator
@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_the_headers_of_two_voices_and_a_vocoder_are_strict_cpp11(
    first, second, family_build, compiler
):
    require(compiler)
    command = [compiler, "-std=c++11", *WARNINGS, "-fsyntax-only", "-xc++"]
    source = "#include <tts_player.hpp>\n#include <my_voice_player.hpp>\n"
    source += "tts_player a; my_voice_player b; const uint8_t ids[] = {1, 2};\n"
    source += "int c = a.start(TTS_PHRASE_BATTERY, tts_number(1)) + b.start(ids);\n"
    run(*command, f"-I{first.src}", f"-I{second.src}", "-", input=source)
    run(*command, family_build("vocos").src / "tts.h")


def cmake_build(folder, *definitions):
    """Return the compiler's command lines by file name."""
    require("cmake", "gcc")
    options = ["-Werror=dev", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *definitions]
    run("cmake", "-S.", "-Bout", *options, cwd=folder)
    run("cmake", "--build", "out", cwd=folder)
    commands = json.loads((folder / "out" / "compile_commands.json").read_text("utf-8"))
    return {os.path.split(entry["file"])[1]: entry["command"] for entry in commands}


@pytest.mark.emulator
def test_cmake_links_two_voices_into_one_program(first, second, tmp_path):
    project = tmp_path / "a folder"
    shutil.copytree(first.path, project / "first")
    shutil.copytree(second.path, project / "second")
    (project / "CMakeLists.txt").write_text(*examples("docs/cmake.md", "cmake"))
    (project / "main.c").write_text(*examples("docs/cmake.md", "c"))
    commands = cmake_build(
        project, "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_C_FLAGS={' '.join(WARNINGS)}"
    )
    assert [name for name, command in commands.items() if "-O2" not in command] == ["main.c"]
    run(project / "out" / "talker", cwd=project)
    expected = np.concatenate([speech(first, DOOR_OPEN), speech(second, [1, 22, 42, 2])])
    assert np.array_equal(np.fromfile(project / "speech.raw", np.int16), expected)


@pytest.mark.emulator
def test_cmake_cross_compiles_the_tuned_kernels(small_build, tmp_path):
    require("cmake", "arm-none-eabi-gcc")
    shutil.copytree(small_build("cortex-m4").path, tmp_path / "first")
    for line in examples("docs/cmake.md", "sh")[0].replace("\\\n", "").splitlines():
        run(*shlex.split(line), cwd=tmp_path)
    assert "smlad" in run("arm-none-eabi-objdump", "-d", tmp_path / "arm" / "libtts_voice.a")


@pytest.mark.emulator
def test_the_zephyr_example_runs_on_a_stand_in(first, tmp_path):
    shutil.copytree(first.path, tmp_path / "voice")
    (tmp_path / "CMakeLists.txt").write_text(*examples("docs/zephyr.md", "cmake"))
    (tmp_path / "main.c").write_text(*examples("docs/zephyr.md", "c"))
    commands = cmake_build(tmp_path, f"-DZephyr_DIR={DATA / 'zephyr'}")
    assert "-O2" in commands["tts.c"]
    assert run(tmp_path / "out" / "app") == f"{len(speech(first, DOOR_OPEN))} samples\n"


@pytest.mark.emulator
def test_the_esp_idf_example_links_on_a_stand_in(first, tmp_path):
    require("g++")
    shutil.copytree(first.path, tmp_path / "voice")
    (tmp_path / "main").mkdir()
    (tmp_path / "main" / "CMakeLists.txt").write_text(*examples("docs/esp-idf.md", "cmake"))
    (tmp_path / "main" / "main.cpp").write_text(*examples("docs/esp-idf.md", "cpp"))
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app)\ninclude(${IDF})"
    )
    assert "-O2" in cmake_build(tmp_path, f"-DIDF={DATA / 'idf.cmake'}")["tts.c"]
    assert run(tmp_path / "out" / "app", tmp_path / "played", "1") == "I2S 5 6 7 48000\n"
    assert holds(np.fromfile(tmp_path / "played", np.int16)[::4], speech(first, DOOR_OPEN))


def test_the_platformio_example_has_the_firmwares_platform(small_build):
    ours, documented = configparser.ConfigParser(), configparser.ConfigParser()
    ours.read(small_build("esp32").path / "firmware" / "platformio.ini")
    documented.read_string(*examples("docs/platformio.md", "ini"))
    for key in ("platform", "framework", "board"):
        assert documented["env:esp32"][key] == ours["env:esp32"][key]


def packed(archive):
    with tarfile.open(archive) as tar:
        return {os.path.normpath(member.name) for member in tar if member.isfile()}


def assert_holds_only_the_library(archive, build):
    names = packed(archive)
    assert {
        "LICENSE",
        *(os.path.relpath(path, build.path) for path in build.src.iterdir()),
    } <= names
    assert not [name for name in names if name.startswith(("firmware", "voice"))]


@optional("pio")
def test_platformio_packs_it(first, tmp_path):
    folder = shutil.copytree(first.path, tmp_path / "voice")
    # With no licence field, which pio would look up online.
    unknown = described(first, voice_licence="unknown")
    assert "license" not in metadata(unknown)[1]
    (folder / "library.json").write_bytes(unknown["library.json"])
    offline = {"PLATFORMIO_CORE_DIR": str(tmp_path), "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no"}
    run("pio", "pkg", "pack", folder, "-o", tmp_path / "a.tar.gz", env=os.environ | offline)
    assert_holds_only_the_library(tmp_path / "a.tar.gz", first)


@optional("compote")
def test_the_component_manager_packs_it(first, tmp_path):
    folder = shutil.copytree(first.path, tmp_path / "voice")
    unknown = described(first, voice_licence="unknown")
    (folder / "idf_component.yml").write_bytes(unknown["idf_component.yml"])
    offline = os.environ | {"IDF_COMPONENT_CHECK_NEW_VERSION": "0"}
    run("compote", "component", "pack", "--name", "voice", cwd=folder, env=offline)
    assert_holds_only_the_library(*folder.glob("dist/*.tgz"), first)

"""A build as a MicroPython module: its build files, and its C against a stand-in for the API."""

import shutil

import pytest

from mcu_gen.emit.micropython import micropython_files
from tools import ROOT, require, run

pytestmark = pytest.mark.emulator

CMAKE = """
cmake_minimum_required(VERSION 3.16)
project(port NONE)
add_library(usermod INTERFACE)
include(first/micropython.cmake)
include(second/micropython.cmake)
get_target_property(modules usermod INTERFACE_LINK_LIBRARIES)
foreach(module ${modules})
    get_target_property(sources ${module} INTERFACE_SOURCES)
    foreach(source ${sources})
        get_source_file_property(options ${source} COMPILE_OPTIONS)
        file(RELATIVE_PATH name ${CMAKE_SOURCE_DIR} ${source})
        file(APPEND compiled "${name} ${options}\\n")
    endforeach()
endforeach()
"""
MAKEFILE = """
BUILD = out
USERMOD_DIR = first
SRC_USERMOD_C :=
SRC_USERMOD_LIB_C :=
include first/micropython.mk
USERMOD_DIR = second
include second/micropython.mk
all: $(patsubst %.c,out/%.o,$(SRC_USERMOD_C) $(SRC_USERMOD_LIB_C))
out/%.o: %.c
\t@echo $< $(CFLAGS) >> compiled
"""


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [("CMakeLists.txt", CMAKE, ["cmake", "-S.", "-Bout"]), ("Makefile", MAKEFILE, ["make"])],
    ids=["cmake", "make"],
)
def test_a_port_compiles_two_voices_for_speed(first, second, tmp_path, name, text, command):
    require(command[0])
    expected = []
    for folder, build in (("first", first), ("second", second)):
        shutil.copytree(build.path, tmp_path / folder)
        (tmp_path / folder / "src" / "stray.c").touch()
        expected += [f"{folder}/src/{source.name} -O2" for source in build.sources]
        expected += [f"{folder}/micropython/{build.manifest.prefix}_module.c -O2"]
    (tmp_path / name).write_text(text)
    run(*command, cwd=tmp_path)
    assert sorted((tmp_path / "compiled").read_text().splitlines()) == sorted(expected)


def test_the_module_agrees_with_each_builds_api(first, second):
    require("gcc")
    gcc = ["gcc", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'tests/data/micropython'}"]
    for build in (first, second):
        prefix = build.manifest.prefix
        source = [f"-I{build.src}", build.path / "micropython" / f"{prefix}_module.c"]
        run(*gcc, "-fsyntax-only", *source)
        expanded = run(*gcc, "-E", "-dD", *source)
        assert f"MODULE_NAME MP_QSTR_{prefix}_voice" in expanded
        assert ('"MP_QSTR_PHRASE_DOOR_OPEN"' in expanded) == (build is first)


def test_a_vocoder_is_no_module(family_build):
    assert micropython_files(family_build("vocos").manifest, [], {}) == {}

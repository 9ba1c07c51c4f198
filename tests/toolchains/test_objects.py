"""The cache of objects saves work, and never gives a stale one."""

import subprocess
from unittest.mock import Mock

import pytest

from mcu_gen.toolchains import objects, programs
from mcu_gen.toolchains.host import compile_host

MAIN = "\nint main(void) { return STATUS; }\n"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(objects, "cache_folder", lambda: tmp_path)


def status_of(folder, files, flags=()):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    sources = sorted(folder.rglob("*.c"))
    program = compile_host(sources, folder / "a", flags=flags, includes=[folder / "include"])
    return subprocess.run([program]).returncode


def test_only_what_changed_is_compiled_wherever_it_lies(tmp_path, monkeypatch):
    files = {"a.c": "#include <a.h>" + MAIN, "include/a.h": "#define STATUS 1", "b.c": "int b;"}
    assert status_of(tmp_path / "first", files) == 1
    monkeypatch.setattr(programs, "run", Mock(wraps=programs.run))
    assert status_of(tmp_path / "second", files | {"b.c": "int c;"}) == 1
    words = [word for call in programs.run.mock_calls for word in call.args[0]]
    assert [word for word in words if str(word).endswith(".c")] == [tmp_path / "second" / "b.c"]


@pytest.mark.parametrize(
    ("line", "header"),
    [
        ('#include "a.h"', "a.h"),
        ("  #  include<a.h>", "include/a.h"),
        ('#include "deep/outer.h"', "include/deep/inner.h"),
        ('#define NAME "a.h"\n#include NAME', "a.h"),
        ('#include "a+b.h"', "a+b.h"),
    ],
)
def test_a_changed_header_is_seen(tmp_path, line, header):
    files = {"a.c": line + MAIN, "include/deep/outer.h": '#include "inner.h"'}
    for status in (1, 2):
        assert status_of(tmp_path / "p", files | {header: f"#define STATUS {status}"}) == status


def test_a_header_that_hides_another_is_seen(tmp_path):
    files = {"a.c": '#include "a.h"' + MAIN, "include/a.h": "#define STATUS 1"}
    assert status_of(tmp_path / "p", files) == 1
    assert status_of(tmp_path / "q", files | {"a.h": "#define STATUS 2"}) == 2


def test_other_flags_are_seen(tmp_path):
    for status in (1, 2):
        assert status_of(tmp_path / "p", {"a.c": MAIN}, [f"-DSTATUS={status}"]) == status


def test_sources_may_share_a_name(tmp_path):
    files = {"a.c": "extern int STATUS;" + MAIN, "other/a.c": "int STATUS = 3;"}
    assert status_of(tmp_path / "p", files) == 3


def test_the_cache_does_not_grow_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(objects, "_KEPT", 2)
    status_of(tmp_path / "p", {"a.c": MAIN, "b.c": "int b;", "c.c": "int c;"}, ["-DSTATUS=0"])
    assert len(list((tmp_path / "objects").iterdir())) == 2

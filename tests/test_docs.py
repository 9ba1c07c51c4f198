"""Runs the examples of the README and the API pages. Each ecosystem's page has its own test."""

import re
import shlex
import subprocess

import numpy as np
import pytest

import mcu_gen
from mcu_gen.toolchains.host import compile_host
from tools import HELLO, ROOT, cli, examples, require

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
PLAYER = """
#include <stdio.h>
void play(const int16_t *pcm, int count) {
    while (count--) printf("%d\\n", *pcm++);
}
"""


def played(build, code, folder):
    (folder / "example.c").write_text(code + PLAYER, "utf-8")
    sources = [folder / "example.c", *build.sources]
    program = compile_host(sources, folder / "example", includes=[build.src])
    return [int(sample) for sample in subprocess.check_output([program]).split()]


def test_the_readmes_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in examples("README.md", "sh")[0].splitlines():
        result = cli(*shlex.split(line)[1:])
        assert result.exit_code == 0, result.output
    assert result.stdout.split() == [str(token) for token in HELLO]
    assert {path.name for path in tmp_path.iterdir()} == {"build", "hello.wav", "report.html"}


@pytest.mark.emulator
def test_the_python_examples(tmp_path, monkeypatch):
    require("qemu-system-arm")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("docs/python-api.md", "python")), {})
    assert (tmp_path / "warm.wav").exists()


def test_the_c_example_speaks(starter_build, tmp_path):
    code = examples("docs/c-api.md", "c")[0] + "int main(void) { return say_hello(); }"
    expected = mcu_gen.Engine(starter_build()).speak(HELLO, mcu_gen.Options(speed=110))
    assert played(starter_build(), code, tmp_path) == expected.tolist()


def test_the_c_example_vocodes(family_build, tmp_path):
    caller = """
static uint8_t arena[TTS_ARENA_BYTES];
static const int16_t mel[20 * TTS_MELS];
int main(void) {
    tts_t *tts = tts_init(arena, sizeof arena);
    return vocode(tts, mel, 20, 0) || vocode(tts, mel, 3, 1);
}
"""
    build = family_build("vocos")
    expected = mcu_gen.Engine(build).vocode(np.zeros((100, 23)))
    assert played(build, examples("docs/c-api.md", "c")[1] + caller, tmp_path) == expected.tolist()


def test_each_promise_names_tests_that_exist():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    promises = re.split(r"^\d+\. ", (ROOT / "docs/promises.md").read_text("utf-8"), flags=re.M)
    for promise in promises[1:]:
        names = re.findall(r"`(test_\w+)`", promise)
        assert names
        assert [name for name in names if f"def {name}(" not in sources] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]

"""What someone at a terminal meets: slips in a command line, and long waits."""

import io
import shutil
import sys
import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mcu_gen
import synthetic
from mcu_gen.graph import reference
from mcu_gen.progress import waiting
from tools import cli


@pytest.mark.parametrize("command", ["say", "phonemize"])
@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["Hello", "there"], "in quotes"),
        (["-3 degrees"], "after --"),
        (["- milk"], "after --"),
        (["Hello", "--fiel"], "--file"),
    ],
)
def test_a_slip_in_giving_text_names_its_fix(command, arguments, fix):
    result = cli(command, *arguments)
    assert result.exit_code == 2
    assert fix in result.stderr


def test_text_after_two_dashes_may_start_with_one():
    assert cli("phonemize", "--", "-3").stdout == cli("phonemize", "minus three").stdout != ""


def test_phonemize_takes_the_voice_that_say_would(family_build, tmp_path, monkeypatch):
    build = family_build("piperlite")
    monkeypatch.chdir(tmp_path)
    nano = cli("phonemize", "Hello").stdout
    shutil.copytree(build.path, "build/host")
    assert (
        cli("phonemize", "Hello").stdout == cli("phonemize", "Hello", "--voice", build.path).stdout
    )
    assert cli("phonemize", "Hello").stdout not in ("", nano)
    assert cli("phonemize", "Hello", "--voice", "starter").stdout == nano


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        count = super().write(text)
        if text.strip():
            self.written.set()
        return count


def test_a_long_wait_shows_one_clock(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    with waiting("Short"):
        pass
    with waiting("Outer"), waiting("Inner"):
        assert terminal.written.wait(60)
    assert {word for word in terminal.getvalue().split() if word.endswith(":")} == {"Outer:"}


def test_the_work_takes_one_blas_thread_and_gives_the_rest_back(tmp_path, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def watched(*arguments):
        seen.update(threads())
        return synthesize(*arguments)

    seen, synthesize, voice = set(), reference.synthesize, synthetic.nano_voice(1)
    monkeypatch.setattr(reference, "synthesize", watched)
    with threadpool_limits(2):
        if threads() != {2}:
            pytest.skip("this BLAS has no threads to set")
        mcu_gen.inspect(voice)
        mcu_gen.verify(mcu_gen.build("host", voice, tmp_path))
        assert (seen, threads()) == ({1}, {2})

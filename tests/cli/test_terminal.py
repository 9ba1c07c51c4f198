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
from mcu_gen.outputs import wav_on_stdout
from mcu_gen.progress import waiting
from mcu_gen.text import read_text
from tools import cli


@pytest.mark.parametrize("command", ["say", "phonemize"])
@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["Hello", "there"], "in quotes"),
        (["-3 degrees"], "after --"),
        (["- milk"], "after --"),
        (["Hello", "--fiel"], "--file"),
        (["--text", "Hello"], "with no option before it"),
        (["Hello", "--rate", "16000"], "an option of `mcu-gen build`"),
    ],
)
def test_a_slip_in_giving_text_names_its_fix(command, arguments, fix):
    result = cli(command, *arguments)
    assert result.exit_code == 2
    assert fix in result.stderr


def test_a_slip_in_the_command_lists_the_commands():
    assert "bench, build, doctor" in cli("biuld").stderr
    assert cli("-h").stdout == cli("--help").stdout
    assert "--gap" in cli("say", "-h").stdout


def test_a_files_name_given_as_text_gets_a_warning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("phonemize", "notes.txt").stderr == ""
    (tmp_path / "notes.txt").write_text("Hello.")
    assert "put --file before it" in cli("phonemize", "notes.txt").stderr
    assert cli("phonemize", "Far too long for a name. " * 20).exit_code == 0


def test_a_dash_for_the_text_is_stdin():
    assert cli("phonemize", "-", stdin="Hello").stdout == cli("phonemize", "Hello").stdout != ""


def test_closed_streams_get_a_message(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(mcu_gen.McuGenError, match="no stdin"):
        read_text("-")
    with pytest.raises(mcu_gen.McuGenError, match="give --out WAV"):
        wav_on_stdout(24000)


def test_text_after_two_dashes_may_start_with_one():
    assert cli("phonemize", "--", "-3").stdout == cli("phonemize", "minus three").stdout != ""


def test_phonemize_takes_the_voice_that_say_would(family_build, tmp_path, monkeypatch):
    build = family_build("piperlite")
    monkeypatch.chdir(tmp_path)
    nano = cli("phonemize", "Hello").stdout
    shutil.copytree(build.path, "build/host")
    assert (
        cli("phonemize", "Hello").stdout == cli("phonemize", "Hello", "--build", build.path).stdout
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

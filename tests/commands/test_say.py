"""`say`: its sources, its outputs and its failures."""

import dataclasses
import select
import signal
import socket
import subprocess
import sys
import tracemalloc
import types
from contextlib import nullcontext, suppress

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mcu_gen
from link_rig import OTHER, SHORT, read_wav, sounding
from mcu_gen.commands.say import say
from mcu_gen.errors import McuGenError
from mcu_gen.host_tools.ports import open_port
from mcu_gen.options import Options
from mcu_gen.text import Frontend
from tools import cli

TEXT = "Hello there. Good night."


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


def run(rig, *arguments, stdin=None):
    return cli("say", "--build", rig.build.path, *arguments, stdin=stdin)


def expected_text(rig, gap_samples=4800):
    first, second = Frontend(rig.build.manifest.voice_config).utterances(TEXT)
    gap = np.zeros(gap_samples, np.int16)
    return np.concatenate([rig.engine.speak(first.ids), gap, rig.engine.speak(second.ids)])


@pytest.mark.parametrize("source", ["argument", "file", "stdin"])
def test_text_from_anywhere_gives_the_same_wav(rig, empty_folder, source):
    saved = b"\xef\xbb\xbfHello there.\r\nGood night.\r\n"
    (empty_folder / "in.txt").write_bytes(saved)
    arguments = {"argument": [TEXT], "file": ["--file", "in.txt"], "stdin": []}[source]
    result = run(rig, *arguments, "--gap", "125", "--out", "new/a.wav", stdin=saved)
    assert result.exit_code == 0, result.output
    assert_array_equal(read_wav("new/a.wav"), expected_text(rig, 3000))


def test_ids_and_options_reach_the_engine(rig):
    options = ["--speed", "150", "--volume", "50", "--seed", "9"]
    expected = [rig.engine.speak(ids, Options(150, 50, 9)) for ids in (SHORT, OTHER)]
    lines = "1 22 42 2\n\n1 30 15 44 20 2\n"
    for ids in (lines, "-"):
        assert run(rig, "--ids", ids, *options, "--out", "a.wav", stdin=lines).exit_code == 0
        assert_array_equal(read_wav("a.wav"), np.concatenate(expected))


def test_a_board_plays_or_returns_what_the_host_computes(rig, empty_folder):
    expected = expected_text(rig)
    assert run(rig, TEXT, "--port", rig.start()).exit_code == 0
    assert_array_equal(sounding(rig.played()), sounding(expected))
    assert not any(empty_folder.iterdir())
    assert run(rig, TEXT, "--port", rig.start(), "--out", "a.wav").exit_code == 0
    assert_array_equal(read_wav("a.wav"), expected)
    assert not rig.played().any()
    assert_array_equal(read_wav(say(TEXT, rig.build, emulate=True).path), expected)


def test_ids_for_a_board_need_no_build_but_text_does(rig):
    assert say(SHORT, port=rig.start()).samples == len(rig.engine.speak(SHORT))
    with pytest.raises(McuGenError, match="--build"):
        say(TEXT, port="auto")


def test_lines_are_spoken_as_they_come_and_a_bad_one_is_skipped(rig, caplog):
    def lines():
        yield "Hello there."
        assert rig.played().any()
        yield "---"
        yield "Good night."

    say(lines(), rig.build, port=rig.start())
    assert_array_equal(sounding(rig.played()), sounding(expected_text(rig)))
    assert "Skipped '---'" in caplog.text


def relay(program, board, until):
    """Pass bytes between a socket and a port until the condition holds or the socket closes."""
    with suppress(ConnectionError):
        while not until():
            program.sendall(board.read(4096))
            if select.select([program], [], [], 0.002)[0]:
                if not (data := program.recv(4096)):
                    return
                board.write(data)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_the_board(rig):
    board = open_port(rig.start(pace=1))  # stays open, so that the board outlives the command
    server = socket.create_server(("127.0.0.1", 0))
    server.settimeout(60)
    command = [sys.executable, "-c", "from mcu_gen.cli import main; main()", "say"]
    command += [
        "--ids",
        "30 15 44 20 " * 50,
        f"--port=socket://127.0.0.1:{server.getsockname()[1]}",
    ]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with board, server, process, server.accept()[0] as program:
        relay(program, board, until=lambda: rig.played().any())
        process.send_signal(signal.SIGINT)
        relay(program, board, until=lambda: False)
        assert rig.falls_silent()
        assert process.stderr.read().strip() == b"Aborted!"


def test_the_default_file_overwrites_nothing(rig, empty_folder):
    (empty_folder / "speech.wav").write_text("mine")
    assert "speech-2.wav" in run(rig, "--ids", "1 22 42 2").stderr
    assert say(SHORT, rig.build).path.name == "speech-3.wav"
    assert (empty_folder / "speech.wav").read_text() == "mine"


def test_a_failure_leaves_the_old_file_and_no_other(rig, empty_folder):
    def interrupted():
        yield SHORT
        raise KeyboardInterrupt

    (empty_folder / "a.wav").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        say(interrupted(), rig.build, out="a.wav")
    with pytest.raises(McuGenError):
        say([SHORT, (1, 255, 5, 2)], rig.build, out="a.wav")
    assert [path.read_text() for path in empty_folder.iterdir()] == ["good"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "nothing to say"),
        ([], "nothing to say"),
        (["--ids", " "], "nothing to say"),
        (["--ids", "1 x"], "not an id"),
        (["Hi", "--ids", "1 2"], "either"),
        (["Hi", "--port", "P", "--emulate"], "either"),
        (["Hi", "--speed", "10"], "50 to 200"),
        (["Hi", "--out", "notes.txt"], ".wav"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(rig, empty_folder, arguments, message):
    result = run(rig, *arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not any(empty_folder.iterdir())


def test_a_vocoder_is_refused(rig):
    manifest = dataclasses.replace(rig.build.manifest, voice_config={"graph": "vocos"})
    with pytest.raises(McuGenError, match="is a vocoder"):
        say(TEXT, dataclasses.replace(rig.build, manifest=manifest))


def test_memory_does_not_grow_with_the_audio(rig):
    say(SHORT, rig.build)
    tracemalloc.start()
    spoken = say([OTHER * 10] * 40, rig.build)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < spoken.path.stat().st_size / 5


def test_play_uses_the_speaker_or_says_what_to_install(rig, empty_folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    assert "pip install sounddevice" in run(rig, TEXT, "--play").stderr

    heard = []
    stream = nullcontext(types.SimpleNamespace(write=heard.append))
    library = types.SimpleNamespace(OutputStream=lambda *rate, **settings: stream)
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    assert run(rig, TEXT, "--play").exit_code == 0
    assert_array_equal(np.concatenate(heard), expected_text(rig))
    assert not any(empty_folder.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="makes a symbolic link")
def test_a_link_that_leads_nowhere_is_named(starter_build, tmp_path):
    (tmp_path / "loop.wav").symlink_to("loop.wav")
    with pytest.raises(mcu_gen.McuGenError, match="leads nowhere"):
        mcu_gen.say("Hello.", starter_build(), out=tmp_path / "loop.wav")

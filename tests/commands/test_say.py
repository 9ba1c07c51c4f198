"""`say`: its sources, its outputs and its failures."""

import dataclasses
import io
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
import types
from contextlib import nullcontext, suppress
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_array_equal

import mcu_gen
from link_rig import OTHER, SHORT, read_wav, sounding
from mcu_gen import outputs
from mcu_gen.cli.phonemize import command as phonemize_command
from mcu_gen.commands import live
from mcu_gen.commands.say import say
from mcu_gen.devices import sources
from mcu_gen.errors import McuGenError
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.ports import PortError, open_port
from mcu_gen.options import Options
from mcu_gen.text import Frontend
from tools import HELLO, cli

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
    options = ["--speed", "150", "--volume", "50%", "--seed", "9"]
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
        yield "Hello there.\n"
        assert rig.played().any()
        yield "---\n"
        yield "Good night."

    say(lines(), rig.build, port=rig.start())
    assert_array_equal(sounding(rig.played()), sounding(expected_text(rig)))
    assert "Skipped line 2, '---'" in caplog.text


def relay(program, board, until):
    """Pass bytes between a socket and a port until the condition holds or the socket closes."""
    with suppress(ConnectionError):
        while not until():
            program.sendall(board.read(4096))
            if select.select([program], [], [], 0.002)[0]:
                if not (data := program.recv(4096)):
                    return
                board.write(data)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(("name", "words"), [("SIGINT", b"Aborted!"), ("SIGHUP", b"")])
def test_ctrl_c_or_a_closed_terminal_stops_the_board(rig, name, words):
    number = getattr(signal, name)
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
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    with board, server, process, server.accept()[0] as program:
        relay(program, board, until=lambda: rig.played().any())
        process.send_signal(number)
        relay(program, board, until=lambda: False)
        assert rig.falls_silent()
        assert process.stderr.read().strip() == words


def test_the_default_file_overwrites_nothing(rig, empty_folder):
    (empty_folder / "speech.wav").write_text("mine")
    assert "speech-2.wav" in run(rig, "--ids", "1 22 42 2").stderr
    assert say(SHORT, rig.build).path.name == "speech-3.wav"
    assert (empty_folder / "speech.wav").read_text() == "mine"


def test_a_failure_leaves_the_old_file_and_no_other(rig, empty_folder):
    (empty_folder / "a.wav").write_text("good")
    with pytest.raises(McuGenError):
        say(iter(["---"]), rig.build, out="a.wav")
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


def test_a_stream_goes_on_past_text_that_is_not_utf_8(rig):
    result = run(rig, "--out", "a.wav", stdin=b"Hello there.\n\nIt is 21\xb0C.\nGood night.")
    assert "line 3: it is not UTF-8" in result.stderr
    assert_array_equal(read_wav("a.wav"), expected_text(rig))


@pytest.mark.parametrize("on_board", [False, True])
@pytest.mark.parametrize(
    "bad", [b"1 x 2", b"1 200 2", b"1", b"1 \xff 2", b"7" * 2_500_000], ids=len
)
def test_a_stream_goes_on_past_bad_ids(rig, bad, on_board):
    lines = b"1 22 42 2\n\n%b\n1 30 15 44 20 2\n" % bad
    port = ["--port", rig.start()] if on_board else []
    result = run(rig, "--ids", "-", "--out", "a.wav", *port, stdin=lines)
    assert result.exit_code == 0
    assert "Skipped line 3" in result.stderr
    expected = np.concatenate([rig.engine.speak(ids) for ids in (SHORT, OTHER)])
    assert_array_equal(read_wav("a.wav"), expected)


@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit, OSError])
def test_a_stream_that_is_cut_off_keeps_what_was_spoken(rig, empty_folder, ending):
    def interrupted():
        yield SHORT
        raise ending

    with pytest.raises(ending):
        say(interrupted(), rig.build)
    assert os.listdir(empty_folder) == ["speech.wav"]  # noqa: PTH208
    assert_array_equal(read_wav("speech.wav"), rig.engine.speak(SHORT))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGHUP")
def test_a_hang_up_while_the_file_is_closed_loses_nothing(rig, empty_folder, monkeypatch):
    publish = outputs.WavFile._publish

    def hung_up(wav):
        assert callable(signal.getsignal(signal.SIGHUP))
        signal.raise_signal(signal.SIGHUP)
        publish(wav)

    monkeypatch.setattr(outputs.WavFile, "_publish", hung_up)
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # in case of nohup
    result = run(rig, "--ids", "-", stdin="1 22 42 2")
    signal.signal(signal.SIGHUP, previous)
    assert result.exit_code == 128 + signal.SIGHUP
    assert [path.name for path in empty_folder.iterdir()] == ["speech.wav"]


@pytest.mark.parametrize("speech", ["Hi. " + "[pause 60s]" * 1500, [OTHER * 30] * 60], ids=len)
def test_too_much_for_a_wav_is_refused_before_any_audio(rig, empty_folder, monkeypatch, speech):
    if not isinstance(speech, str):
        monkeypatch.setattr("mcu_gen.commands.script.MOST_WAV_SAMPLES", 2_000_000)
    monkeypatch.setattr(sources.HostSource, "perform", Mock(side_effect=AssertionError))
    with pytest.raises(McuGenError, match="at most 4 GiB"):
        say(speech, rig.build)
    assert not any(empty_folder.iterdir())


def test_a_wav_streams_to_stdout(rig, empty_folder):
    samples, rate = soundfile.read(
        io.BytesIO(run(rig, TEXT, "--out", "-").stdout_bytes), dtype="int16"
    )
    assert rate == 24_000
    assert_array_equal(samples, expected_text(rig))
    assert not any(empty_folder.iterdir())


def test_a_stream_waits_for_a_board_that_was_unplugged(rig, monkeypatch):
    first, second = rig.cable(), rig.cable()
    gone = PortError("There is no port.")
    monkeypatch.setattr(Board, "open", Mock(side_effect=[Board(first), gone, gone, Board(second)]))
    monkeypatch.setattr(sources, "time", Mock(wraps=time, sleep=Mock()))

    def lines():
        yield SHORT
        first.outward = Mock(side_effect=OSError("unplugged"))
        yield OTHER

    say(lines(), rig.build, port="auto", out="a.wav")
    expected = np.concatenate([rig.engine.speak(ids) for ids in (SHORT, OTHER)])
    assert_array_equal(read_wav("a.wav"), expected)


def test_the_preview_reads_as_the_build_does(small_build):
    build = small_build(pronunciations={"nginx": "engine X", "Bob": "Rob"})
    [expected] = mcu_gen.phonemize("engine X and Robert", "starter")
    own = {"bob": "Robert"}
    assert mcu_gen.phonemize("nginx and Bob", build.path, pronunciations=own)[0].ids == expected.ids
    printed = cli("phonemize", "nginx and Robert", "--voice", build.path).stdout
    assert tuple(map(int, printed.split())) == expected.ids
    assert cli("say", "nginx and Robert", "--build", build.path).exit_code == 0
    assert_array_equal(read_wav("speech.wav"), mcu_gen.Engine(build).speak(expected.ids))


def test_the_preview_takes_the_builds_g2p(small_build):
    pytest.importorskip("phonemizer")
    build, text = small_build(g2p="espeak"), "A garage for vitamins."
    by_espeak = mcu_gen.phonemize(text, "starter", g2p="espeak")
    assert (
        mcu_gen.phonemize(text, build) == by_espeak != mcu_gen.phonemize(text, build, g2p="lexicon")
    )


CUTTABLE = "It is 21.5°C. Dr. Lee wrote to bob@example.org. <think>No.</think>Bye!\nA new line"


def test_text_cut_anywhere_sounds_the_same(small_build):
    whole = read_wav(say(CUTTABLE, small_build(), out="whole.wav").path)
    for size in (1, 2, 7):
        pieces = (CUTTABLE[at : at + size] for at in range(0, len(CUTTABLE), size))
        assert_array_equal(read_wav(say(pieces, small_build(), out="cut.wav").path), whole)


def test_a_chunk_with_no_text_does_not_end_the_stream(rig):
    chunks = iter([None, "Hello there. Good", None, " night.", None])
    assert_array_equal(read_wav(say(chunks, rig.build).path), expected_text(rig))


@pytest.mark.parametrize("speech", [Path("notes.txt"), ["Hi.", None], iter(SHORT)])
def test_what_is_neither_text_nor_ids_is_named(rig, empty_folder, speech):
    with pytest.raises(McuGenError, match="text or lists of ids, not"):
        say(speech, rig.build)
    assert not any(empty_folder.iterdir())


def test_a_misspelled_keyword_is_not_ignored(rig):
    with pytest.raises(TypeError, match="speed"):
        say(SHORT, rig.build, speed=120)


@pytest.mark.parametrize(
    ("pieces", "lull"),
    [
        (["Hello the", "re. Go"], None),
        (["Hello the", "re."], "SENTENCE_LULL_S"),
        (["Hello there"], "MESSAGE_LULL_S"),
    ],
)
def test_a_sentence_is_spoken_with_no_newline(small_build, monkeypatch, pieces, lull):
    heard = threading.Event()
    monkeypatch.setattr(
        "mcu_gen.commands.say.speaker", lambda _: nullcontext(lambda _: heard.set())
    )
    for name in ("SENTENCE_LULL_S", "MESSAGE_LULL_S"):
        monkeypatch.setattr(live, name, 0 if name == lull else 600)

    def tokens():
        yield from pieces
        assert heard.wait(60)

    say(tokens(), small_build(), play=True)


def test_a_lull_within_a_number_changes_nothing(small_build, monkeypatch):
    monkeypatch.setattr(live, "SENTENCE_LULL_S", 0)

    def tokens():
        for piece in ("It", " is 21.", "5 for Dr.", " Lee."):
            yield piece
            time.sleep(0.05)

    expected = read_wav(say("It is 21.5 for Dr. Lee.", small_build()).path)
    assert_array_equal(read_wav(say(tokens(), small_build()).path), expected)


def test_phonemize_reads_a_pipe_as_it_comes():
    command = [sys.executable, "-c", "from mcu_gen.cli import main; main()", "phonemize"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, "--voice", "starter"], **pipes) as process:
        process.stdin.write("Hello, world! It is 3°".encode()[:-1])
        assert tuple(map(int, process.stdout.readline().split())) == HELLO
        rest = process.communicate("°C.".encode()[1:])[0]
    assert tuple(map(int, rest.split())) == mcu_gen.phonemize("It is 3°C.", "starter")[0].ids


def test_phonemize_gives_each_json_row_as_it_comes(monkeypatch, capsys):
    printed = []

    def lines():
        yield "Hello, world!\n"
        printed.append(capsys.readouterr().out)
        yield "Bye.\n"

    monkeypatch.setattr("mcu_gen.cli._stdin.stdin_text", lines)
    phonemize_command.main(["--voice", "starter", "--json"], standalone_mode=False)
    assert "Hello, world!" in printed[0]
    rows = json.loads(printed[0] + capsys.readouterr().out)
    assert [row["text"] for row in rows] == ["Hello, world!", "", "Bye."]

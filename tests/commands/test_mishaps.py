"""Damaged build folders, full disks, signals, rival builds and the ways of Windows."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import wave
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from unittest.mock import Mock

import click
import pytest

import mcu_gen
import synthetic
from mcu_gen.cli import main
from mcu_gen.emit import writer
from mcu_gen.folder import manifest_digest
from mcu_gen.harness import native
from mcu_gen.toolchains import libraries, programs
from tools import cli, contents

IDS = (1, 22, 42, 2)
FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def build(small_build, copy_build):
    return copy_build(small_build())


def rewrite(build, **files):
    return writer.write_build(build.path, build.manifest, files)


@pytest.mark.parametrize(
    "change",
    [
        {"arena_bytes": "9"},
        {"sample_rate": 0},
        {"prefix": "x"},
        {"files": []},
        {"files": {}},
        {"voice_config.graph": None},
    ],
)
def test_an_edited_manifest_is_named(build, change):
    synthetic.edit_json(build.path / "manifest.json", change)
    with pytest.raises(mcu_gen.McuGenError, match="is damaged"):
        mcu_gen.open_build(build.path)


def test_a_manifest_with_reordered_keys_opens(build):
    path = build.path / "manifest.json"
    fields = json.loads(path.read_bytes(), object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    path.write_text(json.dumps(fields))
    assert mcu_gen.verify(build.path).passed


def test_a_manifest_from_before_a_field_was_added_is_still_ours(build):
    fields = asdict(build.manifest)
    del fields["layer_snrs"]
    fields["files"]["manifest.json"] = manifest_digest(fields)
    (build.path / "manifest.json").write_text(json.dumps(fields))
    rewrite(build, a=b"")
    assert set(contents(build.path)) == {"a", "manifest.json"}


def test_crlf_from_git_is_no_edit(build):
    for path in (build.path / "manifest.json", *build.src.iterdir()):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    rewrite(build, a=b"")
    assert set(contents(build.path)) == {"a", "manifest.json"}


def test_missing_files_are_named(build):
    (build.src / "tts_speech.c").unlink()
    with pytest.raises(mcu_gen.McuGenError, match=r"tts_speech\.c is missing"):
        mcu_gen.Engine(build)
    shutil.rmtree(build.path / "voice")
    with pytest.raises(mcu_gen.McuGenError, match=r"voice\.json is missing"):
        _ = build.voice


def test_a_moved_build_with_stray_files_speaks(build, small_build, tmp_path):
    (build.src / "._tts.c").write_bytes(b"\0\5\26\7")
    (build.src / "mine.c").write_text('#include "esp_log.h"')
    moved = build.path.rename(tmp_path / "my vöice 声")
    assert list(mcu_gen.Engine(moved).speak(IDS)) == list(mcu_gen.Engine(small_build()).speak(IDS))


def test_flash_and_connect_take_a_path_as_the_other_calls_do(build):
    with pytest.raises(mcu_gen.McuGenError, match="not a board"):
        mcu_gen.flash(str(build.path))
    with pytest.raises(mcu_gen.McuGenError, match="no port"):
        mcu_gen.connect(build.path, port=str(build.path / "port")).__enter__()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_refused_gguf_is_not_left_mapped(tmp_path):
    path = synthetic.save_gguf(synthetic.nano_voice(), tmp_path)
    path.write_bytes(path.read_bytes()[:-999])
    with pytest.raises(mcu_gen.McuGenError, match="cut off") as refusal:
        mcu_gen.load_voice(path)
    assert bytes(path) not in Path("/proc/self/maps").read_bytes(), refusal


def test_two_builds_into_one_folder_do_not_mix(build, monkeypatch):
    swap, swapping, second_done = writer._swap, threading.Event(), threading.Event()

    def slow_swap(*arguments):
        if not swapping.is_set():
            swapping.set()
            second_done.wait(0.3)
        swap(*arguments)

    monkeypatch.setattr(writer, "_swap", slow_swap)
    caches = (build.path.parent / f"cache-{number}" for number in range(9))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: next(caches))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(rewrite, build, a=b"1", b=b"1")
        swapping.wait()
        rewrite(build, a=b"2", b=b"2")
        second_done.set()
        first.result()
    assert [contents(build.path).get(name) for name in "ab"] == [b"2", b"2"]


def test_sigterm_puts_the_old_build_back(build, monkeypatch):
    before, replace, calls = contents(build.path), Path.replace, iter(range(1000))

    def terminated(*arguments):
        if next(calls) == 5:
            assert callable(signal.getsignal(signal.SIGTERM))
            signal.raise_signal(signal.SIGTERM)
        return replace(*arguments)

    monkeypatch.setattr(Path, "replace", terminated)
    monkeypatch.setattr("mcu_gen.commands.build.build", lambda **_: rewrite(build, a=b""))
    assert cli("build", "--target", "host").exit_code == 128 + signal.SIGTERM
    assert contents(build.path) == before


def test_a_full_disk_under_a_wav_is_named(build, tmp_path, monkeypatch):
    monkeypatch.setattr(wave.Wave_write, "writeframesraw", Mock(side_effect=FULL))
    with pytest.raises(mcu_gen.McuGenError, match=r"sounds: No space.*Free some"):
        mcu_gen.say(IDS, build, out=tmp_path / "sounds" / "a.wav")
    assert contents(tmp_path / "sounds") == {}


def test_a_closed_stdin_is_named(build, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(click.ClickException, match="no stdin"):
        main(["say", f"--build={build.path}", f"--out={tmp_path}/a.wav"], standalone_mode=False)


def test_running_out_of_memory_gets_one_message(monkeypatch):
    monkeypatch.setattr("mcu_gen.commands.build.build", Mock(side_effect=MemoryError))
    assert "out of memory" in cli("build", "--target", "host").stderr


def test_a_compiler_that_fails_in_silence_gets_a_hint():
    with pytest.raises(mcu_gen.McuGenError, match="free space"):
        programs.run([sys.executable, "-S", "-c", "raise SystemExit(1)"])


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, and a compiler that takes no time."""

    def compile_host(sources, out, **options):
        out.with_suffix(".dll").touch()
        return out.with_suffix(".dll")

    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(libraries, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(libraries, "compile_host", compile_host)
    return tmp_path / "cache"


def test_a_full_cache_is_named(build, cache, monkeypatch):
    monkeypatch.setattr(shutil, "copy", Mock(side_effect=FULL))
    with pytest.raises(mcu_gen.McuGenError, match="cache: No space"):
        native.host_library(build)
    assert contents(cache) == {}


def test_a_library_that_another_process_has_just_loaded_is_used(build, cache, monkeypatch):
    def beaten(_, place):
        place.write_bytes(b"theirs")
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", beaten)
    assert native.host_library(build).read_bytes() == b"theirs"


def test_the_text_reaches_say_as_typed_on_windows(monkeypatch):
    say = Mock(return_value=Mock(path=None))
    monkeypatch.setattr("mcu_gen.commands.say.say", say)
    monkeypatch.setattr(click.core, "os", Mock(wraps=os, environ={}))
    click.core.os.name = "nt"
    monkeypatch.setattr(sys, "argv", ["mcu-gen", "say", "Is $PATH set?", "--out", "~/a.wav"])
    main(prog_name="mcu-gen", standalone_mode=False)
    assert say.call_args.args == ("Is $PATH set?",)
    assert say.call_args.kwargs["out"] == Path.home() / "a.wav"


def test_a_letter_that_stdout_cannot_encode_is_escaped():
    script = "from mcu_gen.cli import main; main(['--help'], prog_name='\\u58f0')"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u58f0" in subprocess.check_output([sys.executable, "-c", script], env=environment)

"""`build` and `inspect` as users call them."""

import json
import os
import platform
import re
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import Mock

import pytest

import mcu_gen
import synthetic
from mcu_gen.commands import reading
from mcu_gen.commands.inspect import smallest_flash
from mcu_gen.commands.quantities import parse_flash, parse_ram, parse_rate, parse_text_size
from mcu_gen.compiler.model import Compiler
from mcu_gen.verification import marks
from tools import cli, contents


def test_build_then_verify_with_no_folder_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "There is no build" in cli("verify").stderr
    built = cli("build", "--target", "esp32", "--voice", "starter")
    assert built.exit_code == 0
    for fact in ("weights MIT", "bytes of arena", "frame SNR", "estimated", "fast enough"):
        assert fact in built.stdout
    checked = cli("verify")
    assert checked.exit_code == 0
    assert str(Path("build/esp32")) in checked.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "esp8266"], "Choose one of: host, esp32"),
        (["--target", "host", "--ram", "lots"], "not a size"),
        (["--target", "host", "--ram", "-5K"], "--ram '-5K' is not a size"),
        (["--target", "host", "--flash", "256,000"], "--flash '256,000' is not a size"),
        (["--target", "host", "--flash", "256"], "add a K"),
        (["--target", "host", "--text", "Hello"], "use --phrases"),
        (["--target", "host", "--rate", "16"], "--rate takes one of 8000"),
        (["--target", "host", "--rate", "fast"], "--rate takes one of 8000"),
        (["--target", "host", "--ram", "8 KiB"], "The smallest that works is --ram"),
        (["--target", "host", "--prefix", "my-voice"], "cannot be a prefix"),
        (["--target", "host", "--prefix", "x*/"], "cannot be a prefix"),
        (["--target", "host", "--prefix", "stdio"], "Try my_stdio"),
        (["--target", "host", "--prefix", "app_ring"], "names are taken"),
        (["--target", "esp32", "--set", "dout"], "KEY=VALUE"),
        (["--target", "host", "--phrases", "missing.csv"], "missing.csv"),
    ],
)
def test_bad_options_get_one_message_and_write_nothing(tmp_path, arguments, message):
    result = cli("build", "--voice", "starter", "--out", tmp_path / "out", *arguments)
    assert result.exit_code == 1
    assert isinstance(result.exception, SystemExit)
    assert message in result.stderr
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("written", [262144, "256K", "256 KiB", "256kb", "0.25M", "0x40000"])
def test_a_size_may_be_written_in_several_ways(written):
    assert parse_flash(written) == parse_ram(written) == parse_text_size(written) == 262144


@pytest.mark.parametrize("written", [22050, "22050", "22050Hz", "22.05k", "22.05 kHz"])
def test_a_rate_may_be_written_in_several_ways(written):
    assert parse_rate(written, 24000) == 22050


def test_a_text_slot_needs_only_the_smallest_reader_and_gets_what_fits(small_build, tmp_path):
    (tmp_path / "hi.csv").write_text("name,text\nhi,Hello {text}.\n")
    manifest = small_build("blackpill-f401cc", phrases=tmp_path / "hi.csv").manifest
    assert manifest.compression is None
    assert 64 * 1024 < manifest.text["flash_bytes"] < 242 * 1024


def test_each_model_is_planned_once_for_each_size_of_text(tmp_path, monkeypatch):
    choose = Mock(wraps=reading.choose_plan)
    monkeypatch.setattr(reading, "choose_plan", choose)
    mcu_gen.build("esp32", synthetic.nano_voice(1), tmp_path)
    planned = [(id(model), extras) for model, _, _, extras in (c.args for c in choose.mock_calls)]
    assert len(planned) == len(set(planned)) == 3


def test_the_smallest_flash_is_searched_for_once_for_each_voice(tmp_path, monkeypatch):
    search = Mock(side_effect=[{"pico": 1}, {"pico": 2}])
    monkeypatch.setattr("mcu_gen.commands.inspect._search_smallest", search)
    monkeypatch.setattr("mcu_gen.toolchains.libraries.cache_folder", lambda: tmp_path)
    found = [smallest_flash(synthetic.nano_voice(seed))["pico"] for seed in (1, 2, 1)]
    assert found == [1, 2, 1]


def test_a_voice_that_does_not_fit_is_refused_with_the_shortfall(tmp_path):
    voice = synthetic.nano_voice(1, dim=160, pw_hidden=500)
    with pytest.raises(mcu_gen.McuGenError, match=r"bytes of flash.*: [\d,]+ short"):
        mcu_gen.build("blackpill-f401cc", voice, tmp_path)
    fits = {fit.target: fit for fit in mcu_gen.inspect(voice).targets}
    assert "short" in fits["nucleo-f411re"].shortfall
    assert [fits[name].real_time for name in ("pico", "pico2", "cortex-m7")] == [False, True, None]


def test_inspect():
    found = json.loads(cli("inspect", "starter", "--json", "--no-smallest").stdout)
    assert found["parameters"] == 294_279
    assert 19e6 < found["macs_per_second"] < 21e6
    assert "real time" in cli("inspect", "starter", "--no-smallest").stdout


def test_either_file_format_and_any_blas_give_the_same_bytes(tmp_path):
    voice = synthetic.nano_voice(2, on_grid=False)
    package = synthetic.save_package(voice, tmp_path / "package")
    gguf = synthetic.save_gguf(voice, tmp_path / "gguf")
    first = mcu_gen.build("cortex-m4", package, tmp_path / "first")
    other_blas = {"OPENBLAS_NUM_THREADS": "3", "PYTHONHASHSEED": "7"}
    if platform.machine() in ("x86_64", "AMD64"):
        other_blas["OPENBLAS_CORETYPE"] = "Nehalem"
    script = "import mcu_gen, sys; mcu_gen.build('cortex-m4', *sys.argv[1:])"
    command = [sys.executable, "-c", script, package, tmp_path / "second"]
    subprocess.run(command, env=os.environ | other_blas, check=True)
    assert contents(tmp_path / "second") == contents(first.path)
    assert contents(mcu_gen.build("cortex-m4", gguf, tmp_path / "third").src) == contents(first.src)


def test_a_voice_in_a_language_with_no_lexicon_builds(tmp_path):
    voice = synthetic.piperlite_voice(1, language="de", espeak_voice="de")
    assert mcu_gen.build("host", voice, tmp_path).manifest.accuracy["worst_snr_db"] >= 30


def test_a_residual_far_smaller_than_its_branch(tmp_path):
    voice = synthetic.nano_voice(1)
    voice.tensors["decoder.blocks.0.gamma"] *= 1e4
    assert mcu_gen.build("host", voice, tmp_path).manifest.accuracy["worst_frame_snr_db"] >= 42


def test_rows_past_the_limit_are_refused():
    voice = synthetic.nano_voice(1, embed_kernel=31, acoustic={"hidden": 270, "kernel": 1})
    with pytest.raises(mcu_gen.McuGenError, match="the limit is 8,192"):
        mcu_gen.inspect(voice)


@pytest.mark.parametrize("prefix", ["my_voice", "layer"])
def test_a_prefix_renames_everything(small_build, prefix):
    build = small_build("cortex-m4", prefix=prefix)
    assert all(path.name.startswith(prefix) for path in build.src.iterdir())
    assert not any(b"tts_" in path.read_bytes().lower() for path in build.src.iterdir())
    assert build.manifest.checksums == small_build().manifest.checksums


def test_help_imports_nothing_heavy():
    script = "import sys, mcu_gen.cli as c; c.main(['--help'], standalone_mode=False)"
    script += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "jinja2", "cffi", "serial", "tqdm"} & set(loaded)


def test_espeak_reads_phrases_but_not_their_slots(tmp_path):
    pytest.importorskip("phonemizer")
    phrases = tmp_path / "phrases.csv"
    arguments = ["--target", "host", "--voice", "starter", "--out", tmp_path / "out"]
    arguments += ["--phrases", phrases, "--g2p", "espeak"]
    phrases.write_text("name,text\nlow,Battery low.\n")
    assert "Phrases  low: Battery low." in cli("build", *arguments).stdout
    phrases.write_text("name,text\nlow,Battery at {number}.\n")
    assert "leave out --g2p" in cli("build", *arguments).stderr


@pytest.fixture
def out_of_reach(monkeypatch):
    """A pass mark that no voice meets, and a ladder of two rungs."""
    models = Compiler.models
    monkeypatch.setattr(marks, "FRAME_SNR", 149.0)
    monkeypatch.setattr(Compiler, "models", lambda compiler: islice(models(compiler), 2))


def test_a_voice_that_fails_leaves_only_a_page_and_the_ways_on(tmp_path, out_of_reach):
    (tmp_path / "out-report.html").write_text("mine")
    with pytest.raises(mcu_gen.McuGenError, match=r"--accept-inaccurate.*--voice starter") as error:
        mcu_gen.build("host", synthetic.nano_voice(1), tmp_path / "out")
    found = contents(tmp_path)
    assert found.pop("out-report.html") == b"mine"
    [(name, page)] = found.items()
    assert str(tmp_path / name) in str(error.value)
    assert b"FAIL" in page
    assert b"<audio" in page


def test_a_voice_built_anyway_says_so_everywhere(tmp_path, out_of_reach):
    voice, out = synthetic.save_gguf(synthetic.nano_voice(1), tmp_path), tmp_path / "out"
    built = cli("build", "--target=pico", "--voice", voice, "--out", out, "--accept-inaccurate")
    verified = cli("verify", out, "--report", tmp_path / "page.html")
    assert (built.exit_code, verified.exit_code) == (0, 0)
    assert json.loads((out / "manifest.json").read_bytes())["accept_inaccurate"] is True
    flashed = cli("flash", out, "--port", tmp_path / "no-port", "--drive", tmp_path)
    page = (tmp_path / "page.html").read_text("utf-8")
    for words in (built.stderr, verified.stderr, flashed.stderr, page):
        assert re.search("Built with --accept-inaccurate.*under 149 dB", words)
    build = mcu_gen.open_build(out)
    other = dict.fromkeys(build.manifest.checksums, "0" * 8)
    assert not mcu_gen.verify(
        replace(build, manifest=replace(build.manifest, checksums=other))
    ).passed

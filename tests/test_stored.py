"""Build folders as releases wrote them. Add one for each format version, and never change them."""

import json
import zipfile
import zlib

import pytest

import mcu_gen
import synthetic
from mcu_gen.manifest import FORMAT_VERSION
from tools import HELLO, ROOT, require

CHECKSUMS = {1: 1776960912, 2: 2041988628}  # of HELLO


@pytest.fixture(params=CHECKSUMS)
def stored(request, tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "data" / f"build-format-{request.param}.zip") as archive:
        archive.extractall(tmp_path)
    return mcu_gen.open_build(tmp_path), CHECKSUMS[request.param]


def test_each_format_has_a_stored_build():
    assert list(CHECKSUMS) == list(range(1, FORMAT_VERSION + 1))


def test_a_stored_build_opens_verifies_and_speaks(stored):
    build, checksum = stored
    assert build.manifest.phrases == ["door_open", "temperature"]
    report = mcu_gen.verify(build)
    assert report.failures == []
    mcu_gen.write_page(build, report, build.path / "report.html")
    assert zlib.crc32(mcu_gen.Engine(build).speak(HELLO).tobytes()) == checksum


@pytest.mark.emulator
def test_a_stored_build_runs_on_the_emulator(stored):
    require("qemu-system-arm")
    assert mcu_gen.verify(stored[0], emulate=True).board.passed


def test_a_stored_build_can_be_built_over(stored):
    build, _ = stored
    assert mcu_gen.build("host", synthetic.nano_voice(1), build.path).manifest.phrases == []
    assert not (build.src / "tts_phrases.c").exists()


@pytest.mark.parametrize("reorder", [sorted, reversed])
def test_a_stored_manifest_opens_with_reordered_keys_but_not_other_values(stored, reorder):
    build, _ = stored
    path = build.path / "manifest.json"
    fields = json.loads(path.read_bytes(), object_pairs_hook=lambda pairs: dict(reorder(pairs)))
    path.write_text(json.dumps(fields))
    assert mcu_gen.open_build(build.path) == build
    path.write_text(json.dumps(fields | {"sample_rate": 8000}))
    with pytest.raises(mcu_gen.McuGenError, match="has changed"):
        mcu_gen.open_build(build.path)

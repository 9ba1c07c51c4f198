"""Finding the build that a user means."""

import shutil
from pathlib import Path

import pytest

import mcu_gen


@pytest.mark.parametrize("given", ["host", "build", "build/host/src", "build/host/manifest.json"])
def test_a_near_miss_names_the_build(small_build, tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(small_build().path, "build/host")
    with pytest.raises(mcu_gen.McuGenError) as refusal:
        mcu_gen.open_build(given)
    assert str(refusal.value).endswith(f"Did you mean {Path('build/host')}?")


def test_with_no_build_nearby_the_way_on_is_to_build(tmp_path):
    with pytest.raises(mcu_gen.McuGenError, match="Run `mcu-gen build`"):
        mcu_gen.open_build(tmp_path / "missing")

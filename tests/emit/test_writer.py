"""A build folder is replaced whole or not at all, and nothing of the user's is lost."""

import errno
import json
import shutil
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest

import mcu_gen
import synthetic
from mcu_gen.emit.writer import write_build
from mcu_gen.folder import manifest_digest
from tools import contents


@pytest.fixture
def folder(tmp_path, small_build):
    """A small build, and the function that replaces it with another."""
    manifest, out = small_build().manifest, tmp_path / "out"
    write_build(out, manifest, {"src/a.c": b"old a", "src/b.c": b"b", "gone/c.c": b"c"})
    return out, lambda: write_build(out, manifest, {"src/a.c": b"new a", "src/b.c": b"b", "d": b""})


def test_a_rebuild_replaces_its_own_files_and_keeps_the_users(folder):
    out, rebuild = folder
    (out / "src" / "mine.txt").write_text("mine")
    rebuild()
    found = contents(out)
    assert found.pop("manifest.json")
    expected = {"src/a.c": b"new a", "src/b.c": b"b", "src/mine.txt": b"mine", "d": b""}
    assert found == {"src": False, **expected}


@pytest.mark.parametrize("name", ["src/a.c", "src/b.c", "gone/c.c", "d", "manifest.json"])
def test_edited_and_foreign_files_are_never_lost(folder, name):
    out, rebuild = folder
    old = (out / name).read_bytes() if name == "manifest.json" else b"mine"
    (out / name).write_bytes(old.replace(b'"host"', b'"pico"'))
    before = contents(out)
    with pytest.raises(mcu_gen.McuGenError, match=f"did not write: {name}\\.|{name} is damaged"):
        rebuild()
    assert contents(out) == before


@pytest.mark.parametrize("text", ["{}", "[]", "not json", '{"format_version": 1, "name": "app"}'])
def test_somebody_elses_manifest_is_left_alone(folder, text):
    out, rebuild = folder
    (out / "manifest.json").write_text(text)
    with pytest.raises(mcu_gen.McuGenError, match="not mcu-gen's"):
        rebuild()
    assert (out / "manifest.json").read_text() == text


def test_a_manifest_cannot_reach_outside_its_folder(folder):
    out, rebuild = folder
    (out.parent / "outside").write_bytes(b"b")
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["files"]["../outside"] = manifest["files"]["src/b.c"]
    manifest["files"]["manifest.json"] = manifest_digest(manifest)
    (out / ".mcu-gen-staging" / "new").mkdir(parents=True)
    (out / ".mcu-gen-staging" / "new" / "manifest.json").write_text(json.dumps(manifest))
    rebuild()
    assert (out.parent / "outside").exists()


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("operation", ["write_bytes", "replace"])
def test_a_failure_at_any_step_leaves_the_old_build_whole(folder, monkeypatch, operation, failure):
    out, rebuild = folder
    before, real = contents(out), getattr(Path, operation)
    for failing in range(4 if operation == "write_bytes" else 8):
        calls = iter(range(100))

        def flaky(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise failure
            return real(*arguments)

        monkeypatch.setattr(Path, operation, flaky)
        with pytest.raises(mcu_gen.McuGenError if failure.args else KeyboardInterrupt):
            rebuild()
        assert contents(out) == before


def kill_a_build(out, manifest, moves):
    """Leave `out` as a build does that dies, with no chance to tidy up, after so many moves."""
    real, calls = Path.replace, iter(range(100))
    files = {"src/a.c": b"killed %d" % moves, "src/b.c": b"killed", f"e{moves}": b""}
    with pytest.MonkeyPatch.context() as patch:

        def dying(*arguments):
            if next(calls) == moves:
                shutil.copytree(out, out.with_name("remains"))
                raise KeyboardInterrupt
            return real(*arguments)

        patch.setattr(Path, "replace", dying)
        with suppress(KeyboardInterrupt):
            write_build(out, manifest, files)
    if out.with_name("remains").exists():
        shutil.rmtree(out)
        out.with_name("remains").rename(out)


@pytest.mark.parametrize("then", ["killed", "interrupted", "nothing"])
@pytest.mark.parametrize("moves", [1, 2, 3, 5, 7])
def test_the_build_after_killed_ones_succeeds(folder, moves, then, monkeypatch):
    out, rebuild = folder
    manifest = mcu_gen.open_build(out).manifest
    kill_a_build(out, manifest, moves)
    if then == "killed":
        kill_a_build(out, manifest, 4)
    elif then == "interrupted":
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "replace", Mock(side_effect=KeyboardInterrupt))
            rebuild()
    rebuild()
    assert set(contents(out)) == {"manifest.json", "src", "src/a.c", "src/b.c", "d"}


def test_a_newer_format_is_refused_by_name(folder):
    out, _ = folder
    synthetic.edit_json(out / "manifest.json", {"format_version": 99})
    with pytest.raises(mcu_gen.McuGenError, match="Upgrade mcu-gen"):
        mcu_gen.open_build(out)

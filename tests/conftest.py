"""The builds that tests share."""

import os

# Tests run side by side, and BLAS threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import hashlib
import shutil
from contextlib import chdir
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import mcu_gen
import synthetic

pytest_plugins = ["library_rig", "link_rig", "stand_ins"]  # for their fixtures

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

FAMILIES = {
    "nano": lambda: synthetic.nano_voice(1),
    "piperlite": lambda: synthetic.piperlite_voice(1, decoder=synthetic.POST_FILTER),
    "brisk piperlite": lambda: synthetic.brisk(FAMILIES["piperlite"]()),
    "vocos": lambda: synthetic.vocos_voice(1),
}


@pytest.fixture(scope="session", autouse=True)
def away_from_the_checkout(tmp_path_factory):
    """Commands take the newest build under build/, and the checkout may have one."""
    with chdir(tmp_path_factory.mktemp("cwd")):
        yield


@pytest.fixture(scope="session")
def family_build(tmp_path_factory):
    """family_build(voice, target, **options): a build that every test shares, so read-only.

    `voice` is one of FAMILIES, for a small generated voice of odd widths, or else as for `build`.
    """
    root = tmp_path_factory.getbasetemp()
    root = (root.parent if os.environ.get("PYTEST_XDIST_WORKER") else root) / "builds"
    root.mkdir(exist_ok=True)

    def build(voice, target="host", **options):
        key = hashlib.sha256(repr((voice, target, sorted(options.items()))).encode()).hexdigest()
        out = root / key[:16] / "voice"
        with FileLock(root / f"{key}.lock"):
            if out.exists():
                return mcu_gen.open_build(out)
            source = FAMILIES[voice]() if voice in FAMILIES else voice
            return mcu_gen.build(target, source, out, **options)

    return build


@pytest.fixture(scope="session")
def starter_build(family_build):
    return partial(family_build, "starter")


@pytest.fixture(scope="session")
def small_build(family_build):
    return partial(family_build, "nano")


@pytest.fixture(scope="session")
def piper_build(family_build, test_voices):
    """piper_build(name, target): a real piperlite voice."""
    return lambda name, target="cortex-m55": family_build(test_voices / name, target)


@pytest.fixture
def copy_build(tmp_path):
    """copy_build(build): a copy that the test may change."""
    return lambda build: mcu_gen.open_build(shutil.copytree(build.path, tmp_path / "copy"))


@pytest.fixture(scope="session")
def test_voices():
    """The folder of voices that cannot be part of this repository."""
    folder = os.environ.get("MCU_GEN_TEST_VOICES")
    if not folder:
        pytest.skip("MCU_GEN_TEST_VOICES is not set")
    return Path(folder)

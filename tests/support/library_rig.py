"""What the tests of the library files share: two builds, and the host's speech to compare with."""

from pathlib import Path

import numpy as np
import pytest

import mcu_gen
from mcu_gen.text import Frontend
from tools import run

DATA = Path(__file__).parents[1] / "data" / "library"
DOOR_OPEN = "The front door is open."


@pytest.fixture(scope="session")
def first(small_build):
    """A build with phrases, and pins of its own."""
    return small_build("pico", phrases=DATA / "phrases.csv", settings={"bclk": 2, "data": 4})


@pytest.fixture(scope="session")
def second(family_build):
    """Another voice under another prefix, with no phrases."""
    return family_build("piperlite", "cortex-m4", prefix="my_voice")


def speech(build, utterance, **options):
    """The host's samples for a sentence or for ids."""
    if isinstance(utterance, str):
        utterance = Frontend(build.manifest.voice_config).ids(utterance)
    return mcu_gen.Engine(build).speak(utterance, mcu_gen.Options(**options))


def said(build, text, **options):
    """The same for any text, with its pauses."""
    pieces = []
    for utterance in Frontend(build.manifest.voice_config).utterances(text):
        pieces += [speech(build, utterance.ids, **options)] if utterance.ids else []
        pieces.append(np.zeros(utterance.pause_ms * build.manifest.sample_rate // 1000, np.int16))
    return np.concatenate(pieces)


def compile_engine(build, folder, *flags):
    """Return the build's C as one object."""
    path = folder / f"{build.manifest.prefix}.o"
    run("gcc", "-r", "-nostdlib", *flags, *build.sources, "-o", path)
    return path


def holds(recording, samples):
    """Whether `samples` lie unbroken in `recording`."""
    assert np.any(samples)
    return samples.tobytes() in recording.tobytes()

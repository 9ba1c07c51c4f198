"""The lexicon's C, and the constants in its headers, for training."""

import ctypes
import re
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcu_gen.resources import FIRMWARE
from mcu_gen.text.lexicon.sounds import to_phonemes
from mcu_gen.toolchains.host import compile_host

Array = NDArray[Any]

LETTERS = "'abcdefghijklmnopqrstuvwxyz"
OUTCOME_COUNT, RUNNER_UP_COUNT, CORRECTION_LEVELS = 127, 6, 5
FUNCTION_WORD, HAS_PLACES = 64, 128


def _enum(header: str, prefix: str) -> dict[str, int]:
    source = (FIRMWARE / "text" / header).read_text("utf-8")
    names = re.findall(rf"^ +{prefix}(\w+)", source, re.MULTILINE)
    return {name.lower(): number for number, name in enumerate(names)}


KEYS = _enum("tts_dictionary.h", "TTS_KEY_")
KINDS = _enum("tts_english.h", "TTS_KIND_")


@cache
def library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as scratch:
        config = "#define TTS_HAS_LEXICON_TABLES 1\n#define TTS_HAS_ESPEAK_SOUNDS 0\n"
        Path(scratch, "tts_text_config.h").write_text(config)
        source, includes = (
            Path(__file__).with_name("training.c"),
            [FIRMWARE / "text", Path(scratch)],
        )
        made = compile_host([source], Path(scratch, "training"), shared=True, includes=includes)
        return ctypes.CDLL(str(made))


def _lines(words: Sequence[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()


def trace_features(words: Sequence[str], sounds: bytes, counts: bytes) -> Array:
    """Return what the trees may ask about each letter, from the right of each word."""
    out = np.empty((len(counts), library().feature_count()), np.uint8)
    library().trace_features(_lines(words), sounds, counts, out.ctypes)
    return out


def guess_outcomes(tables: bytes, features: Array) -> Array:
    out = np.empty(len(features), np.uint8)
    library().guess_outcomes(tables, features.ctypes, len(out), out.ctypes)
    return out


def hash_words(keyed: Sequence[tuple[str, str]], seed: int = 0) -> Array:
    """Return the hash of each spelling with its key."""
    seeds = np.array([seed << 8 | KEYS[key] for _, key in keyed], np.uint32)
    out = np.empty_like(seeds)
    library().hash_words(_lines([word for word, _ in keyed]), seeds.ctypes, out.ctypes)
    return out


def _said(function: Any, tables: bytes, words: Sequence[str], option: int) -> list[bytes]:
    out = np.empty(112 * len(words), np.uint8)
    size = function(tables, _lines(words), option, out.ctypes)
    return out[:size].tobytes().split(b"\0")[:-1]


def say_words(tables: bytes, words: Sequence[str], key: str = "plain") -> list[bytes]:
    """Return the dictionary's sounds for each word, the last first."""
    return _said(library().say_words, tables, words, KEYS[key])


def say_in_context(tables: bytes, words: Sequence[str]) -> list[str]:
    """Return the phonemes of each word, before a consonant."""
    return [to_phonemes(said[::-1]) for said in _said(library().say_in_context, tables, words, 0)]


def find_spelled(tables: bytes, words: Sequence[str]) -> list[str]:
    """Return the words that would be spelled letter by letter."""
    out = np.empty(len(words), np.uint8)
    library().find_spelled(tables, _lines(words), out.ctypes)
    return [words[index] for index in np.flatnonzero(out)]


def weight_keys(tables: bytes, text: str, at: int, kind: int) -> Array:
    """Return the 24-bit keys of the weights that decide the heteronym at `text[at]`, or 0."""
    out = np.empty(library().key_count(), np.uint32)
    library().find_weight_keys(tables, text.encode(), at, kind, out.ctypes)
    return out >> 8

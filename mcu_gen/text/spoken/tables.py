"""Compiles a language's rules for the normaliser, firmware/text/tts_spoken.c."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntFlag
from functools import cache, lru_cache

from mcu_gen.text.spoken import charset
from mcu_gen.text.spoken.assembler import assemble, strings
from mcu_gen.text.spoken.expressions import Expression, named_characters, walk
from mcu_gen.text.spoken.grammar import Grammar
from mcu_gen.text.spoken.reach import reachable
from mcu_gen.text.spoken.strings import forms
from mcu_gen.text.spoken.vocabulary import split_words, vocabulary

LANGUAGES = ("en", "id", "vi")

_PRINTED = str.maketrans("@_<>", "A—“”")


class Flag(IntFlag):
    """What a step reports, as in tts_spoken.h."""

    SENTENCE = 1
    PAUSE = 2
    OPENS = 4
    SKIPPED = 8
    DOUBT = 16
    SAW_END = 32


@dataclass(frozen=True)
class Rules:
    """A table for the matcher, and the words that it can say beside those of the text."""

    table: bytes
    words: frozenset[str]


@cache
def _roots(language: str, rare: bool) -> list[Expression]:
    grammar = Grammar(language, rare)
    return [grammar["step"], grammar["piece"]]


@lru_cache(maxsize=16)
def compile_rules(language: str, rare: bool = True, within: tuple[str, ...] | None = None) -> Rules:
    """Return the rules of one of LANGUAGES, with or without the `rare` ones.

    With `within`, they serve only texts that differ from one of these in their runs of digits.
    """
    roots, letters = _roots(language, rare), charset.own_letters(language)
    folds = charset.folds(language, rare)
    if within is not None:
        roots = reachable(roots, within, folds, named_characters(walk(*roots)), letters)
        present = set().union(*within)
        folds = {each: plain for each, plain in folds.items() if each in present}
    step, piece = roots
    said = " ".join(form for each in strings(walk(*roots)) for form in forms(each))
    words = re.findall(r"@|[^\W\d_][\w'-]*", said)
    return Rules(assemble(step, piece, folds, letters), frozenset(words))


def as_printed(text: str) -> str:
    """Return spoken text with the characters that its stand-ins stand for."""
    return text.translate(_PRINTED)


@cache
def _named_characters(language: str) -> frozenset[str]:
    return named_characters(walk(*_roots(language, True)))


def plain_characters(text: str, language: str) -> str:
    """Return `text` composed, and with common characters for rare ones that the rules lack."""

    def plain(found: re.Match[str]) -> str:
        written, common = found[0], charset.plain_character(found[0])
        # In this order, most texts are spared the parsing of the rules.
        is_kept = (
            common == written
            or written in charset.folds(language)
            or written in _named_characters(language)
        )
        return written if is_kept else common

    return re.sub(r"[^\x00-\x7f]", plain, unicodedata.normalize("NFC", text))


def word_list(language: str, name: str) -> tuple[str, ...]:
    """Return "months", "weekdays" from Monday, or a list of cues, which a language may lack."""
    data = vocabulary(language)
    return tuple(data[name]) if name in data else split_words(data["cues"].get(name, ""))


def spell(language: str, word: str) -> str:
    """Return the names of the letters of `word`."""
    names = vocabulary(language)["readings"]["letter_names"]
    return " ".join(names.get(each, each) for each in word.upper() if each.isalpha())

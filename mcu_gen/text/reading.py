"""The tables by which a voice reads a language: the Python side of `tts_reading_t`."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from mcu_gen.text import lexicon, spoken
from mcu_gen.text.alphabet import Alphabet
from mcu_gen.text.lexicon.sounds import CONSONANTS, VOWELS
from mcu_gen.text.spoken.tables import compile_rules, word_list
from mcu_gen.toolchains.libraries import cached_file


@dataclass(frozen=True)
class Reading:
    """The host points the C at these tables, and a build holds a copy of them."""

    rules: bytes
    joiners: bytes
    conjunctions: bytes
    max_symbols: int
    gap_ms: int
    space_id: int
    is_padded: bool
    pronunciations: dict[str, str] = field(default_factory=dict)  # a step's text, by written form
    tables: bytes = b""  # these three are the lexicon's
    symbol_ids: bytes = b""
    listed: bytes = b""

    def packed_pronunciations(self) -> tuple[bytes, list[int]]:
        """Return the entries in the order in which the C searches them, and where each starts."""
        entries = sorted(
            f"{written}\0{said}\0".encode() for written, said in self.pronunciations.items()
        )
        return b"".join(entries), [0, *accumulate(map(len, entries))][:-1]

    @property
    def missing_sounds(self) -> str:
        """The lexicon's sounds that the voice has no id for."""
        sounds = CONSONANTS + VOWELS
        ids = self.symbol_ids[-2 * len(sounds) :: 2]
        return "".join(sound for sound, first in zip(sounds, ids, strict=True) if not first)

    @property
    def table_bytes(self) -> int:
        """The flash that the tables take."""
        entries, starts = self.packed_pronunciations()
        lexicon_parts = (self.tables, self.symbol_ids, self.listed)
        parts = (self.rules, self.joiners, self.conjunctions, entries, *lexicon_parts)
        return sum(map(len, parts)) + 4 * len(starts)


def rules_for(language: str, alphabet: Alphabet, gap_ms: int) -> Reading:
    """Return the tables that take a text as far as its spoken words."""
    titles = (f"{title}." for title in word_list(language, "title"))
    return Reading(
        rules=_whole_rules(language),
        joiners=_word_list([*word_list(language, "joiner"), *titles]),
        conjunctions=_word_list(list(word_list(language, "conjunction"))),
        max_symbols=alphabet.max_symbols,
        gap_ms=gap_ms,
        space_id=alphabet.ids.get(" ", 0),
        is_padded=alphabet.padded,
    )


def with_lexicon(
    reading: Reading, alphabet: Alphabet, listed: dict[str, lexicon.Listed]
) -> Reading:
    """Add the whole English lexicon, and the `listed` words before it."""
    return replace(
        reading,
        tables=lexicon.tables(),
        symbol_ids=lexicon.symbol_ids(alphabet),
        listed=lexicon.pack_listed(listed),
    )


@cache
def _whole_rules(language: str) -> bytes:
    """Compiling them would take a fifth of the time that `phonemize` needs for a sentence."""

    def make(out: Path) -> Path:
        out.with_suffix(".rules").write_bytes(compile_rules(language).table)
        return out.with_suffix(".rules")

    folder = Path(spoken.__file__).parent
    inputs = sorted([*folder.glob("*.py"), *folder.glob("languages/*")])
    return cached_file(f"{language} {unicodedata.unidata_version}", inputs, make).read_bytes()


def _word_list(words: list[str]) -> bytes:
    return "".join(f"{word.lower()} " for word in words).encode()

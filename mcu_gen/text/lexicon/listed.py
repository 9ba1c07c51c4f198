"""Words spelled out beside their ids: the user's own, and all those of a build with no tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from mcu_gen.errors import McuGenError
from mcu_gen.text.alphabet import VOWELS, Alphabet

# As in tts_lexicon.c
_ENTRY = b"\xff"
_STARTS_WITH_VOWEL, _HAS_PLACES, _ENDS_VOICELESS, _ENDS_SIBILANT = 1, 2, 4, 8


@dataclass(frozen=True)
class Listed:
    """A word's ids: one form, or those before a consonant, before a vowel and at a phrase's end."""

    forms: tuple[bytes, ...]
    flags: int


def listed_word(phonemes: str, alphabet: Alphabet) -> Listed:
    """Return the entry that says `phonemes`, which are in the voice's own symbols."""
    first, last = phonemes.lstrip("ˈˌ")[:1], phonemes[-1:]
    # misaki leaves the vowel of "a" and "an" out of its vowels.
    flags = _STARTS_WITH_VOWEL * (first in set(VOWELS) - {"ɐ"})
    flags |= _ENDS_VOICELESS * (last in set("ptkfθ")) | _ENDS_SIBILANT * (last in set("szʃʒʧʤ"))
    return Listed((bytes(alphabet.encode(phonemes)),), flags)


def forms(
    read: Callable[[str, int], Sequence[int]],
    word: str,
    alphabet: Alphabet,
    before: str = "",
    after: str = "",
) -> Listed:
    """Return the entry that says `word` as `read(text, at)` does, wherever it stands.

    `before` and `after` are the spoken text beside it, as far as that is known.
    """
    followers = [""] if after.strip() else [" ten", " eight", ""]
    said = [bytes(read(before + word + after + more, len(before.encode()))) for more in followers]
    entry = listed_word(alphabet.decode(said[0]), alphabet)
    return replace(entry, forms=tuple(said)) if len(set(said)) > 1 else entry


def pack_listed(words: Mapping[str, Listed]) -> bytes:
    """Return `tts_lexicon_t.listed`."""
    entries = []
    for spelling, entry in words.items():
        if any({0, *_ENTRY} & set(ids) for ids in entry.forms):
            raise McuGenError(f"{spelling!r} needs the id 0 or 255. Give it other phonemes.")
        flags = entry.flags | _HAS_PLACES * (len(entry.forms) > 1)
        entries.append(_ENTRY + spelling.encode() + bytes([0, flags]) + b"\0".join(entry.forms))
    return b"".join(sorted(entries)) + _ENTRY if entries else b""

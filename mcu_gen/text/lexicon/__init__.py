"""What the C in firmware/text/ needs to turn spoken text into ids. See docs/lexicon.md."""

from functools import cache
from pathlib import Path

from mcu_gen.text.lexicon.listed import Listed, forms, listed_word, pack_listed
from mcu_gen.text.lexicon.sounds import symbol_ids

__all__ = [
    "NOTICES",
    "SIZES",
    "Listed",
    "forms",
    "largest_within",
    "listed_word",
    "pack_listed",
    "sources",
    "symbol_ids",
    "tables",
]

_FOLDER = Path(__file__).with_name("tables")
_BYTES = {path.stem: path.stat().st_size for path in _FOLDER.glob("*.bin")}

NOTICES = _FOLDER / "NOTICES.txt"
SIZES = tuple(sorted(_BYTES, key=_BYTES.__getitem__))


@cache
def tables(name: str = "all") -> bytes:
    """Return `tts_lexicon_t.tables` for one of `SIZES`."""
    return (_FOLDER / f"{name}.bin").read_bytes()


def largest_within(size: int) -> str | None:
    """Return the largest of `SIZES` whose tables take at most `size` bytes."""
    return next((name for name in reversed(SIZES) if _BYTES[name] <= size), None)


def sources(has_tables: bool) -> list[str]:
    """Return the files in firmware/text/ that the lexicon needs."""
    always = ["tts_lexicon.c", "tts_lexicon.h", "tts_sounds.h", "tts_tokens.h"]
    english = ["tts_dictionary.c", "tts_dictionary.h", "tts_english.c", "tts_english.h"]
    return always + [*english, "tts_heteronyms.c"] * has_tables

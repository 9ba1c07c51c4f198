"""What the C in firmware/text/ needs to turn spoken text into ids. See docs/lexicon.md."""

import os
from functools import cache
from pathlib import Path

from mcu_gen.text.lexicon.listed import Listed, forms, listed_word, pack_listed
from mcu_gen.text.lexicon.sounds import symbol_ids

__all__ = [
    "NOTICES",
    "SIZES",
    "Listed",
    "forms",
    "listed_word",
    "pack_listed",
    "sources",
    "symbol_ids",
    "tables",
]

_FOLDER = Path(__file__).with_name("tables")

NOTICES = _FOLDER / "NOTICES.txt"
SIZES = tuple(path.stem for path in sorted(_FOLDER.glob("*.bin"), key=os.path.getsize))


@cache
def tables(name: str = "all") -> bytes:
    """Return `tts_lexicon_t.tables` for one of `SIZES`."""
    return (_FOLDER / f"{name}.bin").read_bytes()


def sources(has_tables: bool) -> list[str]:
    """Return the files in firmware/text/ that the lexicon needs."""
    always = ["tts_lexicon.c", "tts_lexicon.h", "tts_sounds.h", "tts_tokens.h"]
    english = ["tts_dictionary.c", "tts_dictionary.h", "tts_english.c", "tts_english.h"]
    return always + [*english, "tts_heteronyms.c"] * has_tables

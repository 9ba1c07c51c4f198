"""A build's compiled phrases, called through cffi and held to what the host expects."""

from collections.abc import Sequence
from pathlib import Path

import cffi

from mcu_gen.manifest import PhraseCheck

_DECLARATIONS = """
typedef struct { int32_t amount, places; uint8_t is_time; } value_t;
int @_phrase_ids(int, const value_t *, size_t, uint8_t *, size_t);
"""
_CAPACITY = 4096


def expected_utterances(check: PhraseCheck) -> list[tuple[int, ...]]:
    """Return the ids that the host gives for the phrase, written out."""
    return [tuple(bytes.fromhex(ids)) for ids in check["ids"]]


def wrong_phrases(
    library: Path, prefix: str, names: Sequence[str], checks: Sequence[PhraseCheck]
) -> list[str]:
    """Return the names of the phrases for which the compiled `library` gives other ids."""
    ffi = cffi.FFI()
    ffi.cdef(_DECLARATIONS.replace("@", prefix))
    loaded = ffi.dlopen(str(library))
    numbers = {name: number for number, name in enumerate(names)}
    ids = ffi.new("uint8_t[]", _CAPACITY)

    def is_right(check: PhraseCheck) -> bool:
        values = [(first, second, kind == "time") for kind, first, second in check["values"]]
        count = getattr(loaded, f"{prefix}_phrase_ids")(
            numbers[check["phrase"]], values, len(values), ids, _CAPACITY
        )
        return [tuple(ids[0 : max(count, 0)])] == expected_utterances(check)

    return list(dict.fromkeys(check["phrase"] for check in checks if not is_right(check)))

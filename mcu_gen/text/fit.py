"""Cuts a sentence that is too long for the voice where a reader would breathe.

This is for the host's own phonemizers, which take whole pieces. tts_reader.c cuts word by word.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from mcu_gen.errors import McuGenError

# Where a piece may end, best first.
_BREATHS = (
    r"[.!?;:—][\"”)]* ",
    r"[,)][\"”]* | (?=\()",
    r" (?=(?i:{conjunctions}) )",
    r"(?<!\bthe)(?<!\ba) ",
    r"[ -]",
)


def fit(
    sentence: str, encode: Callable[[str], list[int]], limit: int, conjunctions: Sequence[str]
) -> Iterator[tuple[str, list[int], bool]]:
    """Yield the pieces of `sentence`, each with 1 to `limit` ids and whether it is the last."""
    start = 0
    room = 2 * limit  # characters that may fit; only so many are ever encoded at once
    while start < len(sentence):
        end = _cut(sentence, start, room, conjunctions)
        piece = sentence[start:end].strip()
        ids = encode(piece)
        if len(ids) > limit:
            if end - start == 1:
                raise McuGenError(f"This voice takes {limit} phonemes at once, too few for a word.")
            room = max(1, (end - start) * limit // len(ids))
            continue
        if ids:
            yield piece, ids, end == len(sentence)
        start, room = end, 2 * limit


def _cut(sentence: str, start: int, room: int, conjunctions: Sequence[str]) -> int:
    """Return the best end for a piece of at most `room` characters, so that none is left tiny."""
    left = len(sentence) - start
    if left <= room:
        return len(sentence)
    even = start + left / math.ceil(left / room)
    last = min(start + room, len(sentence) - room // 8)
    for breath in _BREATHS:
        first = start if breath == _BREATHS[-1] else start + room // 5
        pattern = re.compile(breath.format(conjunctions="|".join(conjunctions)))
        ends = [found.end() for found in pattern.finditer(sentence, first, last)]
        if ends:
            return min(ends, key=lambda end: abs(end - even))
    return start + room

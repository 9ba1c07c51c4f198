"""The reader of firmware/text, compiled for this computer and called through cffi."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cffi

from mcu_gen.resources import FIRMWARE
from mcu_gen.text.reading import Reading
from mcu_gen.toolchains.libraries import cached_library

SOURCES = FIRMWARE / "text"

_HEADERS = ("spoken", "lexicon", "reading", "lines", "pronunciations", "scanner", "reader")
_FOR_BUILDS_ONLY = ("tts_passage.c", "tts_say.c", "tts_script_source.c")
_CONFIG = Path(__file__).with_name("tts_text_config.h")
_NOT_DECLARATIONS = re.compile(r"^static inline .*?^}|^#(?!define \w+ \d+$)[^\n]*", re.M | re.S)


class Scanned(NamedTuple):
    """The spoken text of the source from `start` to `end`."""

    text: str
    start: int
    end: int
    flags: int
    pause_ms: int
    ends_paragraph: bool
    has_word: bool  # its sentence has, so far


@dataclass(frozen=True)
class Read:
    """An utterance, or with no ids the end of the text."""

    ids: bytes
    words: str
    pause_ms: int  # before it
    is_pause_asked: bool
    ends_sentence: bool
    end: int
    next_gap_ms: int
    flags: int  # of all the steps that it depends on
    skipped: int


class Reader:
    """Reads UTF-8 with the tables of `reading`. Places are offsets in bytes."""

    def __init__(self, reading: Reading) -> None:
        self._ffi, self._library = _load()
        self._capacity = 2 * reading.max_symbols + 3
        self._buffers: list[Any] = []  # keeps what the C points at alive
        entries, starts = reading.packed_pronunciations()
        self._starts = self._ffi.new("uint32_t[]", starts)
        fields = {
            "rules": self._point_at("uint8_t", reading.rules),
            "joiners": self._point_at("char", reading.joiners),
            "conjunctions": self._point_at("char", reading.conjunctions),
            "pronunciations": self._point_at("uint8_t", entries),
            "pronunciation_starts": self._starts,
            "pronunciation_count": len(starts),
            "lexicon": {
                "tables": self._point_at("uint8_t", reading.tables)
                if reading.tables
                else self._ffi.NULL,
                "symbol_ids": self._point_at("uint8_t", reading.symbol_ids),
                "listed": self._point_at("uint8_t", reading.listed),
                "listed_size": len(reading.listed),
                "has_espeak_sounds": reading.is_padded,
            },
            "max_symbols": reading.max_symbols,
            "gap_ms": reading.gap_ms,
            "space_id": reading.space_id,
            "is_padded": reading.is_padded,
        }
        self._reading = self._ffi.new("tts_reading_t *", fields)

    def utterance(self, source: bytes, at: int, gap_ms: int, joins: bool = False) -> Read:
        """Return the utterance at `at`, before which the usual silence is `gap_ms`."""
        ffi, library = self._ffi, self._library
        text = ffi.from_buffer(source)  # bytes always end in a terminator
        bookmark = ffi.new("tts_bookmark_t *", (text + at, 0, gap_ms, True, joins))
        reader, ids = ffi.new("tts_reader_t *"), ffi.new("uint8_t[]", self._capacity)
        library.tts_reader_start(reader, self._reading, bookmark, ids, self._capacity)
        library.tts_reader_finish(reader)
        return Read(
            ids=ffi.buffer(ids, reader.count)[:],
            words=ffi.string(reader.words).decode(errors="replace"),
            pause_ms=reader.pause_ms,
            is_pause_asked=reader.is_pause_asked,
            ends_sentence=bookmark.ends_sentence,
            end=bookmark.at - text,
            next_gap_ms=bookmark.gap_ms,
            flags=reader.flags,
            skipped=bookmark.skipped,
        )

    def utterances(self, source: bytes, joins: bool) -> Iterator[Read]:
        """Yield every utterance, and last the end of the text."""
        yield (read := self.utterance(source, 0, 0, joins))
        while read.ids:
            yield (read := self.utterance(source, read.end, read.next_gap_ms, joins))

    def steps(self, source: bytes, at: int = 0) -> Iterator[Scanned]:
        """Yield the steps of the rules from `at` to the end."""
        ffi, library = self._ffi, self._library
        text = ffi.from_buffer(source)
        scanner, words = ffi.new("tts_scanner_t *"), ffi.new("char[]", library.TTS_SCANNED_BYTES)
        library.tts_scanner_start(scanner, self._reading, text + at)
        spoken, at = scanner.spoken, scanner.at - text
        while at < len(source):
            if not library.tts_scan(scanner, words):
                continue
            start, at = at, scanner.at - text
            found = (spoken.flags, spoken.pause_ms, scanner.ends_paragraph, scanner.has_word)
            yield Scanned(ffi.string(words).decode(errors="replace"), start, at, *found)

    def token(self, words: bytes, at: int) -> tuple[bytes, int]:
        """Return the ids of the word or mark at `at` in spoken text, and where it ends."""
        ffi = self._ffi
        place, ids = ffi.new("size_t *", at), ffi.new("uint8_t[]", 256)
        lexicon = ffi.addressof(self._reading, "lexicon")
        count = self._library.tts_lexicon_read(lexicon, words, place, ids, len(ids))
        return ffi.buffer(ids, max(count, 0))[:], place[0]

    def with_pronunciations(self, source: bytes) -> str:
        """Return `source` with the user's pronunciations in it, and no rules applied."""
        text, found = self._ffi.from_buffer(source), self._ffi.new("tts_pronunciation_t *")
        find, end = self._library.tts_find_pronunciation, text + len(source)
        parts, done = [], 0
        while find(self._reading, text, text + done, end, found):
            parts += [source[done : found.start - text], self._ffi.string(found.spoken)]
            done = found.end - text
        return b"".join([*parts, source[done:]]).decode(errors="replace")

    def _point_at(self, kind: str, data: bytes) -> Any:
        self._buffers.append(self._ffi.from_buffer(f"{kind}[]", data))
        return self._buffers[-1]


@cache
def _load() -> tuple[Any, Any]:
    ffi = cffi.FFI()
    headers = "".join((SOURCES / f"tts_{name}.h").read_text("utf-8") for name in _HEADERS)
    ffi.cdef(_NOT_DECLARATIONS.sub("", headers))
    sources = [path for path in sorted(SOURCES.glob("*.c")) if path.name not in _FOR_BUILDS_ONLY]
    included = [*sorted(SOURCES.glob("*.h")), _CONFIG]
    return ffi, ffi.dlopen(str(cached_library(sources, included, [f"-I{_CONFIG.parent}"])))

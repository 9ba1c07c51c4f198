"""A build's own phrases and reader, called through cffi and held to what the host expects."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cffi

from mcu_gen.manifest import PhraseCheck, TextCheck

_DECLARATIONS = """
typedef struct { int32_t amount, places; uint8_t kind; const char *string; } value_t;
int @_check_phrase(int, const value_t *, size_t);
void @_passage_open_phrase(void *, int, const value_t *);
void @_passage_open_text(void *, const char *, bool);
int @_passage_step(void *, void *, uint8_t *, size_t, uint32_t *);
int @_text_ids(const char **, uint8_t *, size_t);
"""
_VALUE_KINDS = ("decimal", "time", "date", "string")  # as in tts_phrases.h
_BUSY = -1
_ROOM = 8192  # more than a passage, its workspace or an utterance takes


def expected_utterances(check: PhraseCheck | TextCheck) -> list[tuple[int, ...]]:
    """Return the ids that the host gives for a text, or for a phrase written out."""
    return [tuple(bytes.fromhex(ids)) for ids in check["ids"]]


class BuiltReader:
    """The phrases and the reader in a build's compiled `library`."""

    def __init__(self, library: Path, prefix: str) -> None:
        self._ffi, self._prefix = cffi.FFI(), prefix
        self._ffi.cdef(_DECLARATIONS.replace("@", prefix))
        self._library = self._ffi.dlopen(str(library))
        self._ids = self._ffi.new("uint8_t[]", _ROOM)
        self._passage, self._workspace = (self._ffi.new("uint64_t[]", _ROOM // 8) for _ in "ab")

    def phrase(self, number: int, values: Sequence[Sequence[Any]]) -> list[tuple[int, bytes]] | int:
        """Return the pause before each utterance and its ids, the last one empty; or an error."""
        structs = [self._value(*value) for value in values]
        if error := self._call("check_phrase", number, structs, len(structs)):
            return int(error)
        self._call("passage_open_phrase", self._passage, number, structs)
        return list(self._pieces())

    def text(self, text: bytes) -> list[tuple[int, bytes]]:
        """As `phrase`, for what tts_say speaks."""
        source = self._ffi.new("char[]", text)
        self._call("passage_open_text", self._passage, source, False)
        return list(self._pieces())

    def text_ids(self, text: bytes) -> list[bytes]:
        """Return the utterances that tts_text_ids gives."""
        source = self._ffi.new("char[]", text)
        place, utterances = self._ffi.new("const char **", source), []
        while (count := self._call("text_ids", place, self._ids, _ROOM)) > 0:
            utterances.append(self._ffi.buffer(self._ids, count)[:])
        return utterances

    def _pieces(self) -> Iterator[tuple[int, bytes]]:
        pause, count = self._ffi.new("uint32_t *"), _BUSY
        while count:
            count = self._call(
                "passage_step", self._passage, self._workspace, self._ids, _ROOM, pause
            )
            if count != _BUSY:
                yield pause[0], self._ffi.buffer(self._ids, count)[:]

    def _value(self, kind: str, *arguments: Any) -> tuple[int, int, int, Any]:
        number = _VALUE_KINDS.index(kind)
        if kind == "string":
            return 0, 0, number, self._ffi.new("char[]", arguments[0].encode())
        first, second, *day = arguments
        return first, second * 100 + day[0] if day else second, number, self._ffi.NULL

    def _call(self, name: str, *arguments: object) -> Any:
        return getattr(self._library, f"{self._prefix}_{name}")(*arguments)


def wrong_phrases(
    library: Path, prefix: str, names: Sequence[str], checks: Sequence[PhraseCheck]
) -> list[str]:
    """Return the names of the phrases for which the compiled `library` gives other speech."""
    built, numbers = BuiltReader(library, prefix), {name: n for n, name in enumerate(names)}
    return [
        check["phrase"]
        for check in checks
        if built.phrase(numbers[check["phrase"]], check["values"]) != _expected_pieces(check)
    ]


def wrong_texts(library: Path, prefix: str, checks: Sequence[TextCheck]) -> list[str]:
    """Return the texts that the compiled `library` reads otherwise than the host."""
    built = BuiltReader(library, prefix)
    return [
        check["text"]
        for check in checks
        if built.text(check["text"].encode()) != _expected_pieces(check)
        or built.text_ids(check["text"].encode()) != list(map(bytes.fromhex, check["ids"]))
    ]


def _expected_pieces(check: PhraseCheck | TextCheck) -> list[tuple[int, bytes]]:
    return list(zip(check["pauses_ms"], map(bytes.fromhex, [*check["ids"], ""]), strict=True))

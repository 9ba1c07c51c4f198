"""Standard input as it arrives. A line that cannot be read is skipped, with a warning."""

import codecs
import io
import logging
from collections.abc import Iterator
from functools import partial

from mcu_gen.errors import McuGenError
from mcu_gen.text.inputs import parse_ids, stdin_bytes

_CHUNK_BYTES = 65536

log = logging.getLogger(__name__)


def stdin_text() -> Iterator[str]:
    """Yield the text in the pieces in which it comes, none of which goes past a line's end."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    number, skipping = 1, False
    for chunk in iter(partial(_stdin().read1, _CHUNK_BYTES), b""):
        for piece in io.BytesIO(chunk):
            try:
                text = "" if skipping else decoder.decode(piece)
            except UnicodeDecodeError:
                log.warning("Skipped line %d: it is not UTF-8.", number)
                decoder.reset()
                text, skipping = "", True
            if piece.endswith(b"\n"):
                text, number, skipping = text or "\n", number + 1, False
            yield text
    if decoder.getstate()[0]:
        log.warning("Line %d ends in the middle of a character.", number)


def stdin_ids() -> Iterator[tuple[int, ...]]:
    """Yield the ids of each line, and none for an empty or a bad one."""
    read = partial(_stdin().readline, _CHUNK_BYTES)
    for number, line in enumerate(iter(read, b""), 1):
        ids: tuple[int, ...] = ()
        if len(line) == _CHUNK_BYTES:
            log.warning("Skipped line %d: it is too long for an utterance.", number)
            while line and not line.endswith(b"\n"):
                line = read()
        elif text := line.decode("utf-8-sig", "replace").strip():
            try:
                ids = parse_ids(text)
            except McuGenError as error:
                log.warning("Skipped line %d: %s", number, error)
        yield ids


def _stdin() -> io.BufferedReader:
    stream = stdin_bytes()
    if stream.isatty():
        log.info("Type a line at a time. End with Ctrl-D (on Windows, Ctrl-Z and Enter).")
    return stream

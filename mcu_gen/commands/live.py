"""Speaks text and ids as they arrive."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING

from mcu_gen.commands.script import Passage, Script, checked_ids
from mcu_gen.devices.sources import Sink, Source
from mcu_gen.errors import McuGenError
from mcu_gen.host_tools.protocol import Speak

if TYPE_CHECKING:
    from mcu_gen.text.live import Live

# Only what follows a full stop shows that it ends a sentence. If nothing follows, time decides.
SENTENCE_LULL_S = 0.4
# The same for a message of several words that came whole, with no full stop.
MESSAGE_LULL_S = 2.0

log = logging.getLogger(__name__)


class LiveSpeech:
    """Pieces of text join up, however they were cut. A piece of ids is an utterance."""

    def __init__(self, script: Script, source: Source, sinks: Sequence[Sink]) -> None:
        self._script, self._source, self._sinks = script, source, sinks
        self._lull: float | None = None  # after which the unspoken text counts as complete
        self._in_line = False  # some of a line has come, and not its end

    def speak(self, pieces: Iterator[Passage | None]) -> None:
        """Return once `pieces` has ended, and all of it has been spoken.

        None, which a language model's client gives for a chunk with no text, is passed over.
        """
        numbered = enumerate(pieces, 1)
        while True:
            with self._finishing_after_lull():
                taken = next(numbered, None)
            if taken is None:
                break
            number, piece = taken
            if isinstance(piece, str):
                self._take_text(piece)
            elif piece is not None and len(checked_ids(piece)):
                self._take_ids(piece, number)
        self._finish_line()

    @cached_property
    def _text(self) -> "Live":
        return self._script.frontend.live()

    def _take_text(self, piece: str) -> None:
        if not piece:
            return
        is_message = not self._in_line and " " in piece.strip() and "\n" not in piece
        self._in_line = not piece.endswith("\n")
        self._source.perform(self._script.utterance_jobs(self._text.feed(piece)), self._sinks)
        message_lull = MESSAGE_LULL_S if is_message else None
        self._lull = SENTENCE_LULL_S if self._text.looks_complete else message_lull

    def _take_ids(self, ids: Sequence[int], number: int) -> None:
        self._finish_line()
        job = Speak(ids, self._script.options)
        try:
            self._source.check(job)
        except McuGenError as error:
            log.warning("Skipped line %d: %s", number, error)
        else:
            self._source.perform([job], self._sinks)

    def _finish_line(self) -> None:
        if self._in_line:
            self._in_line, self._lull = False, None
            self._source.perform(self._script.utterance_jobs(self._text.flush()), self._sinks)

    @contextmanager
    def _finishing_after_lull(self) -> Iterator[None]:
        """The timer has the other thread, since the caller's iterator may be tied to its own."""
        if self._lull is None:
            yield
            return
        arrived = Event()
        with ThreadPoolExecutor(1) as pool:
            timer = pool.submit(_unless_set, arrived, self._lull, self._finish_line)
            try:
                yield
                arrived.set()
                timer.result()
            except BaseException:
                arrived.set()
                self._source.stop()
                raise


def _unless_set(event: Event, seconds: float, action: Callable[[], None]) -> None:
    if not event.wait(seconds):
        action()

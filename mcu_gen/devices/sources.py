"""What turns jobs into audio: the C on this computer, or a board."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress

import numpy as np

from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.graph.ops import HOP
from mcu_gen.harness.engine import Engine, Samples
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.link import NoAnswer
from mcu_gen.host_tools.ports import PortError
from mcu_gen.host_tools.protocol import Destination, Job, Pause, Speak, job_requests

Sink = Callable[[Samples], object]

_BLOCK_SAMPLES = 4096  # short enough for Ctrl-C to stop the speaker at once
_RETRY_AFTER_S = 0.5

log = logging.getLogger(__name__)


class HostSource:
    """A build's C on this computer."""

    def __init__(self, build: Build) -> None:
        self._engine = Engine(build)
        self.sample_rate = build.manifest.sample_rate
        self.samples = 0  # given so far
        self._stopped = False

    def stop(self) -> None:
        """End `perform` for good. Any thread may call this."""
        self._stopped = True

    def check(self, job: Speak) -> None:
        """Refuse an utterance that the voice cannot take."""
        self._engine.stream(job.ids, job.options)

    def length(self, job: Speak) -> int:
        """Return the samples of an utterance, without computing them."""
        self.check(job)
        frames = sum(self._engine.durations)
        voice_rate = self._engine.build.manifest.voice_config["sample_rate"]
        return frames * HOP * self.sample_rate // voice_rate

    def perform(self, jobs: Iterable[Job], sinks: Sequence[Sink]) -> None:
        """Give the audio of `jobs` to each sink."""
        for job in jobs:
            for block in self._compute(job):
                if self._stopped:
                    return
                _pour(block, sinks)
                self.samples += len(block)

    def _compute(self, job: Job) -> Iterator[Samples]:
        if isinstance(job, Speak):
            yield from self._engine.stream(job.ids, job.options, _BLOCK_SAMPLES)
        elif isinstance(job, Pause):
            for start in range(0, job.samples, _BLOCK_SAMPLES):
                yield np.zeros(min(_BLOCK_SAMPLES, job.samples - start), np.int16)


class BoardSource:
    """The board that `connect` gives. If `waits`, one that is unplugged is awaited."""

    def __init__(self, connect: Callable[[], AbstractContextManager[Board]], waits: bool) -> None:
        self._connect, self._waits = connect, waits
        self._connection = ExitStack()
        self._board = self._connection.enter_context(connect())
        self.sample_rate = self._board.info.sample_rate
        self.samples = 0

    def stop(self) -> None:
        """End `perform` for good. Any thread may call this."""
        self._waits = False
        with suppress(McuGenError):
            self._board.stop()

    def close(self) -> None:
        """Silence the board and free its port."""
        self._connection.close()

    def check(self, job: Speak) -> None:
        """Refuse an utterance that the voice cannot take."""
        next(job_requests(job, Destination.NOWHERE, self._board.info))

    def perform(self, jobs: Iterable[Job], sinks: Sequence[Sink]) -> None:
        """Give the audio of `jobs` to each sink. With no sinks, the board plays it."""
        if not self._waits:
            self._run(jobs, sinks, lambda: None)
            return
        unheard = list(jobs)
        while unheard and self._waits:
            try:
                self._run(unheard.copy(), sinks, lambda: unheard.pop(0))
            except (PortError, NoAnswer) as error:
                log.warning("%s Waiting for the board.", error)
                self._reconnect()

    def _run(self, jobs: Iterable[Job], sinks: Sequence[Sink], done: Callable[[], object]) -> None:
        destination = Destination.HOST if sinks else Destination.SPEAKER
        with closing(self._board.run(jobs, destination)) as reports:
            for report in reports:
                _pour(report.audio, sinks)
                self.samples += report.samples
                done()

    def _reconnect(self) -> None:
        before = self._board.info
        self.close()
        while self._waits:
            with suppress(PortError, NoAnswer):
                self._board = self._connection.enter_context(self._connect())
                break
            time.sleep(_RETRY_AFTER_S)
        info = self._board.info
        if (info.voice_digest, info.sample_rate) != (before.voice_digest, before.sample_rate):
            raise McuGenError("The board came back with another voice or rate. Start again.")
        log.info("The board is back.")


Source = HostSource | BoardSource


def _pour(samples: Samples, sinks: Sequence[Sink]) -> None:
    for start in range(0, len(samples), _BLOCK_SAMPLES):
        for sink in sinks:
            sink(samples[start : start + _BLOCK_SAMPLES])

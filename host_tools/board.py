"""A board that runs mcu-gen's firmware."""

import logging
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import serial
from numpy.typing import NDArray

from mcu_gen.errors import McuGenError
from mcu_gen.host_tools import protocol
from mcu_gen.host_tools.link import Link, QueueFull, SessionLost, Unsupported
from mcu_gen.host_tools.ports import AUTO, BAUD, open_port
from mcu_gen.host_tools.protocol import Destination, Job, Kind, Say, Speak, Tone
from mcu_gen.options import Options

STALL_S = 10.0

_FETCH_EVERY_S = 0.01
_PARTING_TIMEOUT_S = 0.5
_MOST_RESTARTS = 2  # within one job

log = logging.getLogger(__name__)


class Stopped(McuGenError):
    """`Board.stop` ended the call."""


@dataclass(frozen=True)
class JobReport:
    """How a job went. `audio` is empty unless it was sent to the host."""

    samples: int
    checksum: int  # zlib's CRC-32 of the little-endian samples
    cycles: int  # spent computing, at `BoardInfo.clock_hz`
    underruns: int
    audio: NDArray[np.int16] = field(repr=False, compare=False)
    job: Job | None = field(default=None, repr=False, compare=False)
    dropped: bool = False  # for a job of higher priority
    skipped: int = 0  # characters of a text that could not be said


@dataclass
class _Run:
    """The state of one call to `Board.run`."""

    jobs: Iterator[Job | None]
    destination: Destination
    exhausted: bool = False
    waiting: deque[Job] = field(default_factory=deque)  # taken from `jobs`, and not on the board
    queued: dict[int, Job] = field(default_factory=dict)  # by the sequence number of the request
    is_full: bool = False  # the board has refused a job, and reported none since
    pcm: bytearray = field(default_factory=bytearray)  # of the oldest job
    progress: bytes = b""
    moved: float = 0.0  # when `progress` last changed

    def upcoming(self) -> Job | None:
        """Return the next job to send, if one is ready."""
        if not self.waiting:
            for job in self.jobs:
                self.waiting.extend([job] if job else [])
                return job
            self.exhausted = True
            return None
        return self.waiting[0]

    def start_again(self) -> None:
        """Take back the jobs of a board that has restarted."""
        self.waiting.extendleft(reversed(self.queued.values()))
        self.queued, self.pcm, self.progress = {}, bytearray(), b""
        self.exhausted = self.is_full = False

    def finish(self, body: bytes) -> JobReport:
        """Read a REPORT. Unless it names its job, that is the oldest."""
        samples, checksum, cycles, underruns = protocol.REPORT.unpack_from(body)
        sequence, dropped, skipped = next(iter(self.queued)), False, 0
        if tail := body[protocol.REPORT.size :]:
            sequence, dropped, skipped = protocol.REPORT_TAIL.unpack_from(tail)
        if self.destination == Destination.HOST and zlib.crc32(self.pcm) != checksum:
            raise McuGenError("The board's audio does not match its own checksum. Reset it.")
        audio, job = np.frombuffer(self.pcm, "<i2"), self.queued.pop(sequence)
        self.pcm, self.progress, self.is_full = bytearray(), b"", False
        return JobReport(samples, checksum, cycles, underruns, audio, job, dropped, skipped)


class Board:
    """Speaks ids or text on a board. Use it in a `with` block, and from one thread except `stop`.

    A call that is interrupted, by Ctrl-C for one, silences the board. If the board restarts, the
    job that it was on starts again.
    """

    def __init__(self, port: serial.Serial, timeout: float | None = None) -> None:
        """Take over an open `port` whose reads do not wait, and greet the board."""
        self._link = Link(port)
        self.patience: float | None = None  # seconds to wait on a job, in place of the usual few
        self._run: _Run | None = None  # the call that has the queue
        self._warned_slow = False
        try:
            self.info = self._link.hello(timeout)
        except BaseException:
            self._link.close()
            raise

    @classmethod
    def open(
        cls,
        port: str = AUTO,
        lines_reset: bool = False,
        timeout: float | None = None,
        baud: int = BAUD,
    ) -> Self:
        """Open DEVICE[,baud=N][,dtr=0|1][,rts=0|1], and wait `timeout` seconds for the board.

        DEVICE is a port, a pyserial URL or "auto". `lines_reset` says that DTR and RTS drive the
        board's reset, for a port that is no USB port.
        """
        return cls(open_port(port, lines_reset, baud), timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Silence the board and free the port."""
        try:
            with suppress(McuGenError):
                self._link.request(Kind.BYE, timeout=_PARTING_TIMEOUT_S)
        finally:
            self._link.close()

    def speak(self, ids: Sequence[int], options: Options | None = None) -> JobReport:
        """Play one utterance, and return once it has been heard."""
        (report,) = self.run([Speak(ids, options or Options())])
        return report

    def render(self, ids: Sequence[int], options: Options | None = None) -> NDArray[np.int16]:
        """Return the samples that the board computes for one utterance, without playing them."""
        (report,) = self.run([Speak(ids, options or Options())], Destination.HOST)
        return report.audio

    def say(self, text: str, options: Options | None = None) -> JobReport:
        """Play text that the board reads itself, and return once it has been heard."""
        (report,) = self.run([Say(text, options or Options())])
        return report

    def reads_text(self) -> bool:
        """Return whether the board has a reader, which `say` and `text_ids` need."""
        try:
            self.text_ids("")
        except Unsupported:
            return False
        return True

    def text_ids(self, text: str) -> list[tuple[int, ...]]:
        """Return the ids of each utterance that the board reads `text` as. It stops any speech."""
        rest = protocol.encode_text(text)
        utterances: list[tuple[int, ...]] = []
        self._run = None
        self._greet_again()
        while True:
            for kind, body in protocol.in_pieces(Kind.READ, b"", rest, self.info):
                answer = self._link.request(kind, body, self.patience).body
            if not answer[2:]:
                return utterances
            utterances.append(tuple(answer[2:]))
            rest = rest[int.from_bytes(answer[:2], "little") :]

    def tone(self, seconds: float = 1.0) -> JobReport:
        """Play 440 Hz, to test the wiring."""
        (report,) = self.run([Tone(round(seconds * self.info.sample_rate))])
        return report

    def stop(self) -> None:
        """Fade out and drop the queue. A call that is waiting on it raises `Stopped`."""
        self._run = None
        with suppress(SessionLost):  # a board that has restarted is silent
            self._link.request(Kind.STOP)

    def run(
        self, jobs: Iterable[Job | None], destination: Destination = Destination.SPEAKER
    ) -> Generator[JobReport, None, None]:
        """Do `jobs` one after another with no gaps, yielding the report of each as it ends.

        It reads `jobs` several ahead, so they should not wait for input: give None while there
        is no job yet. With priorities, jobs may end in another order, so see `JobReport.job`.
        """
        if destination == Destination.SPEAKER and not self.info.output:
            raise McuGenError("This board has no audio output. Fetch its audio with --out WAV.")
        self._run = run = _Run(iter(jobs), destination)
        try:
            self._greet_again()
            yield from self._work_through(run)
        except BaseException:
            if self._run is run or self._run is None:
                # Unlike STOP, this works even if the last request was cut off.
                with suppress(McuGenError):
                    self._link.hello(_PARTING_TIMEOUT_S)
            raise

    def real_time_factor(self, reports: Sequence[JobReport]) -> float | None:
        """Return the time spent computing over the length of the audio; None on an emulator."""
        seconds = sum(report.samples for report in reports) / self.info.sample_rate
        if not (self.info.clock_hz and seconds):
            return None
        return sum(report.cycles for report in reports) / self.info.clock_hz / seconds

    def _work_through(self, run: _Run) -> Iterator[JobReport]:
        restarts = 0
        while True:
            try:
                self._fill_queue(run)
                if run.exhausted and not run.queued:
                    return
                report = self._fetch(run)
            except SessionLost:
                restarts += 1
                self._recover(restarts)
                run.start_again()
                continue
            if report:
                restarts = 0
                self._warn_if_slow(report)
                yield report

    def _request(self, kind: Kind, body: bytes, run: _Run) -> protocol.Frame:
        if self._run is not run:
            raise Stopped("The board was stopped.")
        return self._link.request(kind, body, self.patience)

    def _fill_queue(self, run: _Run) -> None:
        while (job := run.upcoming()) and not run.is_full:
            if len(run.queued) >= self.info.queue_slots and not job.priority:
                return
            try:
                for kind, body in protocol.job_requests(job, run.destination, self.info):
                    sequence = self._request(kind, body, run).sequence
            except QueueFull:
                if not run.queued:
                    raise
                run.is_full = True
            else:
                run.queued[sequence] = run.waiting.popleft()

    def _fetch(self, run: _Run) -> JobReport | None:
        """Ask once for a report, and keep the audio that comes in its place."""
        answer = self._request(Kind.FETCH, b"", run)
        if answer.kind == Kind.REPORT:
            return run.finish(answer.body)
        run.pcm += answer.body[4:]
        if answer.body[:4] != run.progress or not run.queued:
            run.progress, run.moved = answer.body[:4], time.monotonic()
        elif time.monotonic() - run.moved > (self.patience or STALL_S):
            raise McuGenError(
                "The board answers, but its audio output has stalled. Reset it, and check "
                "the build's output and pin settings."
            )
        if run.destination != Destination.HOST:
            time.sleep(_FETCH_EVERY_S)
        return None

    def _greet_again(self) -> None:
        if self._link.hello().build_id != self.info.build_id:
            raise McuGenError("The board now runs other firmware. Connect again.")

    def _recover(self, restarts: int) -> None:
        if restarts > _MOST_RESTARTS:
            raise McuGenError(
                "The board keeps restarting. If the speaker overloads its supply, lower --volume "
                "or power the amplifier apart."
            )
        log.warning("The board restarted. The utterance that it was on starts again.")
        self._greet_again()

    def _warn_if_slow(self, report: JobReport) -> None:
        if report.underruns and not self._warned_slow:
            self._warned_slow = True
            log.warning(
                "The board is slower than real time, so it pauses to fill its buffer. "
                "For unbroken audio, fetch it with --out WAV or --play."
            )

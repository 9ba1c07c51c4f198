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
from mcu_gen.host_tools.link import Link, SessionLost
from mcu_gen.host_tools.ports import AUTO, BAUD, open_port
from mcu_gen.host_tools.protocol import Destination, Job, Kind, Speak, Tone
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


class Board:
    """Speaks phoneme ids on a board. Use it in a `with` block, and from one thread except `stop`.

    A call that is interrupted, by Ctrl-C for one, silences the board. If the board restarts, the
    job that it was on starts again.
    """

    def __init__(self, port: serial.Serial, timeout: float | None = None) -> None:
        """Take over an open `port` whose reads do not wait, and greet the board."""
        self._link = Link(port)
        self.patience: float | None = None  # seconds to wait on a job, in place of the usual few
        self._turn: object = None  # stands for the call to `run` that has the queue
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
        target: str | None = None,
        timeout: float | None = None,
        baud: int = BAUD,
    ) -> Self:
        """Open DEVICE[,baud=N][,dtr=0|1][,rts=0|1], and wait `timeout` seconds for the board.

        DEVICE is a port, a pyserial URL or "auto". `target` sets DTR and RTS if it is no USB port.
        """
        return cls(open_port(port, target, baud), timeout)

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

    def tone(self, seconds: float = 1.0) -> JobReport:
        """Play 440 Hz, to test the wiring."""
        (report,) = self.run([Tone(round(seconds * self.info.sample_rate))])
        return report

    def stop(self) -> None:
        """Fade out and drop the queue. A call that is waiting on it raises `Stopped`."""
        self._turn = None
        with suppress(SessionLost):  # a board that has restarted is silent
            self._link.request(Kind.STOP)

    def run(
        self, jobs: Iterable[Job], destination: Destination = Destination.SPEAKER
    ) -> Generator[JobReport, None, None]:
        """Do `jobs` one after another with no gaps, yielding the report of each as it ends.

        It reads `jobs` several ahead, so they should not wait for input.
        """
        if destination == Destination.SPEAKER and not self.info.output:
            raise McuGenError("This board has no audio output. Fetch its audio with --out WAV.")
        self._turn = turn = object()
        try:
            self._greet_again()
            yield from self._work_through(iter(jobs), destination, turn)
        except BaseException:
            if self._turn in (turn, None):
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

    def _work_through(
        self, jobs: Iterator[Job], destination: Destination, turn: object
    ) -> Iterator[JobReport]:
        unfinished: deque[Job] = deque()
        restarts = 0
        resubmit = False
        while True:
            try:
                for job in unfinished if resubmit else ():
                    self._submit(job, destination, turn)
                resubmit = False
                while len(unfinished) < self.info.queue_slots and (new := next(jobs, None)):
                    unfinished.append(new)
                    self._submit(new, destination, turn)
                if not unfinished:
                    return
                report = self._fetch_report(destination, turn)
            except SessionLost:
                restarts += 1
                self._recover(restarts)
                resubmit = True
            else:
                unfinished.popleft()
                restarts = 0
                self._warn_if_slow(report)
                yield report

    def _request(self, kind: Kind, body: bytes, turn: object) -> protocol.Frame:
        if self._turn is not turn:
            raise Stopped("The board was stopped.")
        return self._link.request(kind, body, self.patience)

    def _submit(self, job: Job, destination: Destination, turn: object) -> None:
        for kind, body in protocol.job_requests(job, destination, self.info):
            self._request(kind, body, turn)

    def _fetch_report(self, destination: Destination, turn: object) -> JobReport:
        pcm = bytearray()
        progress, moved = b"", time.monotonic()
        while (answer := self._request(Kind.FETCH, b"", turn)).kind != Kind.REPORT:
            pcm += answer.body[4:]
            if answer.body[:4] != progress:
                progress, moved = answer.body[:4], time.monotonic()
            elif time.monotonic() - moved > (self.patience or STALL_S):
                raise McuGenError(
                    "The board answers, but its audio output has stalled. Reset it, and check "
                    "the build's output and pin settings."
                )
            if destination != Destination.HOST:
                time.sleep(_FETCH_EVERY_S)
        samples, checksum, cycles, underruns = protocol.REPORT.unpack_from(answer.body)
        if destination == Destination.HOST and zlib.crc32(pcm) != checksum:
            raise McuGenError("The board's audio does not match its own checksum. Reset it.")
        return JobReport(samples, checksum, cycles, underruns, np.frombuffer(pcm, "<i2"))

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

"""Requests and answers over a serial port that may lose, damage or repeat them."""

import secrets
import threading
import time
from contextlib import suppress

import serial

from mcu_gen.errors import McuGenError
from mcu_gen.host_tools.ports import PortError
from mcu_gen.host_tools.protocol import BoardInfo, Frame, FrameReader, Kind, Result, parse_info

TIMEOUT_S = 5.0  # outlasts a reset and a 3 s boot
RESEND_AFTER_S = 0.25

_PATIENCE_WITH_NOISE = 4  # times as long, while bytes arrive that may yet be the answer
_LONGEST_SLEEP_S = 0.005
_READ_BYTES = 4096


class NoAnswer(McuGenError):
    """The port is open, but no firmware of ours answers."""


class SessionLost(McuGenError):
    """The board has restarted, or another program has taken it over."""


class QueueFull(McuGenError):
    """The board has no room for a job until another has ended."""


class Unsupported(McuGenError):
    """The board's firmware lacks what was asked of it."""


class Link:
    """One request at a time, resent until it is answered. The board carries each out once."""

    def __init__(self, port: serial.Serial) -> None:
        self.name = port.port
        self._port = port
        self._reader = FrameReader()
        self._sequence = secrets.randbits(32)  # so that no earlier host's answer matches
        self._lock = threading.Lock()

    def hello(self, timeout: float | None = None) -> BoardInfo:
        """Start a session, which also silences the board."""
        return parse_info(self.request(Kind.HELLO, timeout=timeout).body)

    def request(self, kind: Kind, body: bytes = b"", timeout: float | None = None) -> Frame:
        """Send a request and return its answer, within `timeout` seconds."""
        with self._lock:
            self._sequence = (self._sequence + 1) % 2**32
            try:
                answer = self._exchange(Frame(kind, self._sequence, body), timeout or TIMEOUT_S)
            except serial.SerialTimeoutException as error:
                raise NoAnswer(f"{self.name} takes no data. Reset the board.") from error
            except OSError as error:
                raise PortError(
                    f"{self.name} has gone ({error}). Check the cable and the board's power."
                ) from error
        if answer.kind == Kind.STATUS and answer.body[0] != Result.OK:
            raise self._refusal(kind, Result(answer.body[0]))
        return answer

    def close(self) -> None:
        """Close the port, without waiting for bytes that a stuck board will never take."""
        with suppress(Exception):  # an unplugged port raises termios.error, which is no OSError
            self._port.reset_output_buffer()
        self._port.close()

    def _refusal(self, kind: Kind, result: Result) -> McuGenError:
        if result == Result.NO_SESSION:
            return SessionLost(f"The board on {self.name} has restarted. Connect again.")
        if result == Result.MALFORMED and kind > Kind.BYE:
            return Unsupported(
                f"The board's firmware is too old for {kind.name}. "
                "Run `mcu-gen build` and `mcu-gen flash` again."
            )
        if result == Result.NO_TEXT:
            return Unsupported(
                "The board's build reads no text. Send it ids with `mcu-gen say`, or build an "
                "English voice with --text all and flash that."
            )
        error = QueueFull if result == Result.QUEUE_FULL else McuGenError
        return error(f"The board refused {kind.name}: {result.name}.")

    def _exchange(self, request: Frame, timeout: float) -> Frame:
        deadline = time.monotonic() + timeout
        while True:
            self._port.write(request.encode())
            if answer := self._wait_for(request):
                return answer
            if time.monotonic() > deadline:
                raise NoAnswer(
                    f"Nothing answered on {self.name} in {timeout:g} s. Close any serial monitor, "
                    "press the board's reset button, or run `mcu-gen flash`."
                )

    def _wait_for(self, request: Frame) -> Frame | None:
        now = sent = heard = time.monotonic()
        while now - sent < _PATIENCE_WITH_NOISE * RESEND_AFTER_S:
            data = self._port.read(_READ_BYTES)
            for frame in self._reader.feed(data):
                if frame.sequence == request.sequence and frame.kind >= Kind.STATUS:
                    return frame
            now = time.monotonic()
            if data:
                heard = now
            elif now - heard > RESEND_AFTER_S:
                break
            else:
                # pyserial cannot wait for "whatever has arrived" on every kind of port.
                time.sleep(min((now - heard) / 4, _LONGEST_SLEEP_S))
        return None

"""The real firmware as a process, behind a cable that the tests can spoil."""

import time
import wave
from contextlib import ExitStack
from unittest.mock import Mock

import numpy as np
import pytest
from serial.urlhandler import protocol_socket

from mcu_gen.devices.emulator import compile_firmware, serving
from mcu_gen.harness.engine import Engine
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.ports import open_port

SHORT = (1, 22, 42, 2)
OTHER = (1, 30, 15, 44, 20, 2)
FAST = 10_000

_programs = {}


class Rig:
    def __init__(self, build, folder, stack):
        self.build, self.engine = build, Engine(build)
        self._folder, self._stack = folder, stack
        self._started = 0

    def command(self, pace=FAST, samples_per_poll=128, input_bytes=256):
        self._started += 1
        self.recording = self._folder / f"played-{self._started}.raw"
        arguments = (
            _programs[self.build.path],
            pace,
            samples_per_poll,
            input_bytes,
            self.recording,
        )
        return [str(argument) for argument in arguments]

    def start(self, **settings):
        """Start a board with a recording of its own, and return its URL."""
        return self._stack.enter_context(serving(self.command(**settings)))

    def cable(self, **settings):
        cable = Cable(open_port(self.start(**settings)))
        self._stack.callback(cable.close)
        return cable

    def board(self, cable=None, **settings):
        return self._stack.enter_context(Board(cable or self.cable(**settings)))

    def played(self):
        return np.fromfile(self.recording, np.int16)

    def falls_silent(self):
        """Whether there has been sound, and there is none from 100 to 400 ms of audio from now."""
        now = len(self.played())
        for _ in range(600):
            if len(played := self.played()) > now + 9600:
                return played.any() and not played[now + 2400 :].any()
            time.sleep(0.05)
        pytest.fail("the board's clock has stopped")


class Cable:
    """A pyserial port. Each request passes through `outward`, and each answer through `inward`."""

    def __init__(self, serial_port):
        self.serial = serial_port
        self.outward = self.inward = lambda frame: frame
        self._partial = b""

    def __getattr__(self, name):
        return getattr(self.serial, name)

    def write(self, frame):
        if data := self.outward(frame):
            self.serial.write(data)

    def read(self, size):
        *pieces, self._partial = (self._partial + self.serial.read(size)).split(b"\0")
        return b"".join(self.inward(b"\0%b\0" % piece) for piece in pieces if piece)


@pytest.fixture
def rig(starter_build, tmp_path, tmp_path_factory, monkeypatch):
    # pyserial sleeps for 0.3 s each time it closes a socket.
    monkeypatch.setattr(protocol_socket, "time", Mock(wraps=time, sleep=Mock()))
    build = starter_build("host")
    if build.path not in _programs:
        _programs[build.path] = compile_firmware(build, tmp_path_factory.mktemp("firmware"))
    with ExitStack() as stack:
        yield Rig(build, tmp_path, stack)


def sounding(samples):
    return samples[samples != 0]


def read_wav(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth()) == (1, 2)
        return np.frombuffer(file.readframes(file.getnframes()), np.int16)

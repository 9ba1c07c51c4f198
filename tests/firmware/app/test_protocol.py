"""The firmware against docs/protocol.md, with a host written from that page alone."""

import dataclasses
import re
import struct
import time
import zlib

import numpy as np
import pytest
import serial
from cobs import cobs
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from library_rig import said
from link_rig import OTHER, SHORT, sounding
from mcu_gen.emit.app import app_files
from mcu_gen.errors import McuGenError
from mcu_gen.host_tools import protocol

HELLO, IDS, SPEAK, PAUSE, TONE, STOP, FETCH, BYE = range(0x81, 0x89)
STATUS, INFO, AUDIO, REPORT = range(0x91, 0x95)
OK = (STATUS, b"\0")


def frame(kind, sequence, body=b""):
    contents = struct.pack("<BI", kind, sequence) + body
    return b"\0" + cobs.encode(contents + struct.pack("<I", zlib.crc32(contents))) + b"\0"


def speak(ids, destination=0, speed=100, volume=100, seed=1):
    return struct.pack("<BHHI", destination, speed, volume, seed) + bytes(ids)


class Host:
    def __init__(self, url):
        self.port = serial.serial_for_url(url, timeout=10)
        self.sequence = 2**32 - 3  # so that it wraps

    def answer(self):
        assert self.port.read_until(b"\0").endswith(b"\0")
        decoded = cobs.decode(self.port.read_until(b"\0")[:-1])
        assert struct.pack("<I", zlib.crc32(decoded[:-4])) == decoded[-4:]
        kind, sequence = struct.unpack_from("<BI", decoded)
        assert sequence == self.sequence
        return kind, decoded[5:-4]

    def ask(self, kind, body=b"", step=1):
        self.sequence = (self.sequence + step) % 2**32
        self.port.write(frame(kind, self.sequence, body))
        return self.answer()

    def finish(self):
        pcm = b""
        while (answer := self.ask(FETCH))[0] == AUDIO:
            pcm += answer[1][4:]
        return np.frombuffer(pcm, "<i2"), struct.unpack("<IIQI", answer[1])

    def line(self, text=b""):
        self.port.write(text)
        return self.port.readline().decode()


@pytest.fixture
def host(rig):
    return Host(rig.start())


def test_hello_describes_the_build(rig, host):
    manifest = rig.build.manifest
    kind, body = host.ask(HELLO)
    version, rate, clock, _, most, _, buffer, slots = struct.unpack_from("<BIIHHHHB", body)
    assert (kind, version, clock, buffer, slots) == (INFO, 1, 1_000_000, 256, 8)
    assert (rate, most) == (manifest.sample_rate, manifest.max_tokens)
    names = [manifest.build_id, "host", "starter", manifest.voice_digest, "portable", "simulated"]
    assert body[18:].decode().split("\0") == [*names, ""]


def test_audio_and_report_come_back(rig, host):
    host.ask(HELLO)
    assert host.ask(IDS, bytes(OTHER[:3])) == OK
    assert host.ask(SPEAK, speak(OTHER[3:], destination=1)) == OK
    audio, (samples, checksum, cycles, underruns) = host.finish()
    assert_array_equal(audio, rig.engine.speak(OTHER))
    assert (samples, checksum, underruns) == (len(audio), zlib.crc32(audio), 0)
    assert cycles > 0


def test_resent_and_late_requests_speak_once(rig, host):
    host.ask(HELLO)
    late = frame(HELLO, host.sequence) + frame(SPEAK, host.sequence + 1, speak(SHORT))
    assert [host.ask(SPEAK, speak(SHORT), step) for step in (1, 0, 0)] == [OK] * 3
    host.ask(SPEAK, speak(OTHER))
    host.port.write(late)
    host.finish()
    host.finish()
    expected = np.concatenate([rig.engine.speak(SHORT), rig.engine.speak(OTHER)])
    assert_array_equal(sounding(rig.played()), sounding(expected))


def test_bad_requests_are_refused_and_leave_nothing_behind(rig, host):
    assert host.ask(FETCH) == (STATUS, b"\1")
    host.ask(HELLO)
    for kind, body, result in [
        (0x8F, b"", 2),
        (PAUSE, b"\0\0", 2),
        (SPEAK, speak(SHORT, destination=3), 2),
        (SPEAK, speak([]), 4),
        (SPEAK, speak([5] * (rig.build.manifest.max_tokens + 1)), 4),
        (SPEAK, speak([1, 255, 5, 2]), 5),
        (SPEAK, speak(SHORT, speed=49), 6),
        (SPEAK, speak(SHORT, volume=401), 6),
    ]:
        assert host.ask(kind, body) == (STATUS, bytes([result]))
    results = [host.ask(SPEAK, speak(SHORT, destination=1))[1] for _ in range(9)]
    assert results == [b"\0"] * 8 + [b"\3"]
    assert_array_equal(host.finish()[0], rig.engine.speak(SHORT))


def test_no_damaged_request_is_carried_out(rig, host):
    host.ask(HELLO)
    request = frame(SPEAK, host.sequence + 1, speak(b"\n1 22 42 2\n"))
    for at in range(1, len(request) - 1):
        for noise in (b"\0", b"\n", b"\xff", b"I (31) boot: ok\r\n", b""):
            damaged = request[:at] + noise + request[at + 1 :]
            if request not in damaged + b"\0":
                host.port.write(damaged)
    assert host.ask(PAUSE, struct.pack("<BI", 0, 7)) == OK
    assert host.finish()[1][0] == 7
    assert not rig.played().any()


def test_every_byte_value_survives_both_ways(host):
    host.ask(HELLO)
    for value in range(256):  # the answer echoes the sequence number
        assert host.ask(STOP) == OK
        assert host.ask(PAUSE, struct.pack("<BI", 2, value)) == OK
        assert host.finish()[1][:2] == (value, zlib.crc32(bytes(2 * value)))


def test_audio_goes_on_when_the_host_stops_reading(rig, host):
    expected = sounding(rig.engine.speak(OTHER))
    host.port.write(b"?\n" * 200_000 + b"1 30 15 44 20 2\n")  # 14 MB of answers fill any socket
    deadline = time.monotonic() + 30
    while len(sounding(rig.played())) < len(expected) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert_array_equal(sounding(rig.played()), expected)


@pytest.mark.parametrize("line", [b"1 22 42 2\n", b"1,22, 42,\t002 \r\n", b"\r\n\0 1 22 42 2\r"])
def test_a_plain_line_speaks(rig, host, line):
    expected = rig.engine.speak(SHORT)
    assert host.line(line) == "# ok\r\n"
    done = f"# done: {len(expected)} samples, checksum {zlib.crc32(expected):08x}, 0 underruns\r\n"
    assert host.line() == done
    assert_array_equal(sounding(rig.played()), sounding(expected))


def test_lines_get_answers_that_a_person_can_read(rig):
    host = Host(rig.start(pace=1))
    assert rig.build.manifest.build_id in host.line(b"# an echo is ignored\nHello\n")
    assert "mcu-gen phonemize" in host.line(b"Good morning\n")
    assert "ids must be below" in host.line(b"1 4294967297 2\n")
    assert re.search(r"send \d+ to \d+ ids", host.line(b"1 " * 5000 + b"\n"))
    assert [host.line(b"tone\n") for _ in range(8)] == ["# ok\r\n"] * 8
    assert "queue is full" in host.line(b"tone\n")
    assert [host.line(b"stop\n"), host.line(b"tone\n")] == ["# ok\r\n"] * 2


def test_a_line_of_text_speaks(rig, host):
    assert host.line("Say  -4°C. Bye ☃☃\r\n".encode()) == "# ok\r\n"
    checksum = zlib.crc32(said(rig.build, "-4°C. Bye"))
    assert host.line().endswith(f"{checksum:08x}, 0 underruns, 2 characters skipped\r\n")
    assert "800 bytes of text" in host.line(b"say " + b"a" * 801 + b"\n")


def test_a_line_with_a_priority_interrupts(rig):
    host = Host(rig.start(pace=1))
    assert host.line(b"tone\n") == "# ok\r\n"
    while not rig.played().any():
        time.sleep(0.01)
    assert host.line(b"Priority 1 1 22 42 2\n") == "# ok\r\n"
    assert host.line().startswith("# dropped")
    assert f"{zlib.crc32(rig.engine.speak(SHORT)):08x}" in host.line()
    assert "0 to 255" in host.line(b"priority 256 chime\n")


def test_lines_work_after_a_session_and_after_half_a_frame(host):
    host.ask(HELLO)
    assert host.ask(BYE) == OK
    host.port.write(frame(HELLO, 5)[:6])
    time.sleep(1)
    assert host.line(b"1 22 42 2\n") == "# ok\r\n"


@given(st.binary(max_size=600), st.binary(max_size=50), st.integers(0, 700))
def test_the_host_finds_a_frame_after_any_noise_however_it_is_cut(body, noise, cut):
    sent = protocol.Frame(AUDIO, 7, body)
    assert sent.encode() == frame(AUDIO, 7, body)
    data, reader = noise + sent.encode(), protocol.FrameReader()
    assert reader.feed(data[:cut]) + reader.feed(data[cut:]) == [sent]


def test_another_protocol_version_is_refused():
    with pytest.raises(McuGenError, match="protocol 2"):
        protocol.parse_info(b"\2")


def test_a_voice_name_stays_text_in_c(starter_build):
    manifest = dataclasses.replace(starter_build("host").manifest, voice_name='tts"\\??/é\n1')
    header = app_files(manifest, "app")["app/app_config.h"].decode()
    assert r'VOICE_NAME "tts\042\134\077\077\057\303\2511"' in header

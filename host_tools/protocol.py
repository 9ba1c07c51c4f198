"""The frames of docs/protocol.md, and what they carry. The firmware's numbers come from here."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from numbers import Integral
from typing import Any

from cobs import cobs

from mcu_gen.errors import McuGenError
from mcu_gen.options import Options

VERSION = 1
TEXT_BYTES = 800  # the most in one job
HEADER = struct.Struct("<BI")  # kind, sequence number
SETTINGS = struct.Struct("<BHHI")  # destination, speed, volume, seed
TIMED = struct.Struct("<BI")  # destination, samples
REPORT = struct.Struct("<IIQI")  # samples, checksum, cycles, underruns
REPORT_TAIL = struct.Struct("<I?I")  # the job's sequence number, dropped, characters skipped

_INFO = struct.Struct("<BIIHHHHB")
_CRC_BYTES = 4
_LONGEST_FRAME = 1024
_LONGEST_BODY = 240  # one COBS block, so that framing adds a fixed number of bytes
_FRAMING_BYTES = HEADER.size + _CRC_BYTES + 3


class Kind(IntEnum):
    """The first byte of a frame."""

    HELLO = 0x81
    IDS = 0x82
    SPEAK = 0x83
    PAUSE = 0x84
    TONE = 0x85
    STOP = 0x86
    FETCH = 0x87
    BYE = 0x88
    PRIORITY = 0x89
    CHIME = 0x8A
    SAY = 0x8B
    READ = 0x8C
    STATUS = 0x91
    INFO = 0x92
    AUDIO = 0x93
    REPORT = 0x94
    READING = 0x95


class Result(IntEnum):
    """The body of a STATUS answer."""

    OK = 0
    NO_SESSION = 1
    MALFORMED = 2
    QUEUE_FULL = 3
    BAD_COUNT = 4
    BAD_ID = 5
    BAD_OPTION = 6
    NO_TEXT = 7


class Destination(IntEnum):
    """Where a job's audio goes. With NOWHERE, only its report comes back."""

    SPEAKER = 0
    HOST = 1
    NOWHERE = 2


@dataclass(frozen=True, kw_only=True)
class _Queued:
    """A higher priority interrupts. The job that it interrupts is dropped, unless it repeats."""

    priority: int = 0
    repeat: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.priority, Integral) or not 0 <= self.priority <= 255:
            raise McuGenError(f"priority is {self.priority}; give a whole number from 0 to 255.")


@dataclass(frozen=True)
class Speak(_Queued):
    """A job: say these phoneme ids."""

    ids: Sequence[int]
    options: Options = field(default_factory=Options)


@dataclass(frozen=True)
class Say(_Queued):
    """A job: say this text, as the board's own reader reads it."""

    text: str
    options: Options = field(default_factory=Options)


@dataclass(frozen=True)
class Pause(_Queued):
    """A job: exactly this many samples of silence."""

    samples: int


@dataclass(frozen=True)
class Tone(_Queued):
    """A job: this many samples of 440 Hz."""

    samples: int


@dataclass(frozen=True)
class Chime(_Queued):
    """A job: two falling notes, at the volume of `options`."""

    options: Options = field(default_factory=Options)


Job = Speak | Say | Pause | Tone | Chime


@dataclass(frozen=True)
class BoardInfo:
    """What a board says about itself."""

    sample_rate: int
    clock_hz: int  # 0 on an emulator, whose cycles are instructions
    min_tokens: int
    max_tokens: int
    vocabulary: int
    input_bytes: int  # the longest request, framing included
    queue_slots: int
    build_id: str
    target: str
    voice_name: str
    voice_digest: str
    kernels: str
    output: str  # empty if it has no audio output


@dataclass(frozen=True)
class Frame:
    """A request or an answer."""

    kind: int
    sequence: int
    body: bytes = b""

    def encode(self) -> bytes:
        """Return the bytes to send."""
        contents = HEADER.pack(self.kind, self.sequence) + self.body
        return b"\0%b\0" % cobs.encode(contents + _crc(contents))


class FrameReader:
    """Finds the sound frames in a stream of bytes."""

    def __init__(self) -> None:
        self._partial = b""

    def feed(self, data: bytes) -> list[Frame]:
        """Return the frames that `data` completes."""
        *pieces, partial = (self._partial + data).split(b"\0")
        self._partial = partial[-_LONGEST_FRAME:]
        frames = []
        for piece in filter(None, pieces):
            with suppress(cobs.DecodeError):
                decoded = cobs.decode(piece)
                contents, crc = decoded[:-_CRC_BYTES], decoded[-_CRC_BYTES:]
                if len(contents) >= HEADER.size and crc == _crc(contents):
                    kind, sequence = HEADER.unpack_from(contents)
                    frames.append(Frame(kind, sequence, contents[HEADER.size :]))
        return frames


def parse_info(body: bytes) -> BoardInfo:
    """Read the answer to HELLO."""
    if body[0] != VERSION:
        raise McuGenError(
            f"The board speaks protocol {body[0]} and this mcu-gen speaks {VERSION}. "
            "Run `mcu-gen build` and `mcu-gen flash` again."
        )
    names = body[_INFO.size :].decode(errors="replace").split("\0")
    fields: list[Any] = [*_INFO.unpack_from(body)[1:], *names[:6]]
    return BoardInfo(*fields)


def job_requests(
    job: Job, destination: Destination, info: BoardInfo
) -> Iterator[tuple[Kind, bytes]]:
    """Yield the kind and body of the requests that queue `job`, each within the board's buffer."""
    if job.priority or job.repeat:
        if destination == Destination.HOST:
            raise McuGenError("Audio that returns to the host comes in order. Give no priority.")
        yield Kind.PRIORITY, bytes([job.priority, bool(job.repeat)])
    if isinstance(job, Pause | Tone):
        if not 0 <= job.samples < 2**32:
            raise McuGenError(f"A pause or tone lasts 0 to {2**32 - 1} samples, not {job.samples}.")
        kind = Kind.TONE if isinstance(job, Tone) else Kind.PAUSE
        yield kind, TIMED.pack(destination, job.samples)
        return
    settings = SETTINGS.pack(destination, job.options.speed, job.options.volume, job.options.seed)
    if isinstance(job, Chime):
        yield Kind.CHIME, settings
    elif isinstance(job, Say):
        yield from in_pieces(Kind.SAY, settings, encode_text(job.text), info)
    else:
        yield from in_pieces(Kind.SPEAK, settings, _checked_ids(job.ids, info), info)


def in_pieces(
    kind: Kind, settings: bytes, data: bytes, info: BoardInfo
) -> Iterator[tuple[Kind, bytes]]:
    """Yield a request that ends in `data`, with what the board's buffer cannot hold sent ahead."""
    room = min(info.input_bytes - _FRAMING_BYTES, _LONGEST_BODY)
    while len(settings) + len(data) > room:
        yield Kind.IDS, data[:room]
        data = data[room:]
    yield kind, settings + data


def encode_text(text: str) -> bytes:
    """Return `text` as the board takes it. A zero byte would end it early."""
    data = text.replace("\0", " ").encode(errors="replace")
    if len(data) > TEXT_BYTES:
        raise McuGenError(
            f"A board takes {TEXT_BYTES} bytes of text at a time, not {len(data)}. "
            "Send it in parts, or use `mcu-gen say`, which sends any length."
        )
    return data


def _checked_ids(ids: Sequence[int], info: BoardInfo) -> bytes:
    if not info.min_tokens <= len(ids) <= info.max_tokens:
        raise McuGenError(
            f"An utterance has {info.min_tokens} to {info.max_tokens} ids, not {len(ids)}."
        )
    for value in ids:
        if not 0 <= value < info.vocabulary:
            raise McuGenError(f"The voice has ids 0 to {info.vocabulary - 1}, not {value}.")
    return bytes(list(ids))  # an array would give its raw memory


def _crc(contents: bytes) -> bytes:
    return zlib.crc32(contents).to_bytes(_CRC_BYTES, "little")

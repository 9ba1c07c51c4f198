"""Where audio goes on the computer: a WAV file, stdout or the speaker."""

import logging
import secrets
import shutil
import struct
import sys
import tempfile
import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from mcu_gen.errors import McuGenError
from mcu_gen.harness.engine import Samples
from mcu_gen.storage import claim_free_name, writing_to

MOST_WAV_SAMPLES = (2**32 - 64) // 2
_UNKNOWN_SIZE = b"\xff" * 4

log = logging.getLogger(__name__)


class WavFile:
    """A WAV file that takes the place of `path` only once it is whole.

    With no `path` it takes the first free name of speech.wav, speech-2.wav and so on. A
    recording that `is_live` cannot be made again, so it is kept even after a failure.
    """

    def __init__(self, path: Path | None, sample_rate: int, is_live: bool = False) -> None:
        self.path = path
        self._is_live = is_live
        self._sample_rate = sample_rate
        self._is_device = path is not None and (path.is_char_device() or path.is_fifo())
        if path and not self._is_device and (path.is_dir() or path.suffix.lower() != ".wav"):
            raise McuGenError(f"{path} is no name for a WAV file. Give one that ends in .wav.")
        if path and path.is_symlink() and not path.exists():
            raise McuGenError(f"{path} is a link that leads nowhere. Choose another --out.")
        folder = path.resolve().parent if path else Path.cwd()
        if self._is_device:
            folder = Path(tempfile.gettempdir())
        self._partial = folder / f".{secrets.token_hex(4)}.wav.part"

    def __enter__(self) -> Self:
        with writing_to(self._partial.parent):
            self._partial.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._partial.open("xb")
        self._wave = wave.Wave_write(self._file)
        self._wave.setparams((1, 2, self._sample_rate, 0, "NONE", ""))
        return self

    def write(self, samples: Samples) -> None:
        """Append mono samples."""
        if self._wave.tell() + len(samples) > MOST_WAV_SAMPLES:
            raise McuGenError("A WAV file holds at most 4 GiB. Split the text.")
        with writing_to(self._partial.parent):
            self._wave.writeframesraw(samples.tobytes())

    def __exit__(self, failure: object, *details: object) -> None:
        seconds = self._wave.tell() / self._sample_rate
        try:
            with writing_to(self._partial.parent), self._file:
                self._wave.close()
            if failure is None or (self._is_live and seconds):
                with writing_to(self.path or Path()):
                    self._publish()
                if failure:
                    log.info("Kept %.1f s of audio in %s", seconds, self.path)
        finally:
            self._partial.unlink(missing_ok=True)

    def _publish(self) -> None:
        self.path = self.path or claim_free_name(Path("speech.wav"))
        if self._is_device:
            with self._partial.open("rb") as source, self.path.open("wb") as device:
                shutil.copyfileobj(source, device)
        else:
            with suppress(FileNotFoundError):
                shutil.copymode(self.path, self._partial)
            self._partial.replace(self.path.resolve())


def wav_on_stdout(sample_rate: int) -> Callable[[Samples], object]:
    """Return a function that streams samples to stdout, as a WAV file of unknown length."""
    if sys.stdout is None or sys.stdout.isatty():
        raise McuGenError("Audio cannot go to a terminal. Pipe it to a player, or give --out WAV.")
    # PCM, mono, samples a second, bytes a second, bytes a sample, bits a sample.
    layout = struct.pack("<HHIIHH", 1, 1, sample_rate, 2 * sample_rate, 2, 16)
    header = b"RIFF" + _UNKNOWN_SIZE + b"WAVEfmt " + struct.pack("<I", len(layout)) + layout
    header += b"data" + _UNKNOWN_SIZE

    def write(samples: Samples) -> None:
        nonlocal header
        sys.stdout.buffer.write(header + samples.astype("<i2").tobytes())
        sys.stdout.buffer.flush()
        header = b""

    return write


@contextmanager
def speaker(sample_rate: int) -> Iterator[Callable[[Samples], object]]:
    """Give a function that plays samples on the computer. Leaving waits for the last of them."""
    try:
        import sounddevice
    except ImportError as error:
        raise McuGenError("--play needs sounddevice: `pip install sounddevice`.") from error
    except OSError as error:
        raise McuGenError("--play needs PortAudio: `apt install libportaudio2`.") from error
    try:
        with sounddevice.OutputStream(sample_rate, channels=1, dtype="int16") as stream:
            yield stream.write
    except sounddevice.PortAudioError as error:
        raise McuGenError(f"The speaker does not play ({error}). Use --out WAV.") from error

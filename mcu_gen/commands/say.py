"""`say`: speaks text or phoneme ids on the host, an emulator or a board."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mcu_gen.commands.live import LiveSpeech
from mcu_gen.commands.script import Passage, Script
from mcu_gen.devices.connect import connect, require_speech
from mcu_gen.devices.sources import BoardSource, HostSource, Sink, Source
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, has_builds, open_build
from mcu_gen.host_tools.board import Board
from mcu_gen.options import DEFAULT_GAP_MS, Options
from mcu_gen.outputs import WavFile, speaker, wav_on_stdout
from mcu_gen.progress import progress
from mcu_gen.signals import hang_up_deferred


@dataclass(frozen=True)
class Spoken:
    """What `say` did. `path` is the WAV file, if it wrote one."""

    samples: int
    sample_rate: int
    path: Path | None

    @property
    def seconds(self) -> float:
        """The length of the audio."""
        return self.samples / self.sample_rate


def say(
    speech: Passage | Iterable[Passage] | Iterator[Passage | None],
    build: Build | str | Path | None = None,
    *,
    out: str | Path | None = None,
    play: bool = False,
    port: str | None = None,
    emulate: bool = False,
    options: Options | None = None,
    g2p: str | None = None,
    pronunciations: Mapping[str, str] | str | Path | None = None,
    gap_ms: int = DEFAULT_GAP_MS,
) -> Spoken:
    """Speak text, ids, or several of either.

    `build` is by default the newest under `build/`; ids for a board need none. The audio is
    computed on the host, or by the firmware on `port` ("auto" finds it) or on an emulator. It goes
    to the WAV file `out` ("-" is stdout) and, with `play`, to the computer's speaker. With neither,
    a board plays it, and otherwise it goes to a new file, speech.wav if that name is free.
    `g2p`, `pronunciations` and `gap_ms` are as for `phonemize`.

    An iterator is spoken as it comes. Its pieces of text join up, so they may be cut anywhere.
    However it ends, the file keeps what was spoken.
    """
    if build is not None or not port or emulate or has_builds():
        build = open_build(build)
        require_speech(build)
    reading = {"g2p": g2p, "pronunciations": pronunciations, "gap_ms": gap_ms}
    script = Script(build, options or Options(), reading)
    to_stdout = str(out) == "-"
    to_file = not to_stdout and (out is not None or not (play or port))
    is_live = isinstance(speech, Iterator)
    # Reading ahead reports bad text before a port is opened.
    jobs = [] if isinstance(speech, Iterator) else script.whole(speech, must_fit_wav=to_file)

    with _Resources() as stack:
        source = _open_source(stack, build, port, emulate, is_live)
        rate = source.sample_rate
        sinks: list[Sink] = [stack.enter_context(speaker(rate))] if play else []
        if to_stdout:
            sinks.append(wav_on_stdout(rate))
        wav = WavFile(None if out is None else Path(out), rate, is_live) if to_file else None
        if wav:
            sinks.append(stack.enter_context(wav).write)
        if isinstance(speech, Iterator):
            LiveSpeech(script, source, sinks).speak(speech)
        else:
            source.perform(progress(jobs, "Speaking"), sinks)
        if not source.samples:
            raise McuGenError("There is nothing to say. Give some words.")
    return Spoken(source.samples, rate, wav.path if wav else None)


class _Resources(ExitStack):
    def __exit__(self, *failure: Any) -> bool | None:
        with hang_up_deferred():
            return super().__exit__(*failure)


def _open_source(
    stack: ExitStack, build: Build | None, port: str | None, emulate: bool, is_live: bool
) -> Source:
    if build and not (port or emulate):
        return HostSource(build)
    opener = partial(connect, build, port=port, emulate=emulate)
    board = BoardSource(
        opener if build else partial(Board.open, str(port)), is_live and not emulate
    )
    return stack.enter_context(closing(board))

"""`say`: speaks text or phoneme ids on the host, an emulator or a board."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcu_gen.devices.connect import connect, require_speech
from mcu_gen.devices.sources import BoardSource, HostSource, Sink
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, has_builds, open_build
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.protocol import Job, Pause, Speak
from mcu_gen.options import Options
from mcu_gen.outputs import MOST_WAV_SAMPLES, WavFile, speaker, wav_on_stdout
from mcu_gen.progress import progress
from mcu_gen.signals import hang_up_deferred

if TYPE_CHECKING:
    from mcu_gen.text import Frontend

Passage = str | Sequence[int]  # text, or the ids of one utterance
Source = HostSource | BoardSource

# No id lasts over 255 frames of 256 samples, which resampling can make six times as many.
_MOST_SAMPLES_AN_ID = 255 * 256 * 6

log = logging.getLogger(__name__)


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
    speech: Passage | Iterable[Passage],
    build: Build | str | Path | None = None,
    *,
    out: str | Path | None = None,
    play: bool = False,
    port: str | None = None,
    emulate: bool = False,
    options: Options | None = None,
    **reading: Any,
) -> Spoken:
    """Speak text, ids, or several of either. Those from an iterator are spoken as they come.

    `build` is by default the newest under `build/`; ids for a board need none. The audio is
    computed on the host, or by the firmware on `port` ("auto" finds it) or on an emulator. It goes
    to the WAV file `out` ("-" is stdout) and, with `play`, to the computer's speaker. With neither,
    a board plays it, and otherwise it goes to a new file, speech.wav if that name is free.
    `reading` takes the keyword arguments of `phonemize`: `g2p`, `pronunciations` and `gap_ms`.

    However an iterator's speech ends, the file keeps what was spoken.
    """
    if build is not None or not port or emulate or has_builds():
        build = open_build(build)
        require_speech(build)
    script = _Script(build, options or Options(), reading)
    to_stdout = str(out) == "-"
    to_file = not to_stdout and (out is not None or not (play or port))
    is_live = isinstance(speech, Iterator)
    # Reading ahead reports bad text before a port is opened.
    jobs = [] if is_live else script.whole(speech, must_fit_wav=to_file)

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
            for batch in script.live(speech, source):
                source.perform(batch, sinks)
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


@dataclass
class _Script:
    """Turns passages into jobs."""

    build: Build | None
    options: Options
    reading: dict[str, Any]

    def whole(self, speech: Passage | Iterable[Passage], must_fit_wav: bool) -> Iterable[Job]:
        """Return the jobs of speech that is all there. For a WAV file, it is all read first."""
        passages: list[Any] = [speech] if isinstance(speech, str) else list(speech)
        if passages and isinstance(passages[0], Integral):
            passages = [passages]
        jobs = chain.from_iterable(self._jobs(passage, i > 0) for i, passage in enumerate(passages))
        if must_fit_wav and self.build:
            return _fitting_wav(jobs, self.build)
        first = next(jobs, None)
        return chain([first] if first else [], jobs)

    def live(self, lines: Iterator[Passage], source: Source) -> Iterator[list[Job]]:
        """Yield the jobs of each line as it comes. A bad line is skipped, with a warning."""
        follows = False
        for number, line in enumerate(lines, 1):
            if isinstance(line, str):
                if not line.strip():
                    continue
                _ = self._frontend  # its errors concern every line
            try:
                jobs = list(self._jobs(line, follows))
                if not isinstance(line, str):
                    source.check(Speak(line, self.options))
            except McuGenError as error:
                log.warning("Skipped line %d, %.40r: %s", number, line, error)
            else:
                follows = True
                yield jobs

    def _jobs(self, passage: Passage, follows: bool) -> Iterator[Job]:
        if not isinstance(passage, str):
            yield Speak(passage, self.options)
            return
        if follows:
            yield from self._pause(self._frontend.gap_ms)
        for utterance in self._frontend.utterances(passage):
            if utterance.ids:
                yield Speak(utterance.ids, self.options)
            yield from self._pause(utterance.pause_ms)

    def _pause(self, milliseconds: int) -> Iterator[Job]:
        if milliseconds and self.build:
            yield Pause((milliseconds * self.build.manifest.sample_rate + 500) // 1000)

    @cached_property
    def _frontend(self) -> "Frontend":
        from mcu_gen.commands.phonemize import frontend_for  # ids need no lexicon

        if self.build is None:
            raise McuGenError("Text needs the build that is on the board. Give --build DIR.")
        return frontend_for(self.build, **self.reading)


def _fitting_wav(jobs: Iterable[Job], build: Build) -> list[Job]:
    """Return `jobs`, or refuse them as soon as they are known to overflow a WAV file."""
    taken: list[Job] = []
    untimed: list[Speak] = []
    samples = at_most = 0  # of what has been timed, and of the rest
    host: HostSource | None = None
    for job in jobs:
        taken.append(job)
        if isinstance(job, Speak):
            untimed.append(job)
            at_most += len(job.ids) * _MOST_SAMPLES_AN_ID
        elif isinstance(job, Pause):
            samples += job.samples
        if samples + at_most > MOST_WAV_SAMPLES:
            host = host or HostSource(build)
            samples += sum(map(host.length, untimed))
            untimed, at_most = [], 0
        if samples > MOST_WAV_SAMPLES:
            raise McuGenError(
                f"This is over {MOST_WAV_SAMPLES // build.manifest.sample_rate // 3600} hours of "
                "speech, and a WAV file holds at most 4 GiB. Split the text."
            )
    return taken

"""`say`: speaks text or phoneme ids on the host, an emulator or a board."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from mcu_gen.devices.connect import connect, require_speech
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, has_builds, open_build
from mcu_gen.harness.engine import Engine, Samples
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.protocol import Destination, Job, Pause, Speak
from mcu_gen.options import Options
from mcu_gen.outputs import WavFile, speaker
from mcu_gen.progress import progress

if TYPE_CHECKING:
    from mcu_gen.text import Frontend

Passage = str | Sequence[int]  # text, or the ids of one utterance
Sink = Callable[[Samples], object]

_BLOCK_SAMPLES = 4096  # short enough for Ctrl-C to stop the speaker at once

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
    to the WAV file `out` and, with `play`, to the computer's speaker. With neither, a board plays
    it, and otherwise it goes to a new file, speech.wav if that name is free.
    `reading` takes the keyword arguments of `Frontend`: `g2p`, `pronunciations` and `gap_ms`.
    """
    if build is not None or not port or emulate or has_builds():
        build = open_build(build)
        require_speech(build)
    script = _Script(build, options or Options(), reading)
    to_file = out is not None or not (play or port)
    batches = script.batches(speech, count_first=to_file and not play)

    with ExitStack() as stack:
        source: Board | Engine
        if build is None:
            source = stack.enter_context(Board.open(cast(str, port)))
        elif port or emulate:
            source = stack.enter_context(connect(build, port=port, emulate=emulate))
        else:
            source = Engine(build)
        rate = build.manifest.sample_rate if build else cast(Board, source).info.sample_rate
        sinks: list[Sink] = [stack.enter_context(speaker(rate))] if play else []
        wav = WavFile(None if out is None else Path(out), rate) if to_file else None
        if wav:
            sinks.append(stack.enter_context(wav).write)
        samples = sum(_perform(source, jobs, sinks) for jobs in batches)
        if not samples:
            raise McuGenError("There is nothing to say. Give some words.")
    return Spoken(samples, rate, wav.path if wav else None)


@dataclass
class _Script:
    """Turns passages into jobs."""

    build: Build | None
    options: Options
    reading: dict[str, Any]

    def batches(
        self, speech: Passage | Iterable[Passage], count_first: bool
    ) -> Iterable[Iterable[Job]]:
        """Return runs of jobs, none of which waits for input once it has started."""
        if isinstance(speech, Iterator):
            return self._as_they_come(speech)
        passages: list[Any] = [speech] if isinstance(speech, str) else list(speech)
        if passages and isinstance(passages[0], Integral):
            passages = [passages]
        jobs = chain.from_iterable(self._jobs(passage, i > 0) for i, passage in enumerate(passages))
        # Reading ahead reports bad text before a port is opened, and gives progress a total.
        first = [job] if (job := next(jobs, None)) else []
        return [progress([*first, *jobs] if count_first else chain(first, jobs), "Speaking")]

    def _as_they_come(self, passages: Iterator[Passage]) -> Iterator[list[Job]]:
        follows = False
        for passage in passages:
            if isinstance(passage, str):
                _ = self._frontend  # its errors concern every line
            try:
                jobs = list(self._jobs(passage, follows))
            except McuGenError as error:
                log.warning("Skipped %.40r: %s", passage, error)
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
            yield Pause(round(milliseconds * self.build.manifest.sample_rate / 1000))

    @cached_property
    def _frontend(self) -> "Frontend":
        from mcu_gen.text import Frontend  # ids need no lexicon

        if self.build is None:
            raise McuGenError("Text needs the build that is on the board. Give --build DIR.")
        return Frontend(self.build.manifest.voice_config, **self.reading)


def _perform(source: Board | Engine, jobs: Iterable[Job], sinks: Sequence[Sink]) -> int:
    """Return the number of samples. With no sinks, the board plays them."""
    if not isinstance(source, Board):
        return sum(_pour(block, sinks) for job in jobs for block in _compute(source, job))
    samples = 0
    with closing(source.run(jobs, Destination.HOST if sinks else Destination.SPEAKER)) as reports:
        for report in reports:
            _pour(report.audio, sinks)
            samples += report.samples
    return samples


def _compute(engine: Engine, job: Job) -> Iterator[Samples]:
    if isinstance(job, Speak):
        yield from engine.stream(job.ids, job.options)
    else:
        for start in range(0, job.samples, _BLOCK_SAMPLES):
            yield np.zeros(min(_BLOCK_SAMPLES, job.samples - start), np.int16)


def _pour(samples: Samples, sinks: Sequence[Sink]) -> int:
    for start in range(0, len(samples), _BLOCK_SAMPLES):
        for sink in sinks:
            sink(samples[start : start + _BLOCK_SAMPLES])
    return len(samples)

"""Turns what `say` is given into jobs."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any

from mcu_gen.devices.sources import HostSource
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.host_tools.protocol import Job, Pause, Speak
from mcu_gen.options import Options, pause_samples
from mcu_gen.outputs import MOST_WAV_SAMPLES

if TYPE_CHECKING:
    from mcu_gen.text import Frontend, Utterance

Passage = str | Sequence[int]  # text, or the ids of one utterance

# No id lasts over 255 frames of 256 samples, which resampling can make six times as many.
_MOST_SAMPLES_AN_ID = 255 * 256 * 6


@dataclass
class Script:
    """How to read and speak. Ids for a board need no build."""

    build: Build | None
    options: Options
    reading: dict[str, Any]

    def whole(self, speech: Passage | Iterable[Passage], must_fit_wav: bool) -> Iterable[Job]:
        """Return the jobs of speech that is all there. For a WAV file, it is all read first."""
        passages: list[Any] = [speech]
        if isinstance(speech, Iterable) and not isinstance(speech, str):
            passages = list(speech)
        if passages and isinstance(passages[0], Integral):
            passages = [passages]
        jobs = chain.from_iterable(self._jobs(passage, i > 0) for i, passage in enumerate(passages))
        if must_fit_wav and self.build:
            return _fitting_wav(jobs, self.build)
        first = next(jobs, None)
        return chain([first] if first else [], jobs)

    def utterance_jobs(self, utterances: Iterable["Utterance"]) -> Iterator[Job]:
        """Yield the speech and the pause of each."""
        for utterance in utterances:
            if utterance.ids:
                yield Speak(utterance.ids, self.options)
            yield from self._pause(utterance.pause_ms)

    def _jobs(self, passage: Passage, follows: bool) -> Iterator[Job]:
        if not isinstance(passage, str):
            yield Speak(checked_ids(passage), self.options)
            return
        if follows:
            yield from self._pause(self.frontend.gap_ms)
        yield from self.utterance_jobs(self.frontend.utterances(passage))

    def _pause(self, milliseconds: int) -> Iterator[Job]:
        if milliseconds and self.build:
            yield Pause(pause_samples(milliseconds, self.build.manifest.sample_rate))

    @cached_property
    def frontend(self) -> "Frontend":
        """What reads the text."""
        from mcu_gen.commands.phonemize import frontend_for  # ids need no lexicon

        if self.build is None:
            raise McuGenError("Text needs the build that is on the board. Give --build DIR.")
        return frontend_for(self.build, **self.reading)


def checked_ids(passage: Sequence[int]) -> Sequence[int]:
    """Return a passage that is not text, unless it cannot be ids either."""
    if not isinstance(passage, Sized):
        raise McuGenError(
            f"`say` takes text or lists of ids, not {type(passage).__name__}. Give a file's "
            "contents, or an utterance's `ids`."
        )
    return passage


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

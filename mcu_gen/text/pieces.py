"""Reads plain text a sentence or a breath at a time: all in C, or with the host's phonemizers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from mcu_gen.text.alphabet import Alphabet
from mcu_gen.text.fit import fit
from mcu_gen.text.native import Reader, Scanned
from mcu_gen.text.pronunciations import MASK
from mcu_gen.text.reading import Reading
from mcu_gen.text.routes import Route
from mcu_gen.text.spoken.tables import LANGUAGES, Flag, as_printed, word_list

Warn = Callable[[str], None]

NOTHING_TO_SAY = "There is nothing to say. Give some words in the voice's language."

_ENDS = int(Flag.SENTENCE | Flag.PAUSE)
_LONGEST_SENTENCE = 1500  # bytes that the host's phonemizers wait for
# eSpeak would take what stands in square brackets for phonemes, and it lacks these marks.
_FOR_ESPEAK = str.maketrans("[{]}‘’„«»–、。", '(())\'\'"""-,.')


@dataclass(frozen=True)
class Utterance:
    """Ids to speak, the words they say, and the silence that follows. A bare pause has no ids."""

    ids: tuple[int, ...]
    text: str
    pause_ms: int


@dataclass(frozen=True)
class Piece:
    """An utterance and the silence before it. One with no ids is the silence that ends a text."""

    ids: tuple[int, ...]
    words: str  # with masks
    pause_ms: int
    is_pause_asked: bool
    ends_sentence: bool = True


@dataclass(frozen=True)
class Stretch:
    """What comes next in a text, and where to go on from."""

    pieces: list[Piece]
    end: int
    next_gap_ms: int
    warnings: list[str]


# What is read where the text may go on, and more of it could change the reading.
NOT_YET = Stretch([], 0, 0, [])


class BoardPieces:
    """English, exactly as a board reads it."""

    def __init__(self, reading: Reading) -> None:
        self._reader, self._missing = Reader(reading), reading.missing_sounds

    def read(self, source: bytes, at: int, gap_ms: int, may_go_on: bool = False) -> Stretch:
        """Return the utterance at `at`, before which the usual silence is `gap_ms`."""
        read = self._reader.utterance(source, at, gap_ms)
        if may_go_on and read.flags & Flag.SAW_END:
            return NOT_YET
        warnings = []
        if read.skipped or read.flags & Flag.DOUBT:
            steps = takewhile(lambda step: step.start < read.end, self._reader.steps(source, at))
            warnings = _warnings(source, list(steps))
        if read.skipped and not warnings:
            warnings = [f"Skipped some of {read.words[:60]!r}, which is too long for this voice."]
        if self._missing:
            warnings.append(f"This voice lacks the sounds {self._missing!r}, so they are skipped.")
        words = as_printed(read.words)
        piece = Piece(
            tuple(read.ids), words, read.pause_ms, read.is_pause_asked, read.ends_sentence
        )
        return Stretch([piece], read.end, read.next_gap_ms, warnings)


class HostPieces:
    """Sentences from the C, and phonemes from a `route` that only the host has."""

    def __init__(
        self, reader: Reader, route: Route, language: str, alphabet: Alphabet, gap_ms: int
    ) -> None:
        self._reader, self._route, self._alphabet, self._gap_ms = reader, route, alphabet, gap_ms
        # Other languages borrow the English sentence rules, and leave their numbers to eSpeak.
        self._has_rules = language in LANGUAGES
        self._conjunctions = word_list(language if self._has_rules else "en", "conjunction")

    def read(self, source: bytes, at: int, gap_ms: int, may_go_on: bool = False) -> Stretch:
        """Return the pieces of the sentence at `at`, before which the usual silence is `gap_ms`."""
        asked: int | None = None
        warnings: list[str] = []
        while at < len(source):
            steps, sentence, at = self._next_sentence(source, at, warnings)
            if may_go_on and (at == len(source) or any(s.flags & Flag.SAW_END for s in steps)):
                return NOT_YET
            for step in steps if not sentence else ():
                if step.flags & Flag.PAUSE:
                    asked = (asked or 0) + step.pause_ms
                elif step.ends_paragraph and gap_ms:
                    gap_ms = 2 * self._gap_ms
            if pieces := self._pieces(
                sentence, gap_ms if asked is None else asked, asked, warnings
            ):
                is_whole = steps[-1].flags & _ENDS or at == len(source)
                gap_ms = self._gap_ms if is_whole else self._gap_ms * 2 // 5
                return Stretch(pieces, at, gap_ms, warnings)
        silence = Piece((), "", asked or 0, asked is not None)
        return NOT_YET if may_go_on else Stretch([silence], at, gap_ms, warnings)

    def encode(self, spoken: str, report: Warn) -> list[int]:
        """Return the unframed ids of spoken text."""
        if not re.search(rf"\w|{MASK}", spoken):
            return []
        phonemes = self._route(spoken)
        if missing := re.sub(r"[-'\"“”()—]", "", self._alphabet.missing(phonemes)):
            report(f"Skipped the sounds {missing!r}, which this voice lacks, in {spoken[:60]!r}.")
        return self._alphabet.encode(phonemes)

    def _next_sentence(
        self, source: bytes, at: int, warnings: list[str]
    ) -> tuple[list[Scanned], str, int]:
        """Return the steps up to the next sentence's end or pause, its spoken text and its end."""
        steps = []
        for step in self._reader.steps(source, at):
            steps.append(step)
            is_long = step.end - at > _LONGEST_SENTENCE and source[step.end : step.end + 1] == b" "
            if step.flags & _ENDS or is_long:
                break
        if not steps:  # only a bullet was left
            return [Scanned("", at, len(source), 0, 0, False, False)], "", len(source)
        last = steps[-1]
        # A pause or a line's end is left for the next sentence, whose silence it decides.
        is_between = last.flags & Flag.PAUSE or b"\n" in source[last.start : last.end]
        end = last.start if is_between and not last.text else last.end
        if self._has_rules:
            warnings += _warnings(source, steps)
            spoken = "".join(step.text for step in steps) if last.has_word else ""
            sentence = as_printed(spoken.replace("@", "Ａ"))
        else:
            written = self._reader.with_pronunciations(source[steps[0].start : end])
            sentence = " ".join(written.translate(_FOR_ESPEAK).split())
            sentence = sentence if re.search(rf"\w|{MASK}", sentence) else ""
        return steps, sentence, end if sentence else last.end

    def _pieces(
        self, sentence: str, pause_ms: int, asked: int | None, warnings: list[str]
    ) -> list[Piece]:
        alphabet, pieces = self._alphabet, []
        for words, ids, is_last in fit(
            sentence,
            lambda words: self.encode(words, warnings.append),
            alphabet.max_symbols,
            self._conjunctions,
        ):
            words = words.replace("Ａ", "A")
            pieces.append(Piece(alphabet.frame(ids), words, pause_ms, asked is not None, is_last))
            pause_ms, asked = self._gap_ms * 2 // 5, None
        return pieces


def _warnings(source: bytes, steps: list[Scanned]) -> list[str]:
    spans: list[list[int]] = []  # neighbouring steps of skipped characters make one warning
    warnings = []
    for step in steps:
        if step.flags & Flag.SKIPPED:
            if (
                spans
                and spans[-1][1] == step.start
                and not source[step.start : step.start + 1].isspace()
            ):
                spans[-1][1] = step.end
            else:
                spans.append([step.start, step.end])
        elif step.flags & Flag.DOUBT:
            date = source[step.start : step.end].decode(errors="replace").strip()
            warnings.append(f"Read {date} with the month first. Write YYYY-MM-DD to be sure.")
    for start, end in spans:
        skipped = source[start:end].decode(errors="replace").strip()
        warnings.append(f"Skipped {skipped[:60]!r}, which this voice cannot say.")
    return warnings

"""Turns a phrase with slots into steps that give the ids of the written-out sentence.

The steps are found by phonemizing the sentence with sample values, and then held against values
on both sides of every rule that reads numbers. A phrase that differs on any of them is refused.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import takewhile

from mcu_gen.errors import McuGenError
from mcu_gen.text import layout
from mcu_gen.text.frontend import NOTHING_TO_SAY, Frontend
from mcu_gen.text.slots import MAX_DIGITS, Number, SlotWords, Style, Time, Value, written
from mcu_gen.text.spoken import Warn
from mcu_gen.text.spoken.language import LANGUAGES

MAX_SLOTS = 8
DEFAULT_DIGITS = 4  # that a plain {number} must have room for

_SLOT = re.compile(r"\{ *(?:(time|time12)|number(?::(10|[1-9]))?) *\}", re.IGNORECASE)
_STYLES = {
    None: (Style.AMOUNT, Style.RECENT_YEAR, Style.YEAR, Style.CODE),
    "time": (Style.TIME, Style.BARE_TIME),
    "time12": (Style.TIME_12,),
}
# The usual value, one with another first sound, one that starts with a vowel, and then the checks.
_NUMBERS = (
    *map(Number, (73, 25, 83, 1, 0, 2, 11, -1, -800, 100, 361, 1099, 1100, 1850, 1990, 2005, 2100)),
    *(Number(18_000), Number(1_234_567), Number(2**31 - 1)),
    *(Number(10, 1), Number(-5, 1), Number(450, 2), Number(812_345, 3)),
)
_TIMES = tuple(
    Time(*each) for each in ((7, 23), (2, 23), (8, 23), (0, 0), (1, 0), (11, 1), (18, 0))
)


class PhraseStep(IntEnum):
    """The conditions are about the value that was taken last."""

    END = 0
    TEXT = 1
    IF_VOWEL = 2
    IF_CONSONANT = 3
    IF_ONE = 4
    IF_MANY = 5
    TAKE = 6  # the next value, in a Style
    SAY = 7


Steps = list[tuple[PhraseStep, Sequence[int]]]


@dataclass(frozen=True)
class PhrasePlan:
    """The steps of a phrase, and how many digits each of its numbers surely has room for."""

    steps: Steps
    slots: list[str]  # the kind of each: "number" or "time"
    digits: int
    sample: list[Value]  # one for each slot, and what the host makes of the phrase with them
    words: str
    ids: tuple[int, ...]


@dataclass(frozen=True)
class _Edit:
    """Under the condition `when`, `ids` take the place of the usual ones from `start` to `end`."""

    when: PhraseStep
    start: int
    end: int
    ids: list[int]


@dataclass(frozen=True)
class _Slot:
    style: Style
    start: int
    end: int
    before: _Edit
    after: _Edit


class Planner:
    """Plans phrases for one voice."""

    def __init__(self, frontend: Frontend) -> None:
        self.frontend = frontend
        # The user's pronunciations can single out any value.
        own = " ".join(frontend.pronunciations.words.values())
        numbers = sorted(set(re.findall(r"\b(\d{1,9})(?:[.,](\d{1,9}))?", own)))
        times = sorted(set(re.findall(r"\b(2[0-3]|1?\d):([0-5]\d)", own)))
        self.numbers = (*_NUMBERS, *(Number(int(a + b), len(b)) for a, b in numbers))
        self.times = (*_TIMES, *(Time(int(hour), int(minute)) for hour, minute in times))
        self._longest = cache(lambda style, digits: self.words.longest(style, digits))

    @cached_property
    def words(self) -> SlotWords:
        """The words of the slots."""
        if self.frontend.language not in LANGUAGES:
            raise McuGenError("Slots need an English, Indonesian or Vietnamese voice.")
        if self.frontend.g2p == "espeak":
            raise McuGenError("eSpeak changes numbers by context. For slots, leave out --g2p.")
        return SlotWords(self.frontend)

    def plan(self, text: str, report: Warn) -> PhrasePlan:
        """Return the plan for `text`, or raise with the reason why it has none."""
        _check_syntax(text)
        phrase = _Phrase(self, text, report)
        if not phrase.usual:
            raise McuGenError(NOTHING_TO_SAY)
        self._check_length(len(phrase.usual), "")
        slots = [phrase.slot(index) for index in range(len(phrase.marks))]
        declared = [int(mark[2] or 0) for mark in phrase.marks]

        def longest(digits: int) -> int:
            return len(phrase.usual) + sum(
                self._longest(slot.style, own or digits)
                - (slot.end - slot.start)
                + sum(max(0, len(e.ids) - (e.end - e.start)) for e in (slot.before, slot.after))
                for slot, own in zip(slots, declared, strict=True)
            )

        self._check_length(longest(DEFAULT_DIGITS), ", or give a number fewer digits: {number:2}")
        room = self.frontend.alphabet.max_symbols
        digits = max(n for n in range(DEFAULT_DIGITS, MAX_DIGITS + 1) if longest(n) <= room)
        kinds = ["time" if slot.style >= Style.TIME else "number" for slot in slots]
        sample = [_TIMES[0] if kind == "time" else _NUMBERS[0] for kind in kinds]
        words = self.frontend.words(phrase.sentence(-1, None))
        ids = self.frontend.alphabet.frame(phrase.usual)
        return PhrasePlan(_steps(phrase.usual, slots), kinds, digits, sample, words, ids)

    def _check_length(self, length: int, advice: str) -> None:
        if length > (room := self.frontend.alphabet.max_symbols):
            raise McuGenError(
                f"It can take {length} phonemes, and this voice says at most {room} at once. "
                f"Split it into two phrases{advice}."
            )


class _Phrase:
    def __init__(self, planner: Planner, text: str, report: Warn) -> None:
        self._planner = planner
        self._report = report
        self._text = text
        self.marks = list(_SLOT.finditer(text))
        self._filled = cache(self._fill)
        self.usual = self._filled(-1, None)

    def _kind(self, index: int) -> tuple[Sequence[Style], Sequence[Value]]:
        time = self.marks[index][1]
        values = self._planner.times if time else self._planner.numbers
        return _STYLES[time and time.lower()], values

    def sentence(self, index: int, value: Value | None) -> str:
        """Write `value` in one slot and the usual values in the others."""

        def fill(mark: re.Match[str]) -> str:
            at = [each.start() for each in self.marks].index(mark.start())
            styles, values = self._kind(at)
            chosen = value if value and at == index else values[0]
            return written(chosen, styles[0], self._planner.words.language)

        return _SLOT.sub(fill, self._text)

    def _fill(self, index: int, value: Value | None) -> list[int]:
        return self._planner.frontend.symbols(self.sentence(index, value), self._report)

    def slot(self, index: int) -> _Slot:
        """Return the slot in the first style that reads every sample value rightly."""
        styles, values = self._kind(index)
        failures = []
        for style in styles:
            slot = self._measure(index, style)
            wrong = next((v for v in values if self._say(slot, v) != self._filled(index, v)), None)
            if wrong is None:
                return slot
            failures.append(wrong)
        raise McuGenError(
            f"The board cannot fill {self.marks[index][0]} here, as its value changes how the "
            f"words are read: {self.sentence(index, max(failures, key=values.index))!r}. "
            'Set it apart with spaces and write its unit after it, as in "{number} dollars", '
            "or use {time} or {time12}."
        )

    def _value_ids(self, value: Value, style: Style) -> list[int]:
        return self._planner.words.ids(self._planner.words.say(value, style))

    def _measure(self, index: int, style: Style) -> _Slot:
        usual, other, vowel, *_ = self._kind(index)[1]
        start = _common(self.usual, self._filled(index, other))
        end = start + len(self._value_ids(usual, style))
        tail = len(self._value_ids(vowel, style)) + len(self.usual) - end
        before = _edit(
            PhraseStep.IF_VOWEL, 0, self.usual[:start], self._filled(index, vowel)[:-tail]
        )
        after = self.usual[end:]
        if style < Style.TIME:
            after = self._filled(index, Number(1))[start + len(self._value_ids(Number(1), style)) :]
        return _Slot(
            style, start, end, before, _edit(PhraseStep.IF_ONE, end, self.usual[end:], after)
        )

    def _say(self, slot: _Slot, value: Value) -> list[int]:
        """Return what the board gives for `value` in this slot, if the others are as usual."""
        words = self._planner.words
        ids = list(self.usual)
        if value in (Number(1), Number(-1)):
            ids[slot.after.start : slot.after.end] = slot.after.ids
        ids[slot.start : slot.end] = self._value_ids(value, slot.style)
        if words.starts_with_vowel(words.say(value, slot.style)):
            ids[slot.before.start : slot.before.end] = slot.before.ids
        return ids


def _check_syntax(text: str) -> None:
    rest, slots = _SLOT.subn("\0", text)
    if stray := re.search(r"\{[^{}]{0,20}\}?|\}", rest):
        raise McuGenError(
            f"{stray[0]!r} is not a slot. Write {{number}}, {{number:3}}, {{time}} or {{time12}}."
        )
    if slots > MAX_SLOTS:
        raise McuGenError(f"It has {slots} slots, and the limit is {MAX_SLOTS}. Split it.")
    if re.search(r"\0(?:(?![,;:.!?] )\W)*\0", rest):
        raise McuGenError(
            "Two slots touch, so they would read as a range, a time or one number. "
            'Put a word between them, as in "{number} to {number}".'
        )
    if layout.PAUSE.search(text):
        raise McuGenError("A phrase is one utterance and cannot pause. Split it at the pause.")


def _common(first: Sequence[int], second: Sequence[int]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))


def _edit(when: PhraseStep, offset: int, usual: list[int], changed: list[int]) -> _Edit:
    if usual == changed:  # an empty edit, next to the slot
        at = offset + (len(usual) if when == PhraseStep.IF_VOWEL else 0)
        return _Edit(when, at, at, [])
    head = _common(usual, changed)
    tail = _common(usual[head:][::-1], changed[head:][::-1])
    return _Edit(
        when, offset + head, offset + len(usual) - tail, changed[head : len(changed) - tail]
    )


def _steps(usual: list[int], slots: list[_Slot]) -> Steps:
    steps: Steps = []
    done = 0
    for slot in slots:
        before, after = slot.before, slot.after
        if before.start < done:
            raise McuGenError("Two slots change the same word. Put more words between them.")
        steps += [
            (PhraseStep.TAKE, [slot.style]),
            (PhraseStep.TEXT, usual[done : before.start]),
            (PhraseStep.IF_VOWEL, before.ids),
            (PhraseStep.IF_CONSONANT, usual[before.start : before.end]),
            (PhraseStep.TEXT, usual[before.end : slot.start]),
            (PhraseStep.SAY, []),
            (PhraseStep.TEXT, usual[slot.end : after.start]),
            (PhraseStep.IF_ONE, after.ids),
            (PhraseStep.IF_MANY, usual[after.start : after.end]),
        ]
        done = after.end
    return [*steps, (PhraseStep.TEXT, usual[done:]), (PhraseStep.END, [])]

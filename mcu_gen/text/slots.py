"""A phrase's slots, and their values as text: the Python side of firmware/phrases."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from mcu_gen.errors import McuGenError
from mcu_gen.text.spoken.tables import word_list

MAX_SLOTS = 8
MAX_DIGITS = 20
MAX_CHOICES = 255
MAX_TEXT_BYTES = 255
DEFAULT_TEXT_BYTES = 100

# The name of a value's constructor in C, and then its arguments.
Value = tuple[str, int, int] | tuple[str, int, int, int] | tuple[str, str]

_BRACES = re.compile(r"\{([^{}]*)\}")
_NAMED = re.compile(r" *([a-z]+(?:12)?) *(?:: *(\d{1,4}) *)?", re.IGNORECASE | re.ASCII)
_NUMBER_WITH_ENDING = re.compile(r"\{ *number(?::\d+)? *\}(?:st|nd|rd|th)\b", re.IGNORECASE)


class Kind(IntEnum):
    """What a slot takes."""

    NUMBER = 0
    TIME = 1
    TIME12 = 2
    ORDINAL = 3
    DATE = 4
    WEEKDAY = 5
    DIGITS = 6
    TEXT = 7
    CHOICE = 8


# The size of a slot that gives none, and the most that it may give. That of a number has no effect.
_SIZES = {
    Kind.NUMBER: (1, 10),
    Kind.DIGITS: (1, MAX_DIGITS),
    Kind.TEXT: (DEFAULT_TEXT_BYTES, MAX_TEXT_BYTES),
}


@dataclass(frozen=True)
class Writing:
    """How a language writes values, in forms that its rules read."""

    decimal_mark: str
    ordinal_prefix: str
    ordinal_endings: tuple[str, ...]  # the usual one, then those after 1, 2 and 3
    date: str  # with M, D and Y in place of the month's name, the day and the year
    date_with_year: str
    months: tuple[str, ...]
    weekdays: tuple[str, ...]


_FORMS = {
    "en": (".", "", ("th", "st", "nd", "rd"), "M D", "M D, Y"),
    "id": (",", "ke-", ("",) * 4, "D M", "D M Y"),
    "vi": (",", "thứ ", ("",) * 4, "D M", "D M năm Y"),
}


@cache
def writing(language: str) -> Writing:
    """Return how one of the languages that have rules writes values."""
    return Writing(
        *_FORMS[language], word_list(language, "months"), word_list(language, "weekdays")
    )


@dataclass(frozen=True)
class Slot:
    """A hole in a phrase. `size` is the least digits, the most bytes, or the count of choices."""

    kind: Kind
    size: int = 0
    choices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """What kind of value it takes, or its choices with | between them."""
        return "|".join(self.choices) or self.kind.name.lower().removesuffix("12")

    @property
    def samples(self) -> list[Value]:
        """A usual value, and then values of every shape that it can be written in."""
        counted = {
            Kind.ORDINAL: [3, 1, 2, 8, 11, 20, 1004],
            Kind.WEEKDAY: [*range(1, 8)],
            Kind.CHOICE: [*range(self.size)],
            Kind.DIGITS: [42, 8],
        }
        others: dict[Kind, list[Value]] = {
            Kind.NUMBER: [("decimal", *each) for each in _NUMBERS],
            Kind.TIME: [("time", *each) for each in _TIMES],
            Kind.TIME12: [("time", *each) for each in _TIMES],
            Kind.DATE: [
                ("date", year, month, 2 * month) for month in range(1, 13) for year in (0, 2027)
            ],
            Kind.DIGITS: [("string", each) for each in _CODES],
            Kind.TEXT: [("string", "Anna"[: self.size])],
        }
        numbers: list[Value] = [("decimal", each, 0) for each in counted.get(self.kind, [])]
        return numbers + others.get(self.kind, [])

    def most_bytes(self, language: str) -> int:
        """Return the length of its longest value, written out."""
        if self.kind is Kind.TEXT:
            return self.size
        longest: dict[Kind, list[Value]] = {
            Kind.NUMBER: [("decimal", -(2**31), 1)],
            Kind.TIME: [("time", 23, 0)],
            Kind.TIME12: [("time", 23, 0)],
            Kind.ORDINAL: [("decimal", 2**31 - 1, 0)],
            Kind.DATE: [("date", 9999, month, 31) for month in range(1, 13)],
            Kind.DIGITS: [("string", "+" + "0-" * MAX_DIGITS)],
        }
        values = longest.get(self.kind) or self.samples
        return max(len(self.written(value, language).encode()) for value in values)

    def written(self, value: Value, language: str) -> str:
        """Return `value` as a board writes it into the phrase."""
        forms = writing(language)
        if len(value) == 2:
            return value[1] if self.kind is Kind.TEXT else _spaced(value[1])
        if len(value) == 4:
            _, year, month, day = value
            parts = {"Y": str(year), "M": forms.months[month - 1], "D": str(day)}
            form = forms.date_with_year if year else forms.date
            return "".join(parts.get(each, each) for each in form)
        _, first, second = value
        match self.kind:
            case Kind.NUMBER:
                whole, fraction = divmod(abs(first), 10**second)
                decimals = f"{forms.decimal_mark}{fraction:0{second}}" if second else ""
                return "-" * (first < 0) + str(whole) + decimals
            case Kind.TIME:
                return f"{first}:{second:02}"
            case Kind.TIME12:
                return f"{(first + 11) % 12 + 1}:{second:02} {'ap'[first // 12]}m"
            case Kind.ORDINAL:
                last = 0 if first // 10 % 10 == 1 or first % 10 > 3 else first % 10
                return f"{forms.ordinal_prefix}{first}{forms.ordinal_endings[last]}"
            case Kind.WEEKDAY:
                return forms.weekdays[(first + 6) % 7]
            case Kind.DIGITS:
                return _spaced(f"{first:0{self.size}}")
        return self.choices[first]


_NUMBERS = ((21, 0), (73, 0), (1, 0), (8, 0), (0, 0), (1850, 0), (-2, 0), (215, 1), (-1250, 2))
_TIMES = ((7, 23), (1, 1), (8, 0), (18, 5), (0, 0))
_CODES = ("8", "0123456789" * 2, "+1 555-0147", "+44", "1-2-3")


def _spaced(code: str) -> str:
    groups = ", ".join(" ".join(group) for group in re.findall(r"\d+", code))
    return "+ " * code.startswith("+") + groups


@dataclass(frozen=True)
class Template:
    """Text with holes: one more of `parts` than of `slots`, which stand between them."""

    parts: tuple[str, ...]
    slots: tuple[Slot, ...]

    def filled(self, values: list[Value], language: str) -> str:
        """Return the phrase written out."""
        written = [slot.written(v, language) for slot, v in zip(self.slots, values, strict=True)]
        return "".join(part + more for part, more in zip(self.parts, [*written, ""], strict=True))

    def samples(self) -> list[list[Value]]:
        """Return the usual values, and then those with each other sample in one slot."""
        usual = [slot.samples[0] for slot in self.slots]
        return [usual] + [
            [*usual[:index], value, *usual[index + 1 :]]
            for index, slot in enumerate(self.slots)
            for value in slot.samples[1:]
        ]

    def most_bytes(self, language: str) -> int:
        """Return the length of the longest text that it can give."""
        slots = sum(slot.most_bytes(language) for slot in self.slots)
        return len("".join(self.parts).encode()) + slots


def parse_template(text: str) -> Template:
    """Return the slots of a phrase's text, and what stands around them."""
    pieces = _BRACES.split(_NUMBER_WITH_ENDING.sub("{ordinal}", text))
    parts, slots = pieces[::2], [_parse_slot(inside) for inside in pieces[1::2]]
    for part in parts:
        if stray := re.search(r"[{}].{0,20}", part):
            raise _not_a_slot(stray[0])
    if len(slots) > MAX_SLOTS:
        raise McuGenError(f"It has {len(slots)} slots, and the limit is {MAX_SLOTS}. Split it.")
    for first, between, second in zip(slots, parts[1:], slots[1:], strict=False):
        if not between and {first.kind, second.kind} <= set(Kind) - {Kind.CHOICE, Kind.TEXT}:
            raise McuGenError("Two slots touch, so they would read as one. Put something between.")
    return Template(tuple(parts), tuple(slots))


def _parse_slot(inside: str) -> Slot:
    if "|" in inside:
        choices = tuple(choice.strip() for choice in inside.split("|"))
        if len(choices) > MAX_CHOICES:
            raise McuGenError(f"A slot has over {MAX_CHOICES} choices. Give fewer.")
        return Slot(Kind.CHOICE, len(choices), choices)
    named = _NAMED.fullmatch(inside)
    kind = Kind.__members__.get(named[1].upper()) if named else None
    if not named or kind is None or kind is Kind.CHOICE or (named[2] and kind not in _SIZES):
        raise _not_a_slot(f"{{{inside[:20]}}}")
    usual, most = _SIZES.get(kind, (0, 0))
    if named[2] and not 1 <= int(named[2]) <= most:
        raise McuGenError(f"The size in {{{inside}}} must be from 1 to {most}.")
    return Slot(kind, int(named[2] or usual))


def _not_a_slot(written: str) -> McuGenError:
    names = ", ".join(f"{{{kind.name.lower()}}}" for kind in Kind if kind is not Kind.CHOICE)
    return McuGenError(f"{written!r} is not a slot. Write {names}, or a choice such as {{on|off}}.")

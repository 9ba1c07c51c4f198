"""Parsing expressions that also write: what rules are made of.

Equal expressions are one object, so that what is used twice is easy to find and to store once.
The functions that make them simplify as they go, which drops whatever can never match.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any

UNBOUNDED = 255  # repeats; no step sees further
_REPEATS = "repeats"  # the value of a sequence that has the same order when it is read backward

# The symbols that stand for no character, as in tts_spoken.c.
END, HIDDEN, UNKNOWN, IGNORED, FIXED_SPACE = "\0\1\2\3\4"


class Form(Enum):
    """What an expression does, and what its `value` holds."""

    SEQUENCE = auto()
    CHOICE = auto()
    LOOP = auto()  # any number of times
    RUN = auto()  # (Characters, least, most)
    NEXT = auto()  # Characters
    LIST = auto()  # WordList
    SAY = auto()  # str
    APPEND = auto()  # str
    AHEAD = auto()
    BEHIND = auto()  # its part is reversed
    NOT = auto()
    PEEK = auto()
    MUTE = auto()
    COPY = auto()
    SWAP = auto()
    SET = auto()  # a flag's name
    CLEAR = auto()
    IF = auto()
    COMPARE = auto()


@dataclass(frozen=True)
class Characters:
    """The characters that are `listed`, or all others."""

    listed: frozenset[str]
    is_inverted: bool = False

    def __contains__(self, character: str) -> bool:
        return (character in self.listed) != self.is_inverted


@dataclass(frozen=True)
class WordList:
    """Keys, and what to say for each. A key matches whole words unless the list is partial."""

    entries: tuple[tuple[str, str], ...]
    is_any_case: bool = False
    is_partial: bool = False


@dataclass(frozen=True, eq=False)
class Expression:
    """Made only by `make`."""

    kind: Form
    parts: tuple["Expression", ...]
    value: Any


@cache
def _intern(kind: Form, parts: tuple[Expression, ...], value: Any) -> Expression:
    return Expression(kind, parts, value)


ALWAYS = _intern(Form.SEQUENCE, (), None)
NEVER = _intern(Form.CHOICE, (), None)


def make(kind: Form, *parts: Expression, value: Any = None) -> Expression:
    """Return the simplest expression that does the same."""
    if kind is Form.CHOICE:
        return _choice(parts)
    if NEVER in parts:
        return ALWAYS if kind in (Form.NOT, Form.LOOP) else NEVER
    if kind is Form.SEQUENCE:
        parts = tuple(part for part in parts if part is not ALWAYS)
        if len(parts) <= 1:
            return parts[0] if parts else ALWAYS
    elif kind is Form.LIST and not value.entries:
        return NEVER
    elif parts == (ALWAYS,):
        return NEVER if kind is Form.NOT else ALWAYS
    elif kind in (Form.AHEAD, Form.NOT) and (one := _one_character(parts[0])):
        is_inverted = one.is_inverted != (kind is Form.NOT)
        return make(Form.NEXT, value=Characters(one.listed, is_inverted))
    return _intern(kind, parts, value)


def _one_character(expression: Expression) -> Characters | None:
    is_one = expression.kind is Form.RUN and expression.value[1:] == (1, 1)
    return expression.value[0] if is_one else None


def _choice(alternatives: Iterable[Expression]) -> Expression:
    kept: list[Expression] = []
    for each in alternatives:
        one, last = _one_character(each), _one_character(kept[-1]) if kept else None
        if one and last and not one.is_inverted and not last.is_inverted:
            kept[-1] = character(one.listed | last.listed)
        elif each is not NEVER:
            kept.append(each)
        if each is ALWAYS:
            break
    return kept[0] if len(kept) == 1 else _intern(Form.CHOICE, tuple(kept), None)


def character(listed: Iterable[str], is_inverted: bool = False) -> Expression:
    """Match one of some characters, or of all others."""
    members = frozenset(listed) | ({END, HIDDEN} if is_inverted else set())
    return make(Form.RUN, value=(Characters(members, is_inverted), 1, 1)) if members else NEVER


def said(text: str, is_joined: bool = False) -> Expression:
    """Say `text`, after a space unless it is joined or starts with a closing mark."""
    is_joined = is_joined or text.startswith(tuple(".,;:!?)>"))
    return make(Form.APPEND if is_joined else Form.SAY, value=text) if text else ALWAYS


def repeat(part: Expression, least: int, most: int) -> Expression:
    """Match `part` as often as it can, within bounds."""
    if one := _one_character(part):
        return make(Form.RUN, value=(one, least, most))
    rest = make(Form.LOOP, part) if most == UNBOUNDED else ALWAYS
    for _ in range(0 if most == UNBOUNDED else most - least):
        rest = make(Form.CHOICE, make(Form.SEQUENCE, part, rest, value=_REPEATS), ALWAYS)
    return make(Form.SEQUENCE, *[part] * least, rest, value=_REPEATS)


def rewritten(root: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Return `root` with `change` made to each expression, from the outside in."""

    @cache
    def visit(expression: Expression) -> Expression:
        new = change(expression)
        return make(new.kind, *map(visit, new.parts), value=new.value)

    return visit(root)


def behind(part: Expression) -> Expression:
    """Test that `part` ends here, by matching it from right to left."""

    def reverse(expression: Expression) -> Expression:
        if expression.kind is Form.LIST:
            words = expression.value
            entries = tuple((key[::-1], "") for key, _ in words.entries)
            return make(Form.LIST, value=WordList(entries, words.is_any_case, words.is_partial))
        if expression.kind is Form.SEQUENCE and expression.value != _REPEATS:
            return make(Form.SEQUENCE, *reversed(expression.parts))
        return expression

    return make(Form.BEHIND, rewritten(part, reverse))


def walk(*roots: Expression) -> list[Expression]:
    """Return each expression under `roots` once, after its parts."""
    found: dict[Expression, None] = {}

    def visit(expression: Expression) -> None:
        if expression not in found:
            for part in expression.parts:
                visit(part)
            found[expression] = None

    for root in roots:
        visit(root)
    return list(found)


def character_sets(expressions: Iterable[Expression]) -> list[frozenset[str]]:
    """Return the characters that each of some expressions lists."""
    return list(
        dict.fromkeys(
            (each.value if each.kind is Form.NEXT else each.value[0]).listed
            for each in expressions
            if each.kind in (Form.NEXT, Form.RUN)
        )
    )


def key_characters(expressions: Iterable[Expression]) -> frozenset[str]:
    """Return the characters in the keys of some expressions."""
    lists = [each.value for each in expressions if each.kind is Form.LIST]
    return frozenset("".join(key for words in lists for key, _ in words.entries))


def named_characters(expressions: list[Expression]) -> frozenset[str]:
    """Return every character that some expressions name."""
    return key_characters(expressions).union(*character_sets(expressions))

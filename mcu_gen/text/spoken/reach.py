"""Leaves out the rules and words that some texts cannot reach, whatever their digits are.

The rules are run on every place in the texts at once, with a set of places as the bits of an
integer. Every alternative is tried and every negation holds, so nothing that could match is missed.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from string import ascii_letters

from mcu_gen.text.spoken.expressions import (
    ALWAYS,
    END,
    FIXED_SPACE,
    HIDDEN,
    IGNORED,
    NEVER,
    UNKNOWN,
    Characters,
    Expression,
    Form,
    WordList,
    make,
    rewritten,
)

_DIGITS = frozenset("0123456789")
_TESTS = (Form.AHEAD, Form.BEHIND, Form.PEEK)


class _Reach:
    """Place n lies before cell n. A run of digits is two cells, so that it has a place inside."""

    def __init__(self, text: str, letters: frozenset[str]) -> None:
        cells = re.sub("[0-9]+", "01", text)
        self.everywhere = (2 << len(cells)) - 1
        self._cells = {
            each: int("".join("01"[cell == each] for cell in reversed(cells)), 2)
            for each in set(cells)
        }
        self._runs = self._cells.pop("0", 0)
        self._cells.pop("1", None)
        self._letters = self._mask(
            Characters(
                letters | {each for each in self._cells if each.isascii() and each.isalpha()}
            )
        )
        # A fence or the start of an utterance may stand anywhere but inside a word.
        self._edges = self.everywhere & ~(self._letters & self._letters << 1)
        self.matched: set[Expression] = set()
        self.keys: set[tuple[Expression, str]] = set()
        self.run = cache(self._run)
        self.undo = cache(self._undo)

    def _mask(self, characters: Characters) -> int:
        return sum(cells for each, cells in self._cells.items() if each in characters)

    def _step(self, characters: Characters, places: int, forward: bool) -> int:
        """Return the places one character further."""
        cells = self._mask(characters)
        moved = (places & cells) << 1 if forward else places >> 1 & cells
        if any(digit in characters for digit in _DIGITS):
            runs = (places >> 1 | (places if forward else places >> 2)) & self._runs
            moved |= runs << 1 | (runs << 2 if forward else runs)
        return moved

    def _key(self, words: WordList, key: str, places: int, forward: bool) -> int:
        for each in key:
            if not places:
                break
            cases = {each, each.upper()} if words.is_any_case else {each}
            places = self._step(Characters(frozenset(cases)), places, forward)
        return places

    def _word_ends(self, words: WordList, key: str, forward: bool) -> int:
        """Return the places where `key` may end."""
        if words.is_partial or not key[-1].isalpha() or not key[-1].isascii():
            return self.everywhere
        return ~(self._letters if forward else self._letters << 1)

    def _repeat(self, run: tuple[Characters, int, int], places: int, forward: bool) -> int:
        characters, least, most = run
        if END in characters or HIDDEN in characters:
            return places & self._edges | self._step(characters, places, forward)
        for _ in range(least):
            places = self._step(characters, places, forward)
        for _ in range(most - least):
            if (more := places | self._step(characters, places, forward)) == places:
                break
            places = more
        return places

    def _test(self, test: Expression, places: int, forward: bool) -> int:
        """Return those of `places` where a test that reads nothing may hold."""
        if test.kind is Form.NEXT:
            edges = self._edges if END in test.value or HIDDEN in test.value else 0
            return places & (edges | self._step(test.value, self.everywhere, not forward))
        if test.kind in _TESTS:
            forward = forward and test.kind is not Form.BEHIND
            return places & self.undo(test.parts[0], self.everywhere, forward)
        return places

    def _run(self, expression: Expression, places: int, forward: bool) -> int:
        """Return where `expression` may end, and note what matched on the way."""
        kind, parts, ends = expression.kind, expression.parts, 0
        if not places:
            return 0
        if kind is Form.RUN:
            ends = self._repeat(expression.value, places, forward)
        elif kind is Form.LIST:
            words = expression.value
            for key, _ in words.entries:
                found = self._key(words, key, places, forward)
                if found := found & self._word_ends(words, key, forward):
                    self.keys.add((expression, key))
                    ends |= found
        elif kind is Form.CHOICE:
            for part in parts:
                ends |= self.run(part, places, forward)
        elif kind is Form.LOOP:
            while ends != places:
                ends, places = places, places | self.run(parts[0], places, forward)
        elif kind in (*_TESTS, Form.NOT, Form.NEXT):
            for part in parts:
                self.run(part, places, forward and kind is not Form.BEHIND)
            ends = self._test(expression, places, forward)
        else:
            ends = places
            for part in parts:
                ends = self.run(part, ends, forward)
        if ends:
            self.matched.add(expression)
        return ends

    def _undo(self, expression: Expression, ends: int, forward: bool) -> int:
        """Return where `expression` may start, if it is to stop at one of `ends`."""
        kind, parts, places = expression.kind, expression.parts, 0
        if not ends:
            return 0
        if kind is Form.RUN:
            return self._repeat(expression.value, ends, not forward)
        if kind in (*_TESTS, Form.NOT, Form.NEXT):
            return self._test(expression, ends, forward)
        if kind is Form.LIST:
            words = expression.value
            for key, _ in words.entries:
                stops = ends & self._word_ends(words, key, forward)
                places |= self._key(words, key[::-1], stops, not forward)
        elif kind is Form.CHOICE:
            for part in parts:
                places |= self.undo(part, ends, forward)
        elif kind is Form.LOOP:
            while places != ends:
                places, ends = ends, ends | self.undo(parts[0], ends, forward)
        else:
            places = ends
            for part in reversed(parts):
                places = self.undo(part, places, forward)
        return places


def reachable(
    roots: Iterable[Expression],
    texts: Iterable[str],
    folds: Mapping[str, str],
    known: frozenset[str],
    letters: frozenset[str],
) -> list[Expression]:
    """Return `roots` without what cannot match. `known` holds the characters that rules name."""

    def seen(character: str) -> str:
        plain = " " if character in "\t\n\v\f\r" else folds.get(character, character)
        if plain in (IGNORED, FIXED_SPACE):
            return " " * (plain == FIXED_SPACE)
        return plain if plain in known or " " <= plain <= "~" else UNKNOWN

    text = re.sub(" +", " ", END.join("".join(map(seen, text)) for text in texts))
    reach, roots = _Reach(text, letters), list(roots)
    for root in roots:
        reach.run(root, reach.everywhere, True)

    present = {*text, *_DIGITS, END, HIDDEN}

    def narrowed(characters: Characters) -> Characters:
        """Leave out what is absent, but for the letters of ASCII, which cost little as ranges."""
        listed = (each for each in characters.listed if each in present or each in ascii_letters)
        return replace(characters, listed=frozenset(listed))

    def pruned(expression: Expression) -> Expression:
        if expression not in reach.matched:
            return NEVER
        if expression.kind is Form.NEXT:
            return make(Form.NEXT, value=narrowed(expression.value))
        if expression.kind is Form.RUN:
            characters, least, most = expression.value
            characters = narrowed(characters)
            if not characters.listed and not characters.is_inverted:
                return ALWAYS  # it matched, so it needs none
            return make(Form.RUN, value=(characters, least, most))
        if expression.kind is not Form.LIST:
            return expression
        words: WordList = expression.value
        entries = tuple(each for each in words.entries if (expression, each[0]) in reach.keys)
        return make(Form.LIST, value=replace(words, entries=entries))

    return [rewritten(root, pruned) for root in roots]

"""Turns expressions into the table that firmware/text/tts_spoken.c runs.

Addresses are 16-bit offsets, low byte first. A table holds:

- The header: the addresses of the rules `step` and `piece`, of the folds and of the fragments; the
  first symbol that is a letter; and for each shortcut, the address of the instruction that it
  stands for or, with the top bit set, of the routine that it calls.
- The rules' instructions, then those of the shortcuts.
- Lists: a mode, then entries up to a 0. An entry has the count of symbols that its key shares with
  the last in the high half of a byte, that of the rest in the low half, the rest, and a string.
- Folds, from code points to symbols: sorted runs up to a 0. A run has a count, its first code
  point, and a symbol for each, or one for all if the count has its top bit set.
- Fragments, each after its length. In a string, byte 128 + n stands for the nth.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cache
from itertools import takewhile
from operator import eq

from mcu_gen.text.spoken.expressions import (
    ALWAYS,
    Characters,
    Expression,
    Form,
    WordList,
    character_sets,
    key_characters,
    walk,
)
from mcu_gen.text.spoken.strings import Fragments

# As in tts_rules.h.
Op = IntEnum(
    "Op",
    "RETURN ENTER TURN LOOKED PEEKED MUTED COPIED SWAP REJECT ACCEPT COMPARE TRY COMMIT REPEAT SET "
    "CLEAR IF MATCH CALL LIST SAY APPEND NEXT ONE RUN",
    start=0,
)
# By bit. The matcher knows the first ten, and rules may name six more.
_FLAGS = ("sentence", "pause", "opens", "skipped", "doubt", "saw_end", "backward", "inflected")
_COMPARED = ("rising", "falling")
_MOST_FLAGS = 16
_DEPTH = 32  # TTS_SPOKEN_DEPTH
_FIRST_SHORTCUT = 128
_HEADER = 9
_LONGEST_JUMP = 250
_CALLS = 0x8000  # in an address

_CLOSERS = {
    Form.AHEAD: Op.LOOKED,
    Form.BEHIND: Op.LOOKED,
    Form.PEEK: Op.PEEKED,
    Form.MUTE: Op.MUTED,
    Form.COPY: Op.COPIED,
    Form.SWAP: Op.SWAP,
}
# For each instruction with one-byte forms: their codes, and the operand of the first.
_SHORT_FORMS = {
    Op.MATCH: (range(32, 64), 32),
    Op.TRY: (range(64, 112), 0),
    Op.COMMIT: (range(112, 128), 0),
}


def _short(op: Op, operand: int) -> bytes:
    codes, first = _SHORT_FORMS[op]
    code = codes.start + operand - first
    return bytes([code] if code in codes else [op, operand])


def _address(offset: int) -> bytes:
    return offset.to_bytes(2, "little")


class _Symbols:
    """A byte for each character. Those that no rule tells apart share one."""

    def __init__(self, expressions: list[Expression], letters: frozenset[str]) -> None:
        listed, in_keys = character_sets(expressions), key_characters(expressions)
        classes: dict[object, int] = {}
        self.codes = {chr(code): code for code in range(128)}
        self.first_letter = 255
        wide = in_keys.union(*listed) - self.codes.keys()
        for each in sorted(wide, key=lambda each: (each in letters, each.isupper(), each)):
            alike = each if each in in_keys else tuple(each in members for members in listed)
            self.codes[each] = classes.setdefault(alike, 128 + len(classes))
            if each in letters:
                self.first_letter = min(self.first_letter, self.codes[each])
        assert len(classes) < 128, "the rules tell too many characters apart"

    def ranges(self, characters: Characters) -> bytes:
        """Return the ranges in rising order: a lone symbol, or the last and then the first."""
        marks = bytearray([characters.is_inverted]) * 256
        for each in characters.listed:
            marks[self.codes[each]] = not characters.is_inverted
        bounds = ({run.start(), run.end() - 1} for run in re.finditer(b"\1+", marks))
        return b"".join(bytes(sorted(each, reverse=True)) for each in bounds)

    def folds(self, folds: Mapping[str, str]) -> bytes:
        """Return the table's folds."""
        plain = {each: each for each in self.codes if not each.isascii()} | dict(folds)
        symbols = {ord(each): self.codes[to] for each, to in plain.items() if to in self.codes}
        runs: list[tuple[int, bytearray]] = []
        for code in sorted(symbols):
            # A short gap costs less than a new run.
            if not runs or code - runs[-1][0] > min(len(runs[-1][1]) + 2, 126):
                runs.append((code, bytearray()))
            first, run = runs[-1]
            run += b"\2" * (code - first - len(run)) + bytes([symbols[code]])
        return b"".join(
            bytes([128 + len(run), *_address(first), run[0]])
            if len(set(run)) == 1
            else bytes([len(run), *_address(first), *run])
            for first, run in runs
        ) + bytes(1)


class _Assembler:
    def __init__(self, roots: tuple[Expression, ...], letters: frozenset[str]) -> None:
        self.roots = roots
        self.expressions = walk(*roots)
        self.symbols = _Symbols(self.expressions, letters)
        self.fragments = Fragments(strings(self.expressions))
        self.flags = [*_FLAGS, *_COMPARED]
        self.addresses: dict[Expression, int] = {}  # of routines and lists
        self.shortcuts: dict[Expression, int] = {}
        self.leaf = cache(self._leaf)
        self.routines = self._choose_routines()
        self.shortcuts = self._choose_shortcuts()

    def _choose_routines(self) -> dict[Expression, None]:
        """Return what is called: what is used twice and worth it, or too long to jump over."""
        uses = Counter(part for each in self.expressions for part in each.parts)
        routines = dict.fromkeys(self.roots)
        sizes: dict[Expression, int] = {}  # at most
        likely: dict[Expression, int] = {}  # with short forms and shortcuts
        for each in self.expressions:
            if not each.parts:
                sizes[each] = len(self.instruction(each)) if each is not ALWAYS else 0
                likely[each] = min(sizes[each], 1) if uses[each] > 2 else sizes[each]
                continue
            own = 0 if each.kind is Form.SEQUENCE else 4 * len(each.parts)
            while (size := own + sum(sizes[part] for part in each.parts)) > _LONGEST_JUMP:
                longest = max(each.parts, key=sizes.__getitem__)
                assert longest.parts and longest not in routines, "a rule has too many parts"
                routines[longest], sizes[longest] = None, 3
            likely[each] = own // 3 + sum(likely[part] for part in each.parts)
            calls = min(3 * uses[each], uses[each] + 4)
            if (uses[each] - 1) * likely[each] > calls + 1:
                routines[each], size, likely[each] = None, 3, calls // uses[each]
            sizes[each] = size
        return routines

    def _choose_shortcuts(self) -> dict[Expression, int]:
        uses: Counter[Expression] = Counter()

        def count(expression: Expression) -> None:
            for part in expression.parts:
                if part.parts and part not in self.routines:
                    count(part)
                elif part is not ALWAYS:
                    uses[part] += 1

        for routine in self.routines:
            count(routine)
        savings = {
            each: (count - (not each.parts)) * len(self.instruction(each)) - count - 2
            for each, count in uses.items()
        }
        best = sorted(savings, key=lambda each: -savings[each])[: 256 - _FIRST_SHORTCUT]
        return {each: _FIRST_SHORTCUT + i for i, each in enumerate(best) if savings[each] > 0}

    def _leaf(self, leaf: Expression) -> bytes:
        kind, value = leaf.kind, leaf.value
        if kind is Form.RUN:
            ranges = self.symbols.ranges(value[0])
            if value[1:] != (1, 1):
                return bytes([Op.RUN, 2 + len(ranges), *value[1:], *ranges])
            if len(ranges) == 1:
                return _short(Op.MATCH, ranges[0])
            return bytes([Op.ONE, len(ranges), *ranges])
        if kind is Form.NEXT:
            ranges = self.symbols.ranges(value)
            return bytes([Op.NEXT, len(ranges), *ranges])
        if kind in (Form.SAY, Form.APPEND):
            return bytes([Op[kind.name]]) + self.fragments.encode(value)
        if kind is Form.COMPARE:
            return bytes([Op.COMPARE])
        if kind is Form.CHOICE:  # of nothing
            return bytes([Op.NEXT, 0])
        if value not in self.flags:
            self.flags.append(value)
            assert len(self.flags) <= _MOST_FLAGS, "the rules have too many flags"
        return bytes([Op[kind.name], self.flags.index(value)])

    def instruction(self, expression: Expression) -> bytes:
        """Return the one instruction for a leaf or a routine."""
        if expression.parts or expression.kind is Form.LIST:
            op = Op.CALL if expression.parts else Op.LIST
            return bytes([op]) + _address(self.addresses.get(expression, 0))
        return self.leaf(expression)

    def use(self, expression: Expression, is_last: bool = False) -> bytes:
        """Return the code for a part, which `is_last` if a return follows it."""
        if expression in self.shortcuts:
            return bytes([self.shortcuts[expression]])
        if expression is ALWAYS or (expression.parts and expression not in self.routines):
            return self.body(expression, is_last)
        return self.instruction(expression)

    def body(self, expression: Expression, is_last: bool) -> bytes:
        """Return the code that does what `expression` does, in place."""
        kind = expression.kind
        if not expression.parts:
            return b"" if expression is ALWAYS else self.instruction(expression)
        parts = [self.use(part) for part in expression.parts[:-1]]
        code = self.use(expression.parts[-1], is_last and kind in (Form.SEQUENCE, Form.CHOICE))
        if kind is Form.SEQUENCE:
            return b"".join(parts) + code
        if kind is Form.CHOICE:
            for part in reversed(parts):
                part += bytes([Op.ACCEPT]) if is_last else _short(Op.COMMIT, len(code))
                code = _short(Op.TRY, len(part)) + part + code
            return code
        if kind is Form.LOOP:
            code = _short(Op.TRY, len(code) + 2) + code
            return code + bytes([Op.REPEAT, len(code) + 2])
        if kind is Form.NOT:
            return _short(Op.TRY, len(code) + 1) + code + bytes([Op.REJECT])
        enter = bytes([Op.TURN if kind is Form.BEHIND else Op.ENTER])
        return b"".join(enter + part for part in (*parts, code)) + bytes([_CLOSERS[kind]])

    def word_list(self, words: WordList) -> bytes:
        """Return the bytes of a list."""
        says = any(said for _, said in words.entries)
        table = bytearray([words.is_any_case | words.is_partial << 1 | says << 2])
        last = b""
        keys = {
            bytes(map(self.symbols.codes.__getitem__, key)): said for key, said in words.entries
        }
        for key, said in sorted(keys.items()):
            shared = sum(1 for _ in takewhile(bool, map(eq, last, key)))
            assert len(key) - shared < 16, f"{key!r} is too long"
            table += bytes([shared << 4 | len(key) - shared]) + key[shared:]
            table += self.fragments.encode(said) if says else b""
            last = key
        return bytes(table) + bytes(1)

    def depth(self) -> int:
        """Return how much of the matcher's stack the rules can fill."""
        depths: dict[Expression, int] = {}
        for each in self.expressions:
            inner = [depths[part] + (part in self.routines) for part in each.parts]
            if each.kind is Form.CHOICE:
                inner = [depth + 1 for depth in inner[:-1]] + inner[-1:]
            elif each.kind is not Form.SEQUENCE:
                inner = [depth + 1 + index for index, depth in enumerate(inner)]
            depths[each] = max(inner, default=0)
        return max(depths[root] for root in self.roots)


def strings(expressions: Iterable[Expression]) -> Iterator[str]:
    """Yield what each expression can say."""
    for each in expressions:
        if each.kind in (Form.SAY, Form.APPEND):
            yield each.value
        elif each.kind is Form.LIST:
            yield from (said for _, said in each.value.entries)


def assemble(
    step: Expression, piece: Expression, folds: Mapping[str, str], letters: frozenset[str]
) -> bytes:
    """Return the table for two rules. `letters` are those beyond ASCII."""
    code = _Assembler((step, piece), letters)
    assert code.depth() <= _DEPTH, "the rules nest too deeply"
    lists = {
        each: code.word_list(each.value) for each in code.expressions if each.kind is Form.LIST
    }
    data = bytearray(_HEADER + 2 * len(code.shortcuts))

    def place(content: bytes) -> int:
        data.extend(content)
        return len(data) - len(content)

    # Parts come before their wholes, so every address is known by the time that it is used.
    for each in code.expressions:
        if each in lists:
            code.addresses[each] = place(lists[each])
        elif each in code.routines:
            code.addresses[each] = place(code.body(each, True) + bytes([Op.RETURN]))
    shortcuts = [
        _CALLS | code.addresses[each] if each.parts else place(code.instruction(each))
        for each in code.shortcuts
    ]
    entries = [code.addresses[step], code.addresses[piece]]
    entries += [place(code.symbols.folds(folds)), place(code.fragments.table)]
    header = [
        *map(_address, entries),
        bytes([code.symbols.first_letter]),
        *map(_address, shortcuts),
    ]
    data[: _HEADER + 2 * len(shortcuts)] = b"".join(header)
    assert len(data) <= _CALLS
    return bytes(data)

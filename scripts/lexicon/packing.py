"""Fits as many words as a size allows, and lays out tts_tables_t."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import accumulate

import native
import numpy as np
from corrections import Corrections, byte_table, hashed_table
from heteronyms import Labelled, choose_heteronyms, fit_weights, notes_table
from native import CORRECTION_LEVELS, LETTERS, OUTCOME_COUNT, RUNNER_UP_COUNT
from trees import Forest, prune
from words import Misaki, Word

from mcu_gen.text.lexicon.sounds import to_sounds

_REPAIR_CHECK_BITS = (10, 13, 16, 22)  # of the corrections after the first level
_SEEDS, _FITTING_TRIES = 256, 8
_NO_ENTRIES = hashed_table([], [], 1, 0)
# Beside a listed word's fault, what a fault costs in a word that is too rare to list.
_LEAST_WEIGHT = 0.03


@dataclass(frozen=True)
class Plan:
    """How the tables of one size spend their bytes."""

    kibibytes: float
    focus: int  # about how many words they will list
    price: float  # the faults that a byte of tree must save
    heteronyms: int
    weights: int
    longest_acronym: tuple[int, int]
    check_bits: int  # of the forms; corrections have half as many, and unspelled words 2/3


@dataclass(frozen=True)
class Layout:
    longest_acronym: bytes
    clusters: bytes
    outcomes: bytes
    letter_names: bytes
    trees: list[bytes]
    runners_up: bytes = bytes((OUTCOME_COUNT + len(LETTERS)) * RUNNER_UP_COUNT)
    code_table: bytes = bytes(16 + 256)
    notes: bytes = b""
    weights: bytes = b""
    forms: bytes = _NO_ENTRIES
    not_spelled: bytes = _NO_ENTRIES
    corrections: list[bytes] = field(default_factory=list)

    def __bytes__(self) -> bytes:
        head = self.longest_acronym + self.clusters + self.outcomes
        head += self.runners_up + self.code_table
        sections = [self.notes, self.weights, self.letter_names, self.forms, self.not_spelled]
        sections += [*self.corrections, *[_NO_ENTRIES] * CORRECTION_LEVELS][:CORRECTION_LEVELS]
        sections += self.trees
        starts = np.cumsum([3 * len(sections) + len(head), *map(len, sections[:-1])]).tolist()
        return b"".join([*(start.to_bytes(3) for start in starts), head, *sections])


def _clusters(words: list[Word]) -> bytes:
    """Mark the consonant pairs that are usual before a word's first vowel and after its last."""
    spellings = [word.spelling for word in words[:30_000] if "plain" in word.said_as]
    marks = np.zeros((2, len(LETTERS), 32), np.uint8)
    for side, pattern in enumerate((r"^([^aeiouy']+)[aeiouy]", r"[aeiouy]([^aeiouy']+)$")):
        runs = [match[1] for each in spellings if (match := re.search(pattern, each))]
        pairs = Counter(run[i : i + 2] for run in runs for i in range(len(run) - 1))
        for (first, second), count in pairs.items():
            marks[side, LETTERS.index(first), LETTERS.index(second)] = count >= 4
    return np.packbits(marks, bitorder="little").tobytes()


def _letter_names() -> bytes:
    names = [to_sounds(name)[::-1] for name in ("", *Misaki.letter_names())]
    return bytes(accumulate(map(len, names), initial=len(names) + 1)) + b"".join(names)


class Packer:
    def __init__(
        self,
        words: list[Word],
        forest: Forest,
        examples: list[Labelled],
        plan: Plan,
    ) -> None:
        heteronyms, second_is_likelier = choose_heteronyms(words, examples, plan.heteronyms)
        self._modelled = {"that", *(word.spelling for word in heteronyms)}
        swapped = {"plain": "second_reading", "second_reading": "plain"}
        rows = [
            replace(row, key=swapped.get(row.key, row.key))
            if row.spelling in second_is_likelier
            else row
            for row in forest.rows
        ]
        forest = replace(forest, rows=rows)
        self._words, self._rows, self._plan = words, rows, plan
        ranks = np.array([row.rank for row in forest.rows])
        shares = np.array([word.share + 1e-12 for word in words])
        unlisted = np.clip(shares[ranks] / shares[plan.focus], _LEAST_WEIGHT, 0.99)
        weight = np.where(ranks < plan.focus, 1, unlisted)[forest.row_of]
        layout = Layout(
            bytes(plan.longest_acronym),
            _clusters(words),
            b"".join(sounds.ljust(2, b"\0") for sounds in forest.outcomes),
            _letter_names(),
            prune(forest, weight, plan.price),
        )
        self._corrections = Corrections(forest, bytes(layout), weight)
        layout = replace(
            layout,
            runners_up=self._corrections.runners_up,
            code_table=self._corrections.code_table,
            notes=notes_table(words[: plan.focus], heteronyms),
        )
        weights = fit_weights(bytes(layout), heteronyms, examples, plan.weights)
        self._empty = replace(layout, weights=byte_table(weights))

    def fit(self) -> tuple[int, Layout]:
        """Return about the most words that fit the plan's size, and their tables."""
        size, count = 1024 * self._plan.kibibytes, self._plan.focus
        best, (last_count, last_taken) = None, (0, len(bytes(self._empty)))
        for _ in range(_FITTING_TRIES):
            layout = self.listing(count)
            taken = len(bytes(layout))
            if taken <= size and (not best or count > best[0]):
                best = count, layout
            if taken <= size and (taken > 0.994 * size or count == len(self._words)):
                break
            # Rarer words cost more, so the rate is that between the last two tries.
            words_per_byte = (count - last_count) / (taken - last_taken)
            last_count, last_taken = count, taken
            count = min(count + int(words_per_byte * (0.997 * size - taken)), len(self._words))
        assert best
        return best

    def listing(self, count: int, leave_out: Callable[[str], bool] = lambda _: False) -> Layout:
        """Return tables that have the first `count` words exactly."""
        rows = [index for index, row in enumerate(self._rows) if row.rank < count]
        rows = [index for index in rows if not leave_out(self._rows[index].spelling)]
        layout = self._with_not_spelled([w for w in self._words[:count] if "plain" in w.readings])
        layout = self._with_corrections(layout, self._plain_rows(layout, rows))
        return self._with_forms(layout, rows)

    def _with_not_spelled(self, words: list[Word]) -> Layout:
        def spelled(layout: Layout, key: str, is_said: bool) -> list[str]:
            keys = {"capitals", "shouted"} if key == "capitals" and not is_said else {key}
            chosen = [w.spelling for w in words if bool(keys & {*w.said_as}) == is_said]
            cased = [each if key == "plain" else each.upper() for each in chosen]
            return native.find_spelled(bytes(layout), cased)

        keys = ("plain", "capitals", "shouted")
        keyed = [(word, key) for key in keys for word in spelled(self._empty, key, True)]
        acronyms = [spelled(self._empty, key, False) for key in keys[:2]]
        for seed in range(_SEEDS):
            table = hashed_table(keyed, [""] * len(keyed), self._plan.check_bits * 2 // 3, seed)
            layout = replace(self._empty, not_spelled=table)
            if all(native.find_spelled(bytes(layout), each) == each for each in acronyms):
                return layout
        raise AssertionError("Every seed takes an acronym for a word.")

    def _plain_rows(self, layout: Layout, rows: list[int]) -> list[int]:
        """Leave out the acronyms that are spelled anyway."""
        plain = [index for index in rows if self._rows[index].key == "plain"]
        spelled = native.find_spelled(bytes(layout), [self._rows[i].spelling for i in plain])
        always = {*map(str.lower, native.find_spelled(bytes(layout), [*map(str.upper, spelled)]))}
        return [index for index in plain if self._rows[index].spelling not in always]

    def _wrong(self, layout: Layout, rows: list[int]) -> list[int]:
        said = native.say_words(bytes(layout), [self._rows[index].spelling for index in rows])
        return [i for i, sounds in zip(rows, said, strict=True) if sounds != self._rows[i].sounds]

    def _with_corrections(self, layout: Layout, rows: list[int]) -> Layout:
        # A word needs no entry if its stem's serves it, so stems are settled first.
        stored: list[int] = []
        for ending in ("(?<!s)(?<!ed)(?<!ing)$|ss$", "(ed|ing)$", "[^s]s$"):
            exact = replace(layout, corrections=[self._corrections.table(stored, 16, 0)])
            these = [index for index in rows if re.search(ending, self._rows[index].spelling)]
            stored = sorted(stored + self._wrong(exact, these))
        for level, check_bits in enumerate((self._plan.check_bits // 2, *_REPAIR_CHECK_BITS)):
            table = self._corrections.table(stored, check_bits, level)
            layout = replace(layout, corrections=[*layout.corrections, table])
            if not (stored := self._wrong(layout, rows)):
                return layout
        raise AssertionError(f"{len(stored)} words are still wrong.")

    def _with_forms(self, layout: Layout, rows: list[int]) -> Layout:
        def is_form(index: int) -> bool:
            row = self._rows[index]
            if row.key == "second_reading":
                return row.spelling in self._modelled
            return row.key not in ("plain", "whole")

        forms = list(filter(is_form, rows))
        wholes = [index for index in rows if self._rows[index].key == "whole"]
        words = [self._words[self._rows[index].rank] for index in wholes]
        by_parts = replace(layout, forms=self._corrections.table(forms, 22, 0))
        said = native.say_in_context(bytes(by_parts), [word.spelling for word in words])
        forms += [
            i for i, w, s in zip(wholes, words, said, strict=True) if s != w.readings["whole"]
        ]

        # These keys are looked up for any word, so no listed word may match another's entry.
        expected = {(self._rows[i].spelling, self._rows[i].key): self._rows[i] for i in forms[::-1]}
        plain = [self._rows[index].spelling for index in rows if self._rows[index].key == "plain"]
        common = plain[:30_000]
        asked = {key: [word for word, its in expected if its == key] for key in native.KEYS}
        asked["capitalized"] += plain
        asked["capitals"] += common
        asked["prefix"] += common
        asked["whole"] += [word.spelling.lower() for word in words] + [f"{w}'s" for w in common]
        for seed in range(_SEEDS):
            table = self._corrections.table(forms, self._plan.check_bits, seed)
            tables = bytes(layout := replace(layout, forms=table))
            if all(
                sounds == (expected[word, key].sounds if (word, key) in expected else b"")
                for key, spellings in asked.items()
                for word, sounds in zip(
                    spellings, native.say_words(tables, spellings, key), strict=True
                )
            ):
                return layout
        raise AssertionError("Every seed gives some word another's form.")

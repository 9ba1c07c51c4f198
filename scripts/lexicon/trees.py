"""Aligns words with their sounds letter by letter, and grows a decision tree for each letter."""

import heapq
import re
import zlib
from collections import Counter
from dataclasses import dataclass

import native
import numpy as np
from native import LETTERS, OUTCOME_COUNT, Array
from numba import njit
from words import Word, is_optional

from mcu_gen.text.lexicon.sounds import to_sounds

_SPLITS = 60_000
_COMMON_WORDS, _COMMON_WEIGHT = 30_000, 3
_MOST_SOUNDS_A_LETTER = 9
_VALUES = 128  # of a feature
_LEAF = 128
OWN_LETTER = 4  # the feature


@dataclass(frozen=True)
class Row:
    """One reading of a word."""

    rank: int
    spelling: str
    key: str
    sounds: bytes  # the last first, as are the letters below
    by_letter: list[bytes]


@dataclass(frozen=True)
class Forest:
    """Unpruned trees, and all that they know of each letter of each row."""

    rows: list[Row]
    outcomes: list[bytes]
    nodes: list[list[int]]  # feature, value, and the first of two children or 0
    features: Array
    truth: Array  # the outcome, or OUTCOME_COUNT where the sounds are too rare to be one
    row_of: Array
    leaf: Array  # -1 where the letter was not taught


def is_held_out(spelling: str) -> bool:
    """One word in 32, with its inflections, is never taught. It measures unknown words."""
    stem = re.sub(r"(.)\1$", r"\1", re.sub("('s|ie[sd]|e?s|ed|ing|e|y)$", "", spelling))
    return zlib.crc32(stem.encode()) % 32 == 0


@njit
def _chance(table: Array, letter: int, sounds: Array, start: int, count: int) -> float:
    if count > 2:
        return 1e-9**count
    return table[letter, sounds[start] if count else 0, sounds[start + 1] if count == 2 else 0]


@njit
def _count_alignments(table: Array, word: Array, sounds: Array, counts: Array) -> None:
    """The expectation step, by the forward-backward algorithm."""
    letters, total = len(word), len(sounds)
    backward = np.zeros((letters + 1, total + 1))
    backward[letters, total] = 1
    for i in range(letters - 1, -1, -1):
        for j in range(total + 1):
            for n in range(min(2, total - j) + 1):
                backward[i, j] += _chance(table, word[i], sounds, j, n) * backward[i + 1, j + n]
    forward = np.zeros_like(backward)
    forward[0, 0] = 1 / backward[0, 0] if backward[0, 0] > 0 else 0
    for i in range(letters):
        for j in range(total + 1):
            for n in range(min(2, total - j) + 1):
                chance = forward[i, j] * _chance(table, word[i], sounds, j, n)
                forward[i + 1, j + n] += chance
                first, second = sounds[j] if n else 0, sounds[j + 1] if n == 2 else 0
                counts[word[i], first, second] += chance * backward[i + 1, j + n]


@njit
def _best_alignment(table: Array, word: Array, sounds: Array) -> Array:
    """Return where each letter's sounds start. Of doubled letters, the first speaks."""
    letters, total = len(word), len(sounds)
    best, taken = np.zeros((letters + 1, total + 1)), np.zeros((letters, total + 1), np.int64)
    best[letters, total] = 1
    for i in range(letters - 1, -1, -1):
        for j in range(total + 1):
            for n in range(min(_MOST_SOUNDS_A_LETTER, total - j) + 1):
                chance = _chance(table, word[i], sounds, j, n) * best[i + 1, j + n]
                if chance > best[i, j] * (1 - 1e-9):
                    best[i, j], taken[i, j] = chance, n
    starts = np.zeros(letters + 1, np.int64)
    for i in range(letters):
        starts[i + 1] = starts[i] + taken[i, starts[i]]
    return starts


def _align(words: list[Word]) -> list[Row]:
    readings = [
        (rank, word.spelling.lower(), key, to_sounds(phonemes))
        for rank, word in enumerate(words)
        for key, phonemes in word.readings.items()
    ]
    numbered = bytes.maketrans(f"{LETTERS}-".encode(), bytes([*range(len(LETTERS)), 0]))
    unstressed = bytes(sound if sound < 32 else 32 + sound % 32 for sound in range(256))
    pairs = [
        (
            np.frombuffer(spelling.encode().translate(numbered), np.uint8),
            np.frombuffer(sounds.translate(unstressed), np.uint8),
        )
        for _, spelling, _, sounds in readings
    ]
    table = np.ones((len(LETTERS), 64, 64))
    table[:, :, 1:] = 0.01
    for _ in range(6):
        counts = np.full_like(table, 1e-4)
        for pair in pairs[::16]:
            _count_alignments(table, *pair, counts)
        table = counts / counts.sum((1, 2), keepdims=True)
        table[:, :, 1:] *= 0.1  # prefer one sound a letter
    rows, shared = [], {}
    for (rank, spelling, key, sounds), pair in zip(readings, pairs, strict=True):
        starts = _best_alignment(table, *pair).tolist()
        parts = (sounds[starts[i] : starts[i + 1]][::-1] for i in reversed(range(len(spelling))))
        by_letter = [shared.setdefault(part, part) for part in parts]
        rows.append(Row(rank, spelling, key, sounds[::-1], by_letter))
    return rows


@njit
def _best_question(
    features: Array, truth: Array, weight: Array, members: Array, n_log_n: Array
) -> tuple[float, int, int]:
    """Return the entropy that the best question removes, with its feature and value."""
    by_outcome = np.zeros(OUTCOME_COUNT, np.int64)
    for i in members:
        by_outcome[truth[i]] += weight[i]
    column, totals = np.cumsum(by_outcome > 0) - 1, by_outcome[by_outcome > 0]
    counts = np.zeros((features.shape[1], _VALUES, len(totals) + 1), np.int32)
    for i in members:
        for feature in range(features.shape[1]):
            counts[feature, features[i, feature], column[truth[i]]] += weight[i]
            counts[feature, features[i, feature], -1] += weight[i]
    total, best = totals.sum(), (0.0, 0, 0)
    for feature in range(features.shape[1]):
        for value in range(_VALUES):
            yes = counts[feature, value, -1]
            if 0 < yes < total:
                gain = n_log_n[total] - n_log_n[yes] - n_log_n[total - yes]
                for outcome in range(len(totals)):
                    here, everywhere = counts[feature, value, outcome], totals[outcome]
                    gain -= n_log_n[everywhere] - n_log_n[here] - n_log_n[everywhere - here]
                if gain > best[0]:
                    best = (gain, feature, value)
    return best


def grow_forest(words: list[Word]) -> Forest:
    """Grow all the trees together, always making the split that removes the most entropy."""
    rows = _align(words)
    seen = Counter(sounds for row in rows for sounds in row.by_letter if 0 < len(sounds) <= 2)
    outcomes = [b"", *(sounds for sounds, _ in seen.most_common(OUTCOME_COUNT - 1))]
    number = {sounds: index for index, sounds in enumerate(outcomes)}
    letters = [sounds for row in rows for sounds in row.by_letter]
    spellings = [row.spelling for row in rows]
    features = native.trace_features(spellings, b"".join(letters), bytes(map(len, letters)))
    truth = np.array([number.get(sounds, OUTCOME_COUNT) for sounds in letters], np.uint8)
    row_of = np.repeat(np.arange(len(rows)), [*map(len, spellings)])
    weight = np.array([_teaching_weight(row, words[row.rank]) for row in rows])[row_of]
    weight *= truth < OUTCOME_COUNT
    n_log_n = np.arange(1e6) * np.log(np.arange(1e6) + 1e-9)
    nodes: list[list[int]] = []
    heap: list[tuple[float, int, Array]] = []

    def add_node(members: Array) -> None:
        gain, feature, value = _best_question(features, truth, weight, members, n_log_n)
        heapq.heappush(heap, (-round(gain, 6), len(nodes), members))
        nodes.append([feature, value, 0])

    for letter in range(len(LETTERS)):
        add_node(np.flatnonzero((features[:, OWN_LETTER] == letter) & (weight > 0)))
    for _ in range(_SPLITS):
        _, node, members = heapq.heappop(heap)
        feature, value, _ = nodes[node]
        nodes[node][2], yes = len(nodes), features[members, feature] == value
        add_node(members[yes])
        add_node(members[~yes])
    leaf = np.full(len(truth), -1)
    for _, node, members in heap:
        leaf[members] = node
    return Forest(rows, outcomes, nodes, features, truth, row_of, leaf)


def _teaching_weight(row: Row, word: Word) -> int:
    is_taught = row.key == "plain" and word.source != "acronym" and not is_optional(word)
    if not is_taught or is_held_out(row.spelling):
        return 0
    return _COMMON_WEIGHT if row.rank < _COMMON_WORDS else 1


def prune(forest: Forest, weight: Array, price: float) -> list[bytes]:
    """Return each letter's tree, keeping the branches that save `price` errors for each byte."""
    nodes, taught = forest.nodes, forest.leaf >= 0
    cells = forest.leaf[taught] * OUTCOME_COUNT + forest.truth[taught]
    counts = np.bincount(cells, weight[taught], len(nodes) * OUTCOME_COUNT).reshape(len(nodes), -1)
    for node in reversed(range(len(nodes))):
        if child := nodes[node][2]:
            counts[node] = counts[child] + counts[child + 1]
    errors, likeliest = (counts.sum(1) - counts.max(1)).tolist(), counts.argmax(1).tolist()
    best = [(e + price, bytes([_LEAF + o])) for e, o in zip(errors, likeliest, strict=True)]
    for node in reversed(range(len(nodes))):
        feature, value, child = nodes[node]
        if child:
            (yes_cost, yes), (no_cost, no) = best[child : child + 2]
            width = (len(yes) > 1) + (len(yes) > 255)
            size = len(yes).to_bytes(width) if width else b""
            tree = bytes([width << 5 | feature, value]) + size + yes + no
            best[node] = min(best[node], (yes_cost + no_cost + price * (2 + width), tree))
    return [tree for _, tree in best[: len(LETTERS)]]

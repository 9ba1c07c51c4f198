"""Codes where the trees are wrong, and packs that in the hashed tables of tts_dictionary.c."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import native
import numpy as np
from native import LETTERS, OUTCOME_COUNT, RUNNER_UP_COUNT, Array
from trees import OWN_LETTER, Forest

_KEEP, _LITERAL, _MORE_FOLLOW, _PASS_SHIFT, _MOST_PASSED = 0, 7, 128, 3, 15
_BUCKET_BITS, _ENTRY_COUNT_BITS = 5, 6
_LONGEST_CODE = 16


class Corrections:
    """For the trees in `tables`. The code is fitted to the rows that `weight` gives 1."""

    def __init__(self, forest: Forest, tables: bytes, weight: Array) -> None:
        self._rows = forest.rows
        guess = native.guess_outcomes(tables, forest.features)
        wrong = np.flatnonzero(guess != forest.truth)
        truth = forest.truth[wrong]
        line = np.where(guess > 0, guess, OUTCOME_COUNT + forest.features[:, OWN_LETTER])[wrong]
        confusions = np.zeros((OUTCOME_COUNT + len(LETTERS), OUTCOME_COUNT + 1))
        np.add.at(confusions, (line, truth), weight[wrong])
        runners_up = np.argsort(-confusions[:, :-1], kind="stable")[:, :RUNNER_UP_COUNT]
        self.runners_up = runners_up.astype(np.uint8).tobytes()

        choices = np.c_[runners_up[line] == truth[:, None], np.ones(len(line))].argmax(1) + 1
        rows = forest.row_of[wrong]
        letters = wrong - np.searchsorted(forest.row_of, rows)
        self._faults: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for row, letter, choice in np.c_[rows, letters, choices].tolist():
            self._faults[row].append((letter, choice))
        fitted = np.unique(rows[weight[wrong] >= 1]).tolist()
        counts = Counter(value for row in fitted for value, _ in self._values(row))
        counts[_KEEP] = len(fitted) // 20  # for a word that is right until its stem misleads
        self._codes, self.code_table = _huffman(counts)
        self._bits: dict[int, str] = {}

    def _values(self, row: int) -> list[tuple[int, bytes]]:
        found, done = [], 0
        for letter, choice in self._faults.get(row, ()):
            jumps, passed = divmod(letter - done, _MOST_PASSED + 1)
            found += [(_MOST_PASSED << _PASS_SHIFT | _KEEP, b"")] * jumps
            found.append((passed << _PASS_SHIFT | choice, self._rows[row].by_letter[letter]))
            done = letter + 1
        more = [(value | _MORE_FOLLOW, sounds) for value, sounds in found[:-1]]
        return more + found[-1:] or [(_KEEP, b"")]

    def _coded(self, row: int) -> str:
        if row not in self._bits:
            self._bits[row] = "".join(
                self._codes[value]
                + ("".join(f"1{sound:07b}" for sound in sounds) + "0") * (value % 8 == _LITERAL)
                for value, sounds in self._values(row)
            )
        return self._bits[row]

    def table(self, rows: Sequence[int], check_bits: int, seed: int) -> bytes:
        keyed = [(self._rows[row].spelling, self._rows[row].key) for row in rows]
        return hashed_table(keyed, map(self._coded, rows), check_bits, seed)


def _huffman(counts: Counter[int]) -> tuple[dict[int, str], bytes]:
    """Return a canonical code for every byte, and its counts by length followed by its values."""
    floor = counts.total() // 16_000 + 1  # keeps the codes short enough
    heap = sorted((counts[value] + floor, [value]) for value in range(256))
    lengths: Counter[int] = Counter()
    while len(heap) > 1:
        (count, values), (other_count, others) = heapq.heappop(heap), heapq.heappop(heap)
        lengths.update(values + others)
        heapq.heappush(heap, (count + other_count, values + others))
    assert max(lengths.values()) <= _LONGEST_CODE
    in_order, codes, code, length = sorted(range(256), key=lengths.__getitem__), {}, 0, 0
    for value in in_order:
        code, length = code << lengths[value] - length, lengths[value]
        codes[value], code = f"{code:0{length}b}", code + 1
    by_length = Counter(lengths.values())
    return codes, bytes([*(by_length[n + 1] for n in range(_LONGEST_CODE)), *in_order])


def hashed_table(
    keyed: Sequence[tuple[str, str]], values: Iterable[str], check_bits: int, seed: int
) -> bytes:
    """`values` are strings of bits. Of words with the same hash, the first is kept."""
    bucket_count = (len(keyed) >> _BUCKET_BITS) + 1
    hashes = native.hash_words(keyed, seed)
    places = (hashes >> 16) * bucket_count >> 16
    checks = hashes * np.uint32(0x85EBCA6B) >> 32 - _BUCKET_BITS - check_bits
    buckets: list[dict[int, str]] = [{} for _ in range(bucket_count)]
    for place, check, value in zip(places.tolist(), checks.tolist(), values, strict=True):
        buckets[place].setdefault(check, value)
    coded = [_bucket(bucket, check_bits) for bucket in buckets]
    starts = np.cumsum([32 + 24 * bucket_count, *map(len, coded[:-1])])
    bits = f"{bucket_count:016b}{check_bits:08b}{seed:08b}"
    bits += "".join([*(f"{start:024b}" for start in starts), *coded])
    return np.packbits(np.frombuffer(bits.encode(), np.uint8) & 1).tobytes()


def _bucket(entries: dict[int, str], check_bits: int) -> str:
    assert len(entries) < 1 << _ENTRY_COUNT_BITS
    bits, seen = f"{len(entries):0{_ENTRY_COUNT_BITS}b}", 0
    for check in sorted(entries):
        quotient, remainder = divmod(check - seen, 1 << check_bits)
        bits += f"{remainder:0{check_bits}b}{'1' * quotient}0"
        seen = check
    return bits + "".join(entries[check] for check in sorted(entries))


def byte_table(values: dict[int, int]) -> bytes:
    """Return the notes or the weights, given by the top 24 bits of their hashes."""
    return b"".join(key.to_bytes(3) + bytes([values[key] % 256]) for key in sorted(values))

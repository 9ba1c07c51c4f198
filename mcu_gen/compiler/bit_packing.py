"""Stores only the top bits of int8 weights, in the form that `tts_unpack.c` reads.

Each band of rows has its own number of bits. A layer begins with a word for each band: where the
band begins, in words from there, times 16, plus its bits.

A group of 32 weights is eight words unpacked, and `bits` words packed. The first `bits` words keep
their places, and the low bits of their bytes carry the others. No bit moves to another byte of its
word, so four weights are unpacked at once.
"""

from collections.abc import Sequence

import numpy as np

from mcu_gen.graph.reference import Ints

GROUP = 32
BAND_ROWS = 48  # whole tiles and whole groups on every core
# For each of the later words, from its top bit down: (word that carries it, lowest bit, bits).
_CARRIERS: dict[int, list[list[tuple[int, int, int]]]] = {
    3: [[(0, 0, 3)], [(1, 0, 3)], [(2, 0, 3)], [(0, 3, 2), (2, 3, 1)], [(1, 3, 2), (2, 4, 1)]],
    4: [[(0, 0, 4)], [(1, 0, 4)], [(2, 0, 4)], [(3, 0, 4)]],
    5: [[(0, 0, 3), (3, 0, 2)], [(1, 0, 3), (4, 0, 2)], [(2, 0, 3), (3, 2, 1), (4, 2, 1)]],
    6: [[(0, 0, 2), (1, 0, 2), (2, 0, 2)], [(3, 0, 2), (4, 0, 2), (5, 0, 2)]],
    7: [[(word, 0, 1) for word in range(7)]],
    8: [],
}
PACKED_BITS = tuple(_CARRIERS)


def pack_bits(weights: Ints, depth: int, bits: Sequence[int]) -> Ints:
    """Return the words for rows of `depth` weights, given flat and in the kernels' order.

    Bands past the end of `bits` have as many as its last.
    """
    starts = range(0, len(weights), BAND_ROWS * depth)
    each = [bits[min(band, len(bits) - 1)] for band in range(len(starts))]
    bands = list(map(_pack_band, np.split(weights, starts[1:]), each))
    offsets = np.cumsum([len(bands), *map(len, bands[:-1])])
    return np.concatenate([offsets * 16 + each, *bands])


def _pack_band(weights: Ints, bits: int) -> Ints:
    words = (np.pad(weights, (0, -len(weights) % GROUP)) % 256).reshape(-1, 8, 4)
    packed = words[:, :bits] >> (8 - bits) << (8 - bits)
    for later, carriers in enumerate(_CARRIERS[bits], bits):
        bottom = 8
        for carrier, lowest, count in carriers:
            bottom -= count
            packed[:, carrier] |= (words[:, later] >> bottom) % 2**count << lowest
    return packed.reshape(-1, 4) @ 256 ** np.arange(4)

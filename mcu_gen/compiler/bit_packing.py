"""Stores the top 4, 5 or 6 bits of int8 weights, in the form that `tts_unpack.c` reads.

A group of 32 weights is eight words unpacked, and `bits` words packed. The first `bits` words keep
their places, and the low bits of their bytes carry the others. No bit moves to another byte of its
word, so four weights are unpacked at once.
"""

import numpy as np

from mcu_gen.graph.reference import Ints

GROUP = 32
# For each of the later words, from its top bit down: (word that carries it, lowest bit, bits).
_CARRIERS = {
    4: [[(0, 0, 4)], [(1, 0, 4)], [(2, 0, 4)], [(3, 0, 4)]],
    5: [[(0, 0, 3), (3, 0, 2)], [(1, 0, 3), (4, 0, 2)], [(2, 0, 3), (3, 2, 1), (4, 2, 1)]],
    6: [[(0, 0, 2), (1, 0, 2), (2, 0, 2)], [(3, 0, 2), (4, 0, 2), (5, 0, 2)]],
}
PACKED_BITS = tuple(_CARRIERS)


def pack_bits(weights: Ints, bits: int) -> Ints:
    """Return the words for a flat array of weights, padded to a whole group."""
    words = (np.pad(weights, (0, -len(weights) % GROUP)) % 256).reshape(-1, 8, 4)
    packed = words[:, :bits] >> (8 - bits) << (8 - bits)
    for later, carriers in enumerate(_CARRIERS[bits], bits):
        bottom = 8
        for carrier, lowest, count in carriers:
            bottom -= count
            packed[:, carrier] |= (words[:, later] >> bottom) % 2**count << lowest
    return packed.reshape(-1, 4) @ 256 ** np.arange(4)

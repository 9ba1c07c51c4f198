/* Turns weights of 4, 5 or 6 bits into int8, with those bits at the top.
 *
 * Thirty-two weights are eight words unpacked, and `bits` words packed. The first words only need
 * their low bits masked off, and those bits make up the other words. */
#include "tts_engine.h"

/* In each byte of `word`, takes `count` bits from bit `from` up, and moves them up to bit `to`. */
#define TTS_FIELD(word, from, count, to)                                                           \
    (((word) & 0x01010101U * (((1U << (count)) - 1) << (from))) << ((to) - (from)))
#define TTS_TOP(word, count) TTS_FIELD(word, 8 - (count), count, 8 - (count))

static void tts_unpack_4(uint32_t *restrict to, const uint32_t *restrict from, int32_t groups) {
    for (; groups > 0; groups--, to += 8, from += 4) {
        const uint32_t a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = TTS_TOP(a, 4);
        to[1] = TTS_TOP(b, 4);
        to[2] = TTS_TOP(c, 4);
        to[3] = TTS_TOP(d, 4);
        to[4] = TTS_FIELD(a, 0, 4, 4);
        to[5] = TTS_FIELD(b, 0, 4, 4);
        to[6] = TTS_FIELD(c, 0, 4, 4);
        to[7] = TTS_FIELD(d, 0, 4, 4);
    }
}

static void tts_unpack_5(uint32_t *restrict to, const uint32_t *restrict from, int32_t groups) {
    for (; groups > 0; groups--, to += 8, from += 5) {
        const uint32_t a = from[0], b = from[1], c = from[2], d = from[3], e = from[4];
        to[0] = TTS_TOP(a, 5);
        to[1] = TTS_TOP(b, 5);
        to[2] = TTS_TOP(c, 5);
        to[3] = TTS_TOP(d, 5);
        to[4] = TTS_TOP(e, 5);
        to[5] = TTS_FIELD(a, 0, 3, 5) | TTS_FIELD(d, 0, 2, 3);
        to[6] = TTS_FIELD(b, 0, 3, 5) | TTS_FIELD(e, 0, 2, 3);
        to[7] = TTS_FIELD(c, 0, 3, 5) | TTS_FIELD(d, 2, 1, 4) | TTS_FIELD(e, 2, 1, 3);
    }
}

static void tts_unpack_6(uint32_t *restrict to, const uint32_t *restrict from, int32_t groups) {
    for (; groups > 0; groups--, to += 8, from += 6) {
        const uint32_t a = from[0], b = from[1], c = from[2];
        to[0] = TTS_TOP(a, 6);
        to[1] = TTS_TOP(b, 6);
        to[2] = TTS_TOP(c, 6);
        to[6] = TTS_FIELD(a, 0, 2, 6) | TTS_FIELD(b, 0, 2, 4) | TTS_FIELD(c, 0, 2, 2);
        const uint32_t d = from[3], e = from[4], f = from[5];
        to[3] = TTS_TOP(d, 6);
        to[4] = TTS_TOP(e, 6);
        to[5] = TTS_TOP(f, 6);
        to[7] = TTS_FIELD(d, 0, 2, 6) | TTS_FIELD(e, 0, 2, 4) | TTS_FIELD(f, 0, 2, 2);
    }
}

const void *tts_unpack(uint32_t *buffer, const uint32_t *packed, int32_t bits, uint32_t first,
                       uint32_t count) {
    const uint32_t skipped = first % TTS_PACKED_GROUP;
    const int32_t groups = (int32_t)((skipped + count + TTS_PACKED_GROUP - 1) / TTS_PACKED_GROUP);
    packed += first / TTS_PACKED_GROUP * (uint32_t)bits;
    if (bits == 4) {
        tts_unpack_4(buffer, packed, groups);
    } else if (bits == 5) {
        tts_unpack_5(buffer, packed, groups);
    } else {
        tts_unpack_6(buffer, packed, groups);
    }
    return (const uint8_t *)buffer + skipped;
}

/* Turns weights of 3 to 8 bits into int8, with those bits at the top.
 *
 * A layer begins with a word for each band of rows: 16 times its offset in words, plus its bits.
 * Thirty-two weights are eight words unpacked, and `bits` words packed. The first words only need
 * their low bits masked off, and those bits make up the other words. */
#include "tts_engine.h"

/* In each byte of `word`, takes `count` bits from bit `from` up, and moves them up to bit `to`. */
#define TTS_FIELD(word, from, count, to)                                                           \
    (((word) & 0x01010101U * (((1U << (count)) - 1) << (from))) << ((to) - (from)))
#define TTS_TOP(word, count) TTS_FIELD(word, 8 - (count), count, 8 - (count))

static void tts_unpack_3(uint32_t *restrict to, const uint32_t *restrict from, uint32_t groups) {
    TTS_NOT_UNROLLED
    for (; groups > 0; groups--, to += 8, from += 3) {
        const uint32_t a = from[0], b = from[1], c = from[2];
        to[0] = TTS_TOP(a, 3);
        to[1] = TTS_TOP(b, 3);
        to[2] = TTS_TOP(c, 3);
        to[3] = TTS_FIELD(a, 0, 3, 5);
        to[4] = TTS_FIELD(b, 0, 3, 5);
        to[5] = TTS_FIELD(c, 0, 3, 5);
        to[6] = TTS_FIELD(a, 3, 2, 6) | TTS_FIELD(c, 3, 1, 5);
        to[7] = TTS_FIELD(b, 3, 2, 6) | TTS_FIELD(c, 4, 1, 5);
    }
}

static void tts_unpack_4(uint32_t *restrict to, const uint32_t *restrict from, uint32_t groups) {
    TTS_NOT_UNROLLED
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

static void tts_unpack_5(uint32_t *restrict to, const uint32_t *restrict from, uint32_t groups) {
    TTS_NOT_UNROLLED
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

static void tts_unpack_6(uint32_t *restrict to, const uint32_t *restrict from, uint32_t groups) {
    TTS_NOT_UNROLLED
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

static void tts_unpack_7(uint32_t *restrict to, const uint32_t *restrict from, uint32_t groups) {
    TTS_NOT_UNROLLED
    for (; groups > 0; groups--) {
        uint32_t last = 0;
        for (int word = 0; word < 7; word++) {
            last = (last | TTS_FIELD(*from, 0, 1, 0)) << 1;
            *to++ = TTS_TOP(*from++, 7);
        }
        *to++ = last;
    }
}

const void *tts_unpack(uint32_t *buffer, const uint32_t *layer, uint32_t row, uint32_t rows,
                       uint32_t depth) {
    const uint32_t band = layer[row / TTS_BAND_ROWS], bits = band % 16;
    const uint32_t first = row % TTS_BAND_ROWS * depth, skipped = first % 32;
    const uint32_t *packed = layer + band / 16 + first / 32 * bits;
    const uint32_t groups = (skipped + rows * depth + 31) / 32;
    switch (bits) {
    case 3:
        tts_unpack_3(buffer, packed, groups);
        break;
    case 4:
        tts_unpack_4(buffer, packed, groups);
        break;
    case 5:
        tts_unpack_5(buffer, packed, groups);
        break;
    case 6:
        tts_unpack_6(buffer, packed, groups);
        break;
    case 7:
        tts_unpack_7(buffer, packed, groups);
        break;
    default:
        memcpy(buffer, packed, 32 * groups);
        break;
    }
    return (const uint8_t *)buffer + skipped;
}

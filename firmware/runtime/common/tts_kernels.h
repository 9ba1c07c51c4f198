/* The inner loops of the layers. tts_kernels.c defines each in portable C, unless the core's header
 * says TTS_TUNED_<NAME>. Every version gives the same bits.
 *
 * Columns are padded to a multiple of TTS_CHANNEL_MULTIPLE channels, and are aligned to as many
 * int16. Padding may hold anything, and meets only weights of zero. */
#ifndef TTS_KERNELS_H
#define TTS_KERNELS_H

#include "tts_math.h"

#ifndef TTS_KERNELS
#define TTS_KERNELS "portable"
#endif

/* Weights come in tiles of TTS_TILE_ROWS rows. A tile gives TTS_TILE_DEPTH weights of each row in
 * turn, or TTS_WIDE_TILE_DEPTH of int16, until the rows end. Each weight's top byte has
 * TTS_WEIGHT_OFFSET added, modulo 256. */
typedef struct {
    const void *weights;
    const int16_t *input;
    int32_t *sums; /* [column][TTS_BLOCK_ROWS] */
    void *work;
    int32_t rows;    /* at most TTS_BLOCK_ROWS */
    int32_t columns; /* at most TTS_BLOCK_COLUMNS; a kernel may round up to TTS_TILE_COLUMNS */
    int32_t stride;  /* between input columns */
    int32_t runs, run_length, run_stride; /* the length is a multiple of TTS_DEPTH_MULTIPLE */
    bool wide;
    bool fallback; /* the self-test failed */
} tts_product_t;

/* output = (tts_scale(sum, multiplier) + bias + other * other_gain) >> shift, then saturated
 * unless it wraps. The compiler has proved that nothing overflows. */
typedef struct {
    const int32_t *sums; /* [column][TTS_BLOCK_ROWS], or one column of any length */
    const int16_t *multipliers;
    const int32_t *biases;
    const int16_t *other; /* laid out like the output, which it may be; NULL if it wraps */
    int16_t *output;
    int32_t rows, columns, stride;
    int32_t other_gain, shift;
    bool wraps;
} tts_rescale_t;

typedef struct {
    int32_t sum;
    uint64_t squares;
} tts_moments_t;

/* A core that tests its product on the chip names the kernels that it can fall back to. The test
 * overwrites up to 512 bytes of `scratch`, which is aligned. */
#ifdef TTS_FALLBACK_KERNELS
bool tts_self_test(void *scratch);
#else
#define TTS_FALLBACK_KERNELS TTS_KERNELS
#define tts_self_test(scratch) true
#endif

/* Runs once for a block of columns, before each block of rows is multiplied with it. A core that
 * copies all the columns into `work` goes through them in order, so `work` may overlap the input
 * if it starts TTS_TILE_COLUMNS columns before it. With int8 weights and TTS_KEEPING_COLUMNS
 * columns or more, `work` starts with room for a tile of weights too, as int16. */
void tts_prepare(const tts_product_t *product);
void tts_multiply(const tts_product_t *product);
void tts_rescale(const tts_rescale_t *job);

/* One column of a depthwise convolution. Weights are [tap][channel]. */
void tts_depthwise(int32_t *sums, const int16_t *input, const int16_t *weights, int32_t taps,
                   int32_t channels);

/* Over exactly `count` values, without padding. */
void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count);

/* sums = input * gain - offset, modulo 2^32. */
void tts_standardize(int32_t *sums, const int16_t *input, int32_t count, uint32_t gain,
                     uint32_t offset);

/* Interpolates a table with an entry every 2^shift inputs. `middle` is the entry for zero, and
 * neighbours differ by less than 2^15. */
void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift);

/* The same for one value, given the entry below it. */
TTS_INLINE int16_t tts_interpolate(int32_t value, const int16_t entry[2], int32_t shift) {
    const int32_t spacing = (int32_t)1 << shift;
    const int32_t rise = (entry[1] - entry[0]) * (value & (spacing - 1));
    return (int16_t)(entry[0] + ((rise + spacing / 2) >> shift));
}

/* The slope is Q15, and not negative. */
void tts_leaky(int16_t *output, const int16_t *input, int32_t count, int32_t slope);

/* The gains are Q14, and within int16. The output may be either input. */
void tts_add(int16_t *output, const int16_t *first, const int16_t *second, int32_t count,
             int32_t first_gain, int32_t second_gain);

#endif

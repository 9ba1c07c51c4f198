#include "tts_kernels.h"

#include <stddef.h>

#ifndef TTS_TUNED_PREPARE
void tts_prepare(const tts_product_t *product) {
    (void)product;
}
#endif

#ifndef TTS_TUNED_MULTIPLY
/* Columns that share each load of a weight. On x86, clang multiplies and adds 16-bit pairs in one
 * instruction only if they are not shared, and fills whole vectors with them only if told to. */
#if defined(__clang__) && defined(__AVX2__)
#define TTS_SHARED_COLUMNS 1
#define TTS_BY_SIXTEENS                                                                            \
    _Pragma("clang loop vectorize_width(16) interleave_count(1) unroll(disable)")
#else
#define TTS_SHARED_COLUMNS 4
#define TTS_BY_SIXTEENS
#endif

/* Whether each row is stored whole and as it is, which is so unless the build is for a core. */
#define TTS_PLAIN_ROWS (TTS_TILE_ROWS == 1 && TTS_WEIGHT_OFFSET == 0)

/* Copies one row out of its tile, as int16. */
TTS_INLINE void tts_copy_row(int16_t *restrict row, const void *weights, int32_t index,
                             int32_t depth, bool wide) {
    const int32_t piece = wide ? TTS_WIDE_TILE_DEPTH : TTS_TILE_DEPTH;
    const int32_t within = index % TTS_TILE_ROWS;
    ptrdiff_t at = (index - within) * depth + within * piece;
    for (const int16_t *end = row + depth; row != end; row += piece, at += TTS_TILE_ROWS * piece) {
        for (int32_t i = 0; i < piece; i++) {
            row[i] = wide ? (int16_t)(((const uint16_t *)weights)[at + i] - 256 * TTS_WEIGHT_OFFSET)
                          : (int8_t)(((const uint8_t *)weights)[at + i] - TTS_WEIGHT_OFFSET);
        }
    }
}

/* One row of int16 or int8, with `count` columns: one or four. */
TTS_INLINE void tts_multiply_row(int32_t *sums, const tts_product_t *product, const void *row,
                                 int32_t column, int count, bool wide) {
    const ptrdiff_t stride = product->stride;
    const ptrdiff_t length = product->run_length / TTS_DEPTH_MULTIPLE * TTS_DEPTH_MULTIPLE;
    const int16_t *input = product->input + column * stride;
    int32_t a = 0, b = 0, c = 0, d = 0;
    for (int32_t run = 0; run < product->runs; run++, input += product->run_stride) {
        TTS_BY_SIXTEENS
        for (ptrdiff_t i = 0; i < length; i++) {
            const ptrdiff_t at = run * length + i;
            const int16_t weight = wide ? ((const int16_t *)row)[at] : ((const int8_t *)row)[at];
            a += weight * input[i];
            if (count == 4) {
                b += weight * input[i + stride];
                c += weight * input[i + 2 * stride];
                d += weight * input[i + 3 * stride];
            }
        }
    }
    sums += column * TTS_BLOCK_ROWS;
    sums[0] = a;
    if (count == 4) {
        sums[TTS_BLOCK_ROWS] = b;
        sums[2 * TTS_BLOCK_ROWS] = c;
        sums[3 * TTS_BLOCK_ROWS] = d;
    }
}

/* Takes a copy of the product, so that the compiler knows that no store changes it. */
TTS_INLINE void tts_multiply_rows(tts_product_t product, int32_t runs, bool wide) {
    const int32_t depth = runs * product.run_length;
    product.runs = runs;
    for (int32_t index = 0; index < product.rows; index++) {
        const void *row = (const int8_t *)product.weights + (index * depth << wide);
        if (!TTS_PLAIN_ROWS) {
            tts_copy_row(product.work, product.weights, index, depth, wide);
            row = product.work;
        }
        const bool wide_row = wide || !TTS_PLAIN_ROWS;
        int32_t column = 0;
        for (; TTS_SHARED_COLUMNS == 4 && column + 4 <= product.columns; column += 4) {
            tts_multiply_row(product.sums + index, &product, row, column, 4, wide_row);
        }
        for (; column < product.columns; column++) {
            tts_multiply_row(product.sums + index, &product, row, column, 1, wide_row);
        }
    }
}

void tts_multiply(const tts_product_t *product) {
    if (product->wide) {
        tts_multiply_rows(*product, product->runs, true);
    } else if (product->runs > 1) {
        tts_multiply_rows(*product, product->runs, false);
    } else {
        tts_multiply_rows(*product, 1, false);
    }
}
#endif

#ifndef TTS_TUNED_RESCALE
TTS_INLINE void tts_rescale_block(const tts_rescale_t *job, bool adds, bool wraps) {
    const int16_t *restrict multipliers = job->multipliers;
    const int32_t *restrict biases = job->biases;
    const int32_t rows = job->rows, gain = job->other_gain, shift = job->shift;
    for (int32_t column = 0; column < job->columns; column++) {
        const int32_t *restrict sums = job->sums + column * TTS_BLOCK_ROWS;
        const int16_t *other = adds ? job->other + column * job->stride : NULL;
        int16_t *output = job->output + column * job->stride;
        for (int32_t row = 0; row < rows; row++) {
            int32_t value = tts_scale(sums[row], multipliers[row]) + biases[row];
            if (adds) {
                value += other[row] * gain;
            }
            output[row] = (int16_t)(wraps ? value >> shift : tts_saturate(value >> shift));
        }
    }
}

void tts_rescale(const tts_rescale_t *job) {
    if (job->other) {
        tts_rescale_block(job, true, false);
    } else if (job->wraps) {
        tts_rescale_block(job, false, true);
    } else {
        tts_rescale_block(job, false, false);
    }
}
#endif

#ifndef TTS_TUNED_DEPTHWISE
void tts_depthwise(int32_t *restrict sums, const int16_t *input, const int16_t *weights,
                   int32_t taps, int32_t channels) {
    for (int32_t channel = 0; channel < channels; channel++) {
        sums[channel] = weights[channel] * input[channel];
    }
    for (int32_t at = channels; at < taps * channels; at += channels) {
        for (int32_t channel = 0; channel < channels; channel++) {
            sums[channel] += weights[at + channel] * input[at + channel];
        }
    }
}
#endif

#ifndef TTS_TUNED_MOMENTS
void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count) {
    int32_t sum = 0;
    uint64_t squares = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += input[i];
        squares += (uint32_t)(input[i] * input[i]);
    }
    moments->sum = sum;
    moments->squares = squares;
}
#endif

#ifndef TTS_TUNED_STANDARDIZE
void tts_standardize(int32_t *sums, const int16_t *input, int32_t count, uint32_t gain,
                     uint32_t offset) {
    for (int32_t i = 0; i < count; i++) {
        sums[i] = (int32_t)((uint32_t)input[i] * gain - offset);
    }
}
#endif

#ifndef TTS_TUNED_LOOK_UP
void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    for (int32_t i = 0; i < count; i++) {
        output[i] = tts_interpolate(input[i], middle, shift);
    }
}
#endif

#ifndef TTS_TUNED_LEAKY
void tts_leaky(int16_t *output, const int16_t *input, int32_t count, int32_t slope) {
    for (int32_t i = 0; i < count; i++) {
        output[i] = (int16_t)tts_max(input[i], (input[i] * slope + (1 << 14)) >> 15);
    }
}
#endif

#ifndef TTS_TUNED_ADD
void tts_add(int16_t *output, const int16_t *first, const int16_t *second, int32_t count,
             int32_t first_gain, int32_t second_gain) {
    for (int32_t i = 0; i < count; i++) {
        const int32_t sum = first[i] * first_gain + second[i] * second_gain;
        output[i] = (int16_t)TTS_SHIFT_AND_SATURATE(sum + (1 << 13), 14);
    }
}
#endif

#include "tts_kernels.h"

#include <stddef.h>

#ifndef TTS_TUNED_PREPARE
void tts_prepare(const tts_product_t *product) {
    (void)product;
}
#endif

/* The product has two forms, since each compiler vectorises only one of them well. */
#if defined(TTS_TUNED_MULTIPLY)
#elif defined(__clang__) && defined(__AVX2__) && TTS_TILE_ROWS == 8 && TTS_TILE_DEPTH == 4 &&      \
    TTS_WIDE_TILE_DEPTH == 4 && TTS_TILE_COLUMNS == 4 && !TTS_WEIGHT_OFFSET
/* A whole tile at a time. Clang makes vector instructions of the loops over lanes, as long as it
 * does not unroll them first. Where it cannot, as under a sanitizer, they are merely slower. */
#pragma clang diagnostic ignored "-Wpass-failed"
// clang-format off
#define TTS_EACH_LANE(lane, count)                                                                 \
    _Pragma(TTS_PRAGMA_TEXT(                                                                       \
        clang loop unroll(disable) vectorize(assume_safety) vectorize_width(count)))               \
    for (int lane = 0; lane < count; lane++)
// clang-format on

/* Adds the products of four weights of each of four rows, with four inputs, to two sums a row. */
TTS_INLINE void tts_multiply_piece(uint32_t sums[8], const void *weights, const int16_t *input,
                                   bool wide) {
    union {
        uint64_t copies[4];
        int16_t values[16];
    } inputs;
    int32_t products[16];
    uint64_t four;
    __builtin_memcpy(&four, input, sizeof four);
    TTS_EACH_LANE(i, 4) {
        inputs.copies[i] = four;
    }
    TTS_EACH_LANE(i, 16) {
        products[i] = inputs.values[i] *
                      (wide ? ((const int16_t *)weights)[i] : ((const int8_t *)weights)[i]);
    }
    TTS_EACH_LANE(i, 8) {
        sums[i] += (uint32_t)products[2 * i] + (uint32_t)products[2 * i + 1];
    }
}

TTS_INLINE void tts_multiply_rows(tts_product_t product, bool wide) {
    const ptrdiff_t stride = product.stride;
    for (int32_t column = 0; column < product.columns; column += 4) {
        const int8_t *weights = product.weights;
        for (int32_t row = 0; row < product.rows; row += 8) {
            const int16_t *input = product.input + column * stride;
            uint32_t sums[4][16] = {{0}};
            for (int32_t run = 0; run < product.runs; run++, input += product.run_stride) {
                for (ptrdiff_t at = 0; at < product.run_length; at += 4, weights += 32 << wide) {
                    TTS_UNROLLED(4)
                    for (int i = 0; i < 4; i++) {
                        const int16_t *four = input + i * stride + at;
                        tts_multiply_piece(sums[i], weights, four, wide);
                        tts_multiply_piece(sums[i] + 8, weights + (16 << wide), four, wide);
                    }
                }
            }
            TTS_UNROLLED(4)
            for (int i = 0; i < 4; i++) {
                int32_t *result = product.sums + (column + i) * TTS_BLOCK_ROWS + row;
                TTS_EACH_LANE(j, 8) {
                    result[j] = (int32_t)(sums[i][2 * j] + sums[i][2 * j + 1]);
                }
            }
        }
    }
}
#else
/* A row at a time, for any order of the weights. This copies one out of its tile. */
TTS_INLINE void tts_copy_row(void *restrict row, const void *restrict weights, int32_t index,
                             int32_t depth, bool wide) {
    const int32_t piece = wide ? TTS_WIDE_TILE_DEPTH : TTS_TILE_DEPTH;
    const int32_t within = index % TTS_TILE_ROWS;
    ptrdiff_t from = (index - within) * depth + within * piece;
    for (ptrdiff_t to = 0; to < depth; to += piece, from += TTS_TILE_ROWS * piece) {
        for (int32_t i = 0; i < piece; i++) {
            if (wide) {
                const int32_t stored = ((const uint16_t *)weights)[from + i];
                ((uint16_t *)row)[to + i] = (uint16_t)(stored - 256 * TTS_WEIGHT_OFFSET);
            } else {
                const int32_t stored = ((const uint8_t *)weights)[from + i];
                ((uint8_t *)row)[to + i] = (uint8_t)(stored - TTS_WEIGHT_OFFSET);
            }
        }
    }
}

/* That row with one column or four, which then share each load of a weight. */
TTS_INLINE void tts_multiply_row(int32_t *sums, const tts_product_t *product, int32_t column,
                                 int count, bool wide) {
    const ptrdiff_t stride = product->stride;
    const ptrdiff_t length = product->run_length / TTS_DEPTH_MULTIPLE * TTS_DEPTH_MULTIPLE;
    const int16_t *input = product->input + column * stride;
    const void *row = product->work;
    int32_t a = 0, b = 0, c = 0, d = 0;
    for (int32_t run = 0; run < product->runs; run++, input += product->run_stride) {
        for (ptrdiff_t i = 0, at = run * length; i < length; i++, at++) {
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

TTS_INLINE void tts_multiply_rows(tts_product_t product, bool wide) {
    for (int32_t row = 0; row < product.rows; row++) {
        tts_copy_row(product.work, product.weights, row, product.runs * product.run_length, wide);
        int32_t column = 0;
        for (; column + 4 <= product.columns; column += 4) {
            tts_multiply_row(product.sums + row, &product, column, 4, wide);
        }
        for (; column < product.columns; column++) {
            tts_multiply_row(product.sums + row, &product, column, 1, wide);
        }
    }
}
#endif

#ifndef TTS_TUNED_MULTIPLY
/* Passes a copy of the product, so that the compiler knows that no store changes it. */
void tts_multiply(const tts_product_t *product) {
    if (product->wide) {
        tts_multiply_rows(*product, true);
    } else {
        tts_multiply_rows(*product, false);
    }
}
#endif

#ifndef TTS_TUNED_RESCALE
TTS_INLINE void tts_rescale_block(tts_rescale_t job, const int16_t *others, bool wraps) {
    const int16_t *restrict multipliers = job.multipliers;
    const int32_t *restrict biases = job.biases;
    for (int32_t column = 0; column < job.columns; column++) {
        const int32_t *restrict sums = job.sums + column * TTS_BLOCK_ROWS;
        const ptrdiff_t first = column * job.stride;
        for (int32_t row = 0; row < job.rows; row++) {
            int32_t value = tts_scale(sums[row], multipliers[row]) + biases[row];
            if (others) {
                value += others[first + row] * job.other_gain;
            }
            value >>= job.shift;
            job.output[first + row] = (int16_t)(wraps ? value : tts_saturate(value));
        }
    }
}

void tts_rescale(const tts_rescale_t *job) {
    if (job->wraps) {
        tts_rescale_block(*job, NULL, true);
    } else if (!job->other) {
        tts_rescale_block(*job, NULL, false);
    } else if (job->other == job->output) { /* compilers vectorise this overlap only if shown it */
        tts_rescale_block(*job, job->output, false);
    } else {
        tts_rescale_block(*job, job->other, false);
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
typedef struct {
    int16_t around[2];
} tts_entries_t;

void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    /* Fetching the entries first leaves a loop that compilers can vectorise. */
    for (int32_t at = 0; at < count; at += TTS_CHANNEL_MULTIPLE) {
        tts_entries_t entries[TTS_CHANNEL_MULTIPLE];
        int16_t values[TTS_CHANNEL_MULTIPLE];
        for (int32_t i = 0; i < TTS_CHANNEL_MULTIPLE; i++) {
            values[i] = input[at + i];
            entries[i] = *(const tts_entries_t *)(middle + (values[i] >> shift));
        }
        for (int32_t i = 0; i < TTS_CHANNEL_MULTIPLE; i++) {
            output[at + i] = tts_interpolate(values[i], entries[i].around, shift);
        }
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

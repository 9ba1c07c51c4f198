/* The kernels around the dense ones, two channels at a time. */
#include "tts_kernels.h"

#ifdef TTS_CORE_DSP

TTS_INLINE int32_t tts_pack_pair(int32_t bottom, int32_t top) {
    int32_t pair;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(pair) : "r"(bottom), "r"(top));
    return pair;
}

/* What two rows need to be rescaled. */
typedef struct {
    int32_t multipliers, biases[2], shift;
} tts_two_rows_t;

TTS_INLINE tts_two_rows_t tts_two_rows(const tts_pair_t *multipliers, const int32_t *biases,
                                       int32_t shift) {
    return (tts_two_rows_t){*multipliers, {biases[0], biases[1]}, shift};
}

TTS_INLINE int32_t tts_rescale_pair(const tts_two_rows_t *rows, const int32_t *sums,
                                    const int16_t *other, int32_t gain, bool adds, bool wraps) {
    int32_t bottom, top;
    __asm__("ldrd %0, %1, %2" : "=r"(bottom), "=r"(top) : "Q"(*(const int32_t (*)[2])sums));
    bottom = TTS_DSP3("smlawb", bottom, rows->multipliers, rows->biases[0]);
    top = TTS_DSP3("smlawt", top, rows->multipliers, rows->biases[1]);
    if (adds) {
        bottom = TTS_DSP3("smlabb", *(const tts_pair_t *)other, gain, bottom);
        top = TTS_DSP3("smlatb", *(const tts_pair_t *)other, gain, top);
    }
    bottom >>= rows->shift;
    top >>= rows->shift;
    return wraps ? tts_pack_pair(bottom, top)
                 : tts_pack_pair(tts_saturate(bottom), tts_saturate(top));
}

/* Down the columns, so that two rows' constants stay in registers. */
TTS_INLINE void tts_rescale_block(const tts_rescale_t *job, bool adds, bool wraps) {
    const int32_t gain = job->other_gain, stride = job->stride, count = job->columns;
    for (int32_t row = 0; row < job->rows; row += 2) {
        const tts_two_rows_t rows = tts_two_rows((const tts_pair_t *)(job->multipliers + row),
                                                 job->biases + row, job->shift);
        const int32_t *sums = job->sums + row, *end = sums + count * TTS_BLOCK_ROWS;
        const int16_t *other = adds ? job->other + row : NULL;
        int16_t *output = job->output + row;
        int32_t at = 0;
        do {
            *(tts_pair_t *)(output + at) =
                tts_rescale_pair(&rows, sums, adds ? other + at : NULL, gain, adds, wraps);
            at += stride;
        } while ((sums += TTS_BLOCK_ROWS) != end);
    }
}

static void tts_rescale_column(const tts_rescale_t *job) {
    const tts_pair_t *multipliers = (const tts_pair_t *)job->multipliers;
    const int32_t *sums = job->sums, *biases = job->biases, shift = job->shift;
    tts_pair_t *output = (tts_pair_t *)job->output, *end = output + job->rows / 2;
    do {
        const tts_two_rows_t rows = tts_two_rows(multipliers++, biases, shift);
        *output++ = tts_rescale_pair(&rows, sums, NULL, 0, false, false);
        sums += 2, biases += 2;
    } while (output != end);
}

void tts_rescale(const tts_rescale_t *job) {
    if (job->other) {
        tts_rescale_block(job, true, false);
    } else if (job->wraps) {
        tts_rescale_block(job, false, true);
    } else if (job->columns > 1) {
        tts_rescale_block(job, false, false);
    } else {
        tts_rescale_column(job);
    }
}

TTS_INLINE void tts_depthwise_taps(int32_t *sums, const int16_t *input, const int16_t *weights,
                                   int32_t taps, int32_t channels) {
    for (const int16_t *end = input + channels; input != end; input += 2, weights += 2) {
        int32_t bottom = 0, top = 0;
        TTS_UNROLLED(7)
        for (int32_t tap = 0; tap < taps; tap++) {
            const int32_t values = *(const tts_pair_t *)(input + tap * channels);
            const int32_t factors = *(const tts_pair_t *)(weights + tap * channels);
            bottom = TTS_DSP3("smlabb", values, factors, bottom);
            top = TTS_DSP3("smlatt", values, factors, top);
        }
        *sums++ = bottom;
        *sums++ = top;
    }
}

void tts_depthwise(int32_t *sums, const int16_t *input, const int16_t *weights, int32_t taps,
                   int32_t channels) {
    if (taps == 7) { /* as in every published voice */
        tts_depthwise_taps(sums, input, weights, 7, channels);
    } else {
        tts_depthwise_taps(sums, input, weights, taps, channels);
    }
}

void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count) {
    int32_t sum = count & 1 ? input[count - 1] : 0;
    int64_t squares = sum * sum;
    const tts_pair_t *pair = (const tts_pair_t *)input;
    for (const tts_pair_t *end = pair + count / 2; pair != end; pair++) {
        sum = TTS_DSP3("smlad", *pair, 0x10001, sum);
        __asm__("smlald %Q0, %R0, %1, %1" : "+r"(squares) : "r"(*pair));
    }
    moments->sum = sum;
    moments->squares = (uint64_t)squares;
}

#ifdef TTS_TUNED_LOOK_UP
/* One load, unaligned half the time, fetches both entries, and one SMLAD weighs them. */
TTS_INLINE int16_t tts_interpolate(int32_t value, const int16_t *middle, int32_t shift) {
    const int32_t spacing = (int32_t)1 << shift;
    const int32_t weights = TTS_DSP3("mla", value & (spacing - 1), 0xFFFF, spacing);
    int32_t entries;
    __builtin_memcpy(&entries, middle + (value >> shift), sizeof entries);
    return (int16_t)(TTS_DSP3("smlad", entries, weights, spacing >> 1) >> shift);
}

void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    const int16_t *end = input + count;
    do {
        *output++ = tts_interpolate(*input++, middle, shift);
        *output++ = tts_interpolate(*input++, middle, shift);
    } while (input != end);
}
#endif

void tts_leaky(int16_t *output, const int16_t *input, int32_t count, int32_t slope) {
    const tts_pair_t *pair = (const tts_pair_t *)input, *end = pair + count / 2;
    tts_pair_t *result = (tts_pair_t *)output;
    do {
        const int32_t values = *pair++;
        int32_t bottom = TTS_DSP3("smlabb", values, slope, 1 << 14);
        int32_t top = TTS_DSP3("smlatb", values, slope, 1 << 14) * 2;
        __asm__("pkhtb  %0, %1, %0, asr #15 \n"
                "ssub16 %1, %2, %0          \n"
                "sel    %0, %2, %0"
                : "+&r"(bottom), "+&r"(top)
                : "r"(values)
                : "cc");
        *result++ = bottom;
    } while (pair != end);
}

void tts_add(int16_t *output, const int16_t *first, const int16_t *second, int32_t count,
             int32_t first_gain, int32_t second_gain) {
    const int32_t both = tts_pack_pair(first_gain, second_gain);
    const int16_t *end = first + count;
    do {
        const int32_t sum = TTS_DSP3("smlad", tts_pack_pair(*first++, *second++), both, 1 << 13);
        *output++ = (int16_t)TTS_SHIFT_AND_SATURATE(sum, 14);
    } while (first != end);
}

#endif

/* Loops for cores without vectors. They take TTS_CHANNEL_MULTIPLE channels at once, which share
 * the work of counting and addressing. */
#include "tts_kernels.h"

#ifdef TTS_SCALAR_LOOPS

#define TTS_GROUP TTS_CHANNEL_MULTIPLE
#define TTS_EACH_IN_GROUP(i) TTS_UNROLLED(4) for (int32_t i = 0; i < TTS_GROUP; i++)

/* Down the columns, so that the rows' constants stay in registers. */
TTS_INLINE void tts_rescale_block(const tts_rescale_t *shared, int32_t columns, bool adds,
                                  bool wraps) {
    const tts_rescale_t job = *shared; /* no store can change a copy */
    for (int32_t row = 0; row < job.rows; row += TTS_GROUP) {
        int32_t multipliers[TTS_GROUP], biases[TTS_GROUP];
        TTS_EACH_IN_GROUP(i) {
            multipliers[i] = job.multipliers[row + i];
            biases[i] = job.biases[row + i];
        }
        const int32_t *sums = job.sums + row, *end = sums + columns * TTS_BLOCK_ROWS;
        int32_t at = row;
        do {
            TTS_EACH_IN_GROUP(i) {
                int32_t value = tts_scale_add(sums[i], multipliers[i], biases[i]);
                value += adds ? job.other[at + i] * job.other_gain : 0;
                value >>= job.shift;
                job.output[at + i] = (int16_t)(wraps ? value : tts_saturate(value));
            }
            at += job.stride;
        } while ((sums += TTS_BLOCK_ROWS) != end);
    }
}

void tts_rescale(const tts_rescale_t *job) {
    if (job->other) {
        tts_rescale_block(job, job->columns, true, false);
    } else if (job->wraps) {
        tts_rescale_block(job, job->columns, false, true);
    } else if (job->columns > 1) {
        tts_rescale_block(job, job->columns, false, false);
    } else {
        tts_rescale_block(job, 1, false, false);
    }
}

void tts_depthwise(int32_t *sums, const int16_t *input, const int16_t *weights, int32_t taps,
                   int32_t channels) {
    const int32_t count = taps * channels;
    for (const int32_t *end = sums + channels; sums != end; sums += TTS_GROUP) {
        int32_t totals[TTS_GROUP] = {0};
        const int16_t *last = input + count;
        do {
            TTS_EACH_IN_GROUP(i) {
                totals[i] += weights[i] * input[i];
            }
            weights += channels;
        } while ((input += channels) != last);
        TTS_EACH_IN_GROUP(i) {
            sums[i] = totals[i];
        }
        input += TTS_GROUP - count, weights += TTS_GROUP - count;
    }
}

void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count) {
    int32_t sum = count & 1 ? input[count - 1] : 0;
    uint64_t squares = (uint32_t)(sum * sum);
    for (const int16_t *end = input + (count & ~1); input != end; input += 2) {
        sum += input[0] + input[1];
        squares += (uint32_t)(input[0] * input[0]) + (uint32_t)(input[1] * input[1]);
    }
    moments->sum = sum;
    moments->squares = squares;
}

void tts_standardize(int32_t *sums, const int16_t *input, int32_t count, uint32_t gain,
                     uint32_t offset) {
    const int32_t *end = sums + count;
    do {
        TTS_EACH_IN_GROUP(i) {
            sums[i] = (int32_t)((uint32_t)input[i] * gain - offset);
        }
        input += TTS_GROUP;
    } while ((sums += TTS_GROUP) != end);
}

void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    const int16_t *end = input + count;
    do {
        TTS_EACH_IN_GROUP(i) {
            output[i] = tts_interpolate(input[i], middle + (input[i] >> shift), shift);
        }
        output += TTS_GROUP;
    } while ((input += TTS_GROUP) != end);
}

#endif

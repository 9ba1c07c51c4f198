/* Changes the sample rate by up / down, with a polyphase filter that mcu-gen designs.
 *
 * Output k lies at input time k * down / up, so there is no delay. n inputs give
 * ceil(n * up / down) outputs, the same however they are cut into blocks. The functions are inline,
 * so that the compiler fits each use to its constant filter.
 *
 * The caller owns the window: int16_t[taps + block], for blocks of at least taps / 2 samples. */
#ifndef TTS_RESAMPLER_H
#define TTS_RESAMPLER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __GNUC__
#define TTS_RESAMPLER_INLINE static inline __attribute__((always_inline, unused))
#else
#define TTS_RESAMPLER_INLINE static inline
#endif

#if defined(__clang__)
#define TTS_UNROLL_FILTER _Pragma("unroll 24")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define TTS_UNROLL_FILTER _Pragma("GCC unroll 24")
#else
#define TTS_UNROLL_FILTER
#endif

#define TTS_FILTER_BITS 14 /* a coefficient of 1.0 is 1 << 14 */

typedef struct {
    int32_t up, down;
    int32_t taps;                /* for each output; even */
    bool keeps_input;            /* an output that falls on an input sample is that sample */
    const int16_t *coefficients; /* a row of taps for each of the `up` phases */
} tts_filter_t;

typedef struct {
    uint16_t phase; /* how far the next output lies past an input sample, in steps of 1 / up */
    uint16_t first; /* in the window: the first sample that the next output reads */
    uint16_t end;
} tts_resampler_t;

/* No sum can overflow: each row's absolute sum is checked when the filter is designed. */
TTS_RESAMPLER_INLINE int16_t tts_convolve(const tts_filter_t *filter, const int16_t *samples,
                                          int32_t phase) {
    /* A filter that doubles the rate computes only its second row, which is symmetric. */
    const bool half_band = filter->up == 2 && filter->keeps_input;
    const int32_t taps = filter->taps;
    const int16_t *row = filter->coefficients + (half_band ? 1 : phase) * taps;
    int32_t sum = 1 << (TTS_FILTER_BITS - 1);
#if defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED)
    typedef struct __attribute__((packed, may_alias)) {
        int32_t both;
    } tts_two_taps_t;
    TTS_UNROLL_FILTER
    for (int32_t i = 0; i < taps; i += 2) {
        const int32_t x = ((const tts_two_taps_t *)(samples + i))->both;
        const int32_t h = ((const tts_two_taps_t *)(row + i))->both;
        /* Volatile keeps the compiler from loading every tap first, and spilling them. */
        __asm__ volatile("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(x), "r"(h));
    }
    __asm__("ssat %0, #16, %0, asr %1" : "+r"(sum) : "I"(TTS_FILTER_BITS));
    return (int16_t)sum;
#else
    TTS_UNROLL_FILTER
    for (int32_t i = 0; i < taps / 2; i++) {
        const int32_t j = taps - 1 - i;
        sum += half_band ? (samples[i] + samples[j]) * row[i]
                         : samples[i] * row[i] + samples[j] * row[j];
    }
    sum >>= TTS_FILTER_BITS;
    return (int16_t)(sum < INT16_MIN ? INT16_MIN : sum > INT16_MAX ? INT16_MAX : sum);
#endif
}

/* Returns the output that lies `phase` steps past the middle of the `taps` samples. */
TTS_RESAMPLER_INLINE int16_t tts_filter_output(const tts_filter_t *filter, const int16_t *samples,
                                               int32_t phase) {
    return filter->keeps_input && phase == 0 ? samples[filter->taps / 2 - 1]
                                             : tts_convolve(filter, samples, phase);
}

/* Returns where the next block of input goes. Call it only once tts_resample has run out. */
TTS_RESAMPLER_INLINE int16_t *tts_resampler_input(tts_resampler_t *state, int16_t *window) {
    const int32_t kept = state->end - state->first;
    for (int32_t i = 0; i < kept; i++) {
        window[i] = window[state->first + i];
    }
    state->first = 0;
    state->end = (uint16_t)kept;
    return window + kept;
}

/* Says how many samples were written at tts_resampler_input. */
TTS_RESAMPLER_INLINE void tts_resampler_add(tts_resampler_t *state, int32_t count) {
    state->end = (uint16_t)(state->end + count);
}

TTS_RESAMPLER_INLINE void tts_resampler_pad(tts_resampler_t *state, int16_t *window,
                                            int32_t count) {
    int16_t *zeros = tts_resampler_input(state, window);
    for (int32_t i = 0; i < count; i++) {
        zeros[i] = 0;
    }
    tts_resampler_add(state, count);
}

/* Starts a stream, with silence before it. */
TTS_RESAMPLER_INLINE void tts_resampler_start(const tts_filter_t *filter, tts_resampler_t *state,
                                              int16_t *window) {
    state->phase = state->first = state->end = 0;
    tts_resampler_pad(state, window, filter->taps / 2 - 1);
}

/* Ends the stream, in place of a block of input. tts_resample then gives the last outputs. */
TTS_RESAMPLER_INLINE void tts_resampler_finish(const tts_filter_t *filter, tts_resampler_t *state,
                                               int16_t *window) {
    tts_resampler_pad(state, window, filter->taps / 2);
}

/* Writes up to `capacity` samples, and returns how many. Fewer means that it needs input. */
TTS_RESAMPLER_INLINE int32_t tts_resample(const tts_filter_t *filter, tts_resampler_t *state,
                                          const int16_t *window, int16_t *pcm, int32_t capacity) {
    const int32_t up = filter->up, down = filter->down, taps = filter->taps;
    const int32_t starts = state->end - state->first - taps + 1;
    const int32_t possible = starts > 0 ? (starts * up - state->phase + down - 1) / down : 0;
    const int32_t count = possible < capacity ? possible : capacity;
    const int16_t *samples = window + state->first;
    int32_t phase = state->phase;
    for (const int16_t *end = pcm + count; pcm != end; pcm++) {
        *pcm = tts_filter_output(filter, samples, phase);
        samples += down / up;
        phase += down % up;
        if (phase >= up) {
            phase -= up;
            samples++;
        }
    }
    state->first = (uint16_t)(samples - window);
    state->phase = (uint16_t)phase;
    return count;
}

#endif

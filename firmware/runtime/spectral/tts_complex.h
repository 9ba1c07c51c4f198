/* Complex arithmetic in fixed point. */
#ifndef TTS_COMPLEX_H
#define TTS_COMPLEX_H

#include "tts_math.h"

typedef struct {
    int32_t re, im;
} tts_complex_t;

TTS_INLINE tts_complex_t tts_plus(tts_complex_t a, tts_complex_t b) {
    return (tts_complex_t){a.re + b.re, a.im + b.im};
}

TTS_INLINE tts_complex_t tts_minus(tts_complex_t a, tts_complex_t b) {
    return (tts_complex_t){a.re - b.re, a.im - b.im};
}

TTS_INLINE tts_complex_t tts_times_i(tts_complex_t a) {
    return (tts_complex_t){-a.im, a.re};
}

TTS_INLINE tts_complex_t tts_conjugate(tts_complex_t a) {
    return (tts_complex_t){a.re, -a.im};
}

TTS_INLINE tts_complex_t tts_shifted(tts_complex_t a, int bits) {
    return (tts_complex_t){a.re >> bits, a.im >> bits};
}

/* The factors are Q15, so the result is halved too. */
TTS_INLINE tts_complex_t tts_half_rotated(tts_complex_t a, int32_t cosine, int32_t sine) {
    return (tts_complex_t){tts_scale(a.re, cosine) - tts_scale(a.im, sine),
                           tts_scale_add(a.re, sine, tts_scale(a.im, cosine))};
}

/* The four-point inverse transform, in place. */
TTS_INLINE void tts_butterfly(tts_complex_t *a, tts_complex_t *b, tts_complex_t *c,
                              tts_complex_t *d) {
    const tts_complex_t even_sum = tts_plus(*a, *c), even_step = tts_minus(*a, *c);
    const tts_complex_t odd_sum = tts_plus(*b, *d), odd_step = tts_times_i(tts_minus(*b, *d));
    *a = tts_plus(even_sum, odd_sum);
    *b = tts_plus(even_step, odd_step);
    *c = tts_minus(even_sum, odd_sum);
    *d = tts_minus(even_step, odd_step);
}

/* The radix-4 butterfly of the points at `p` and at one, two and three times `span` after it. */
TTS_INLINE void tts_join_points(tts_complex_t *p, int32_t span, const int32_t twiddle[6]) {
    tts_complex_t a = tts_shifted(p[0], 1);
    tts_complex_t b = tts_half_rotated(p[span], twiddle[0], twiddle[1]);
    tts_complex_t c = tts_half_rotated(p[2 * span], twiddle[2], twiddle[3]);
    tts_complex_t d = tts_half_rotated(p[3 * span], twiddle[4], twiddle[5]);
    tts_butterfly(&a, &b, &c, &d);
    p[0] = a, p[span] = b, p[2 * span] = c, p[3 * span] = d;
}

#endif

#include "tts_spectral.h"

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

TTS_INLINE tts_complex_t tts_halved(tts_complex_t a) {
    return (tts_complex_t){a.re >> 1, a.im >> 1};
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

#ifndef TTS_TUNED_SPECTRUM
TTS_INLINE tts_complex_t tts_bin(int32_t attenuation, int32_t phase) {
    const uint32_t below = (uint32_t)tts_max(attenuation, 0);
    const uint32_t magnitude = (uint32_t)tts_magnitudes[below % 1024] << 10 >> below / 1024;
    const int16_t *sine = tts_sine + (phase & (TTS_TURN - 1));
    return (tts_complex_t){tts_scale((int32_t)magnitude, sine[TTS_TURN / 4]),
                           tts_scale((int32_t)magnitude, sine[0])};
}

void tts_spectrum(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    const int32_t first = tts_bin(attenuations[0], phases[0]).re;
    const int32_t last = tts_bin(attenuations[TTS_POINTS], phases[TTS_POINTS]).re;
    points[0] = tts_halved((tts_complex_t){first + last, first - last});
    for (int32_t low = 1, high = TTS_POINTS - 1; low <= high; low++, high--) {
        const tts_complex_t a = tts_bin(attenuations[low], phases[low]);
        const tts_complex_t b = tts_conjugate(tts_bin(attenuations[high], phases[high]));
        const int16_t *sine = tts_sine + 2 * low;
        const tts_complex_t even = tts_halved(tts_plus(a, b));
        const tts_complex_t odd =
            tts_times_i(tts_half_rotated(tts_minus(a, b), sine[TTS_TURN / 4], sine[0]));
        points[tts_point_order[low]] = tts_plus(even, odd);
        points[tts_point_order[high]] = tts_conjugate(tts_minus(even, odd));
    }
}
#endif

#ifndef TTS_TUNED_FIRST_PASS
/* Rotates by an eighth of a turn. */
TTS_INLINE tts_complex_t tts_diagonal(tts_complex_t a) {
    const int32_t root_half = 23170;
    return (tts_complex_t){2 * tts_scale(a.re - a.im, root_half),
                           2 * tts_scale(a.re + a.im, root_half)};
}

void tts_first_pass(tts_complex_t *points) {
    for (tts_complex_t *p = points; p != points + TTS_POINTS; p += 8) {
        tts_complex_t a = tts_plus(p[0], p[4]), b = tts_plus(p[1], p[5]);
        tts_complex_t c = tts_plus(p[2], p[6]), d = tts_plus(p[3], p[7]);
        tts_complex_t e = tts_minus(p[0], p[4]), f = tts_diagonal(tts_minus(p[1], p[5]));
        tts_complex_t g = tts_times_i(tts_minus(p[2], p[6])),
                      h = tts_times_i(tts_diagonal(tts_minus(p[3], p[7])));
        tts_butterfly(&a, &b, &c, &d);
        p[0] = a, p[2] = b, p[4] = c, p[6] = d;
        tts_butterfly(&e, &f, &g, &h);
        p[1] = e, p[3] = f, p[5] = g, p[7] = h;
    }
}
#endif

#ifndef TTS_TUNED_RADIX4_PASS
void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        const int16_t *twiddle = twiddles;
        for (tts_complex_t *p = group; p != group + span; p++, twiddle += 6) {
            tts_complex_t a = tts_halved(p[0]);
            tts_complex_t b = tts_half_rotated(p[span], twiddle[0], twiddle[1]);
            tts_complex_t c = tts_half_rotated(p[2 * span], twiddle[2], twiddle[3]);
            tts_complex_t d = tts_half_rotated(p[3 * span], twiddle[4], twiddle[5]);
            tts_butterfly(&a, &b, &c, &d);
            p[0] = a, p[span] = b, p[2 * span] = c, p[3 * span] = d;
        }
    }
}
#endif

#ifndef TTS_TUNED_OVERLAP
void tts_overlap(int32_t *restrict frame, int32_t *restrict pending) {
    for (const int16_t *window = tts_window; window != tts_window + 256; window++) {
        frame[0] = tts_scale_add(frame[0], window[0], pending[0]);
        pending[0] = tts_scale_add(frame[256], window[256], pending[256]);
        pending[256] = tts_scale_add(frame[512], window[512], pending[512]);
        pending[512] = tts_scale(frame[768], window[768]);
        frame++, pending++;
    }
}
#endif

#ifndef TTS_TUNED_FINISH
#ifndef TTS_TUNED_CLIP
TTS_INLINE int32_t tts_clip(int32_t sample) {
    return tts_clamp(sample, -(1 << 25), (1 << 25) - 1);
}
#endif

int32_t tts_finish(int16_t *pcm, const int32_t *samples, int32_t count, int32_t dc,
                   int32_t volume) {
    for (int32_t i = 0; i < count; i++) {
        /* Clipping at four times full scale makes room for four more bits of DC. */
        const int32_t value = tts_clip(samples[i]) * 16 - dc;
        dc = tts_scale_add(value, TTS_DC_LEAK, dc);
        pcm[i] = (int16_t)TTS_SHIFT_AND_SATURATE(tts_scale_add(value, volume, 128), 8);
    }
    return dc;
}
#endif

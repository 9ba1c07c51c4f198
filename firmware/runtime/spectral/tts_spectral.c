#include "tts_spectral.h"

/* The tables hold one octave of magnitudes and half a turn of phases. In the other half of the
 * turn, the magnitude's bits are inverted: that is nearly its negative, and cheaper. */
TTS_INLINE tts_complex_t tts_bin(const int16_t *attenuations, const int16_t *phases,
                                 int32_t index) {
    if (index >= TTS_BINS) {
        return (tts_complex_t){0, 0};
    }
    const uint32_t below = (uint32_t)tts_max(attenuations[index], 0);
    const uint32_t phase = (uint32_t)phases[index], octaves = below / TTS_OCTAVE;
    const int32_t sign = -(int32_t)(phase / (TTS_TURN / 2) % 2);
    const int32_t magnitude = tts_magnitudes[below % TTS_OCTAVE / 2] ^ sign;
    const int16_t *sine = tts_sine + phase % (TTS_TURN / 2);
    return (tts_complex_t){magnitude * sine[TTS_TURN / 4] >> octaves,
                           magnitude * sine[0] >> octaves};
}

#ifndef TTS_TUNED_JOIN_BINS
void tts_join_bins(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    for (int32_t low = 1; low <= TTS_POINTS / 2; low++) {
        const tts_complex_t a = tts_bin(attenuations, phases, low);
        const tts_complex_t b = tts_conjugate(tts_bin(attenuations, phases, TTS_POINTS - low));
        const int16_t *sine = tts_sine + TTS_TURN / (2 * TTS_POINTS) * low;
        const tts_complex_t even = tts_shifted(tts_plus(a, b), 6);
        const tts_complex_t turned = tts_half_rotated(tts_minus(a, b), sine[TTS_TURN / 4], sine[0]);
        const tts_complex_t odd = tts_times_i(tts_shifted(turned, 5));
        points[tts_point_order[low]] = tts_plus(even, odd);
        /* The order only moves bits, so inverting an index's bits inverts its place's. */
        points[TTS_POINTS - 1 - tts_point_order[low - 1]] = tts_conjugate(tts_minus(even, odd));
    }
}
#endif

/* The two end bins are real, and share a point. */
void tts_spectrum(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    const int32_t first = tts_bin(attenuations, phases, 0).re;
    const int32_t last = tts_bin(attenuations, phases, TTS_POINTS).re;
    points[0] = tts_shifted((tts_complex_t){first + last, first - last}, 6);
    tts_join_bins(points, attenuations, phases);
}

#ifndef TTS_TUNED_FIRST_PASS
/* Rotates by an eighth of a turn. */
TTS_INLINE tts_complex_t tts_diagonal(tts_complex_t a) {
    const int32_t root_half = 23170;
    return (tts_complex_t){2 * tts_scale(a.re - a.im, root_half),
                           2 * tts_scale(a.re + a.im, root_half)};
}

void tts_first_pass(tts_complex_t *points) {
    for (tts_complex_t *p = points; p != points + TTS_POINTS; p += TTS_FIRST_SPAN) {
        if (TTS_FIRST_SPAN == 4) {
            tts_butterfly(p, p + 1, p + 2, p + 3);
            continue;
        }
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
TTS_INLINE void tts_join_groups(tts_complex_t *restrict points, int32_t span,
                                const int16_t *restrict twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        const int16_t *t = twiddles;
        for (tts_complex_t *p = group; p != group + span; p++, t += 6) {
            tts_join_points(p, span, (const int32_t[]){t[0], t[1], t[2], t[3], t[4], t[5]});
        }
    }
}

/* A constant span shows the compiler that a group's quarters do not overlap. */
void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    if (span == TTS_FIRST_SPAN) {
        tts_join_groups(points, TTS_FIRST_SPAN, twiddles);
    } else if (span == 4 * TTS_FIRST_SPAN) {
        tts_join_groups(points, 4 * TTS_FIRST_SPAN, twiddles);
    } else {
        tts_join_groups(points, 16 * TTS_FIRST_SPAN, twiddles);
    }
}
#endif

void tts_last_passes(tts_complex_t *points) {
    const int16_t *twiddles = tts_twiddles;
    for (int32_t span = TTS_FIRST_SPAN; span < TTS_POINTS; twiddles += 6 * span, span *= 4) {
        tts_radix4_pass(points, span, twiddles);
    }
}

#ifndef TTS_TUNED_OVERLAP
void tts_overlap(int32_t *restrict frame, int32_t *restrict pending) {
    const int16_t *rising = tts_window, *falling = tts_window + 2 * TTS_HOP;
    TTS_UNROLLED(2)
    for (const int32_t *end = frame + TTS_HOP; frame != end; frame++, pending++) {
        frame[0] = tts_scale_add(frame[0], rising[0], pending[0]);
        pending[0] = tts_scale_add(frame[TTS_HOP], rising[TTS_HOP], pending[TTS_HOP]);
        pending[TTS_HOP] = tts_scale_add(frame[2 * TTS_HOP], falling[0], pending[2 * TTS_HOP]);
        pending[2 * TTS_HOP] = tts_scale(frame[3 * TTS_HOP], falling[TTS_WINDOW_STEP * TTS_HOP]);
        rising++, falling += TTS_WINDOW_STEP;
    }
}
#endif

/* Each frame's share of a sample is in proportion to the square of its window there. */
void tts_mend_edge(int32_t *block, bool first, bool last) {
    for (int32_t i = 0; i < TTS_HOP; i++) {
        uint32_t present = 0, missing = 0;
        for (int32_t quarter = 0; quarter < 4; quarter++) {
            const int32_t at = quarter * TTS_HOP + i;
            const bool mirrored = TTS_WINDOW_STEP < 0 && quarter >= 2;
            const int32_t window = tts_window[mirrored ? 4 * TTS_HOP - at : at];
            const uint32_t share = (uint32_t)(window * window) / 4;
            if ((quarter == 3 && first) || (quarter == 0 && last)) {
                missing += share;
            } else {
                present += share;
            }
        }
        const int32_t more = (int32_t)(missing / ((present >> 14) + 1));
        const int32_t gain = tts_min((1 << 14) + more, INT16_MAX); /* Q14 */
        block[i] = 4 * tts_scale(tts_clamp(block[i], -(1 << 29), 1 << 29), gain);
    }
}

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

/* The inverse FFT's main pass. There are registers enough to keep the twiddles for all groups. */
#include "tts_spectral.h"

#ifdef TTS_CORE_RV32

TTS_INLINE void tts_join_groups(tts_complex_t *points, int32_t span, const int16_t *t) {
    for (tts_complex_t *first = points; first != points + span; first++, t += 6) {
        const int32_t twiddle[] = {t[0], t[1], t[2], t[3], t[4], t[5]};
        for (int32_t at = 0; at < TTS_POINTS; at += 4 * span) {
            tts_join_points(first + at, span, twiddle);
        }
    }
}

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    if (span == TTS_POINTS / 4) { /* one group, so no inner loop */
        tts_join_groups(points, TTS_POINTS / 4, twiddles);
    } else {
        tts_join_groups(points, span, twiddles);
    }
}

#endif

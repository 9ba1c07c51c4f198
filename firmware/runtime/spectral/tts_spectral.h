/* The inner loops of the inverse STFT. tts_spectral.c defines each in portable C, unless the
 * core's header says TTS_TUNED_<NAME>. Every version gives the same bits.
 *
 * A frame's 4 * TTS_HOP real samples come from a complex transform of half as many points, in
 * place. At half the voice's rate, TTS_HOP is halved and the first pass joins four points instead
 * of eight, which gives every second sample of the same signal.
 *
 * Magnitudes are at most 100, so these fixed formats cannot overflow: bins Q23, points Q17, the
 * frame Q24, overlapped samples Q23. */
#ifndef TTS_SPECTRAL_H
#define TTS_SPECTRAL_H

#include "tts_complex.h"

#define TTS_POINTS (2 * TTS_HOP)
#define TTS_FIRST_SPAN (TTS_POINTS / 64)

/* Takes the lowest TTS_BINS bins; the others are silent. Attenuations are below the loudest
 * magnitude, TTS_OCTAVE to a halving, and phases are TTS_TURN to a turn. Each point goes to its
 * place for the passes below: see tts_point_order in the compiler's tables.py. */
void tts_spectrum(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases);

/* The loop of tts_spectrum: each two bins at equal distances from the ends make two points. */
void tts_join_bins(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases);

/* The tuned versions' masks and shifts are for these formats. */
typedef char tts_formats_fit_the_masks[TTS_OCTAVE == 1 << 10 && TTS_TURN == 1 << 11 ? 1 : -1];

/* 64 transforms of TTS_FIRST_SPAN points each. */
void tts_first_pass(tts_complex_t *points);

/* Joins each four transforms of `span` points, and halves them. The twiddles are a cosine and a
 * sine for each of the last three, for each point of the span. */
void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles);

/* The three radix-4 passes that follow the first pass, and leave the frame's samples. */
void tts_last_passes(tts_complex_t *points);

/* Windows the frame and adds the 3 * TTS_HOP pending samples. The first TTS_HOP are then final and
 * stay in the frame. The rest become pending.
 *
 * A symmetric window is stored only up to its middle. TTS_WINDOW_STEP is then -1 instead of 1: the
 * direction in which its second half is read. */
void tts_overlap(int32_t *frame, int32_t *pending);

/* The window assumes that four frames overlap, but an utterance's first and last blocks of TTS_HOP
 * samples each lack one. This makes up for it. */
void tts_mend_edge(int32_t *block, bool first, bool last);

/* Blocks DC, applies the volume and rounds. Returns the next `dc`. */
int32_t tts_finish(int16_t *pcm, const int32_t *samples, int32_t count, int32_t dc, int32_t volume);

#endif

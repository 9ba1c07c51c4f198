/* What both Thumb cores multiply with: four columns of input, interleaved and widened to words, so
 * that one LDM loads several and they need no unpacking. */
#ifndef TTS_CORE_PANEL_H
#define TTS_CORE_PANEL_H

#define TTS_TUNED_PREPARE
#define TTS_TUNED_MULTIPLY

/* A core unrolls TTS_PANEL_STEPS steps of depth, each TTS_PANEL_STEP_BYTES of code. Each tile
 * enters that loop part way through, so that any depth ends with it. The assembly loads the members
 * in this order. */
typedef struct {
    const int32_t *words; /* [depth][4] */
    int32_t code_skipped; /* bytes */
    uint32_t starts[4];   /* of each column's sums, to cancel TTS_WEIGHT_OFFSET */
    int32_t *sums, *sums_end;
    int32_t weights_skipped; /* bytes */
} tts_panel_t;

/* Fills the words from `count` values of each column. A core whose weights have an offset also
 * adds each column's values to its total. */
void tts_widen(int32_t *words, const int16_t *input, int32_t stride, int32_t count,
               uint32_t totals[4]);

/* For int8 and int16 weights. They leave `sums` at its end. */
void tts_multiply_narrow(tts_panel_t *panel, const void *weights, const int32_t *words_end);
void tts_multiply_wide(tts_panel_t *panel, const void *weights, const int32_t *words_end);

#endif

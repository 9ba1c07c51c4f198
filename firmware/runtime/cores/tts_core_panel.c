#include "tts_kernels.h"

#ifdef TTS_CORE_PANEL_H

/* Keeping the words of all the columns would cost RAM, so they are made again for each block of
 * rows. A single panel can stay, unless there are totals to keep with it. */
TTS_INLINE bool tts_panel_stays(const tts_product_t *product) {
    return !TTS_WEIGHT_OFFSET && product->columns <= 4;
}

TTS_INLINE void tts_fill_panel(const tts_product_t *product, int32_t column, uint32_t totals[4]) {
    const int32_t length = product->run_length;
    const int16_t *input = product->input + column * product->stride;
    int32_t *words = product->work;
    for (int32_t run = 0; run < product->runs; run++, words += 4 * length) {
        tts_widen(words, input + run * product->run_stride, product->stride, length, totals);
    }
}

void tts_prepare(const tts_product_t *product) {
    if (tts_panel_stays(product)) {
        tts_fill_panel(product, 0, NULL);
    }
}

void tts_multiply(const tts_product_t *product) {
    const int32_t depth = product->runs * product->run_length;
    const int32_t skipped = -depth & (TTS_PANEL_STEPS - 1);
    const bool wide = product->wide;
    int32_t *words = product->work;
    tts_panel_t panel;
    panel.words = words;
    panel.code_skipped = skipped * TTS_PANEL_STEP_BYTES;
    panel.weights_skipped = skipped * TTS_TILE_ROWS * (wide ? 2 : 1);
    for (int32_t column = 0; column < product->columns; column += 4) {
        panel.starts[0] = panel.starts[1] = panel.starts[2] = panel.starts[3] = 0;
        if (!tts_panel_stays(product)) {
            tts_fill_panel(product, column, panel.starts);
        }
        for (int32_t i = 0; TTS_WEIGHT_OFFSET && i < 4; i++) {
            panel.starts[i] *= 0 - ((uint32_t)TTS_WEIGHT_OFFSET << 8 * wide);
        }
        panel.sums = product->sums + column * TTS_BLOCK_ROWS;
        panel.sums_end = panel.sums + product->rows;
        if (wide) {
            tts_multiply_wide(&panel, product->weights, words + 4 * depth);
        } else {
            tts_multiply_narrow(&panel, product->weights, words + 4 * depth);
        }
    }
}

#endif

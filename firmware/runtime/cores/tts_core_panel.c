#include "tts_kernels.h"

#ifdef TTS_CORE_PANEL_H

/* Widening again for each block of rows costs little. Keeping all the columns would cost RAM. */
void tts_multiply(const tts_product_t *product) {
    const int32_t length = product->run_length, depth = product->runs * length;
    const int32_t skipped = -depth & (TTS_PANEL_STEPS - 1);
    const bool wide = product->wide;
    int32_t *words = product->work;
    tts_panel_t panel;
    panel.words = words;
    panel.code_skipped = skipped * TTS_STEP_BYTES;
    panel.weights_skipped = skipped * TTS_TILE_ROWS * (wide ? 2 : 1);
    for (int32_t column = 0; column < product->columns; column += 4) {
        const int16_t *input = product->input + column * product->stride;
        panel.starts[0] = panel.starts[1] = panel.starts[2] = panel.starts[3] = 0;
        for (int32_t at = 0; at < depth; at += length, input += product->run_stride) {
            tts_widen(words + 4 * at, input, product->stride, length, panel.starts);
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

/* Samples, for a voice whose last layer is the waveform. */
#include "tts_engine.h"

int32_t tts_emit(tts_t *engine, int16_t *pcm, int32_t capacity, int32_t gain, int32_t cost) {
    tts_cursor_t *wave = &engine->cursors[TTS_STAGE_WAVE];
    if (wave->next == wave->end) {
        return TTS_USED_UP;
    }
    const tts_layer_t *layer = tts_output_layer(TTS_STAGE_WAVE);
    const int16_t *samples = tts_column(engine, layer, wave->next);
    const int32_t count = tts_afford(engine, tts_min(wave->end - wave->next, capacity), cost, 1);
    for (int32_t i = 0; i < count; i++) {
        pcm[i] = (int16_t)((samples[i * layer->stride] * gain + TTS_UNITY / 2) >> 12);
    }
    wave->next += count;
    return count;
}

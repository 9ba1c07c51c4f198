/* Streams a stage. Each layer runs a fixed number of columns behind the stage's input, and keeps
 * the history that its readers need, so every column is computed once. */
#include "tts_engine.h"

#define TTS_LAYER_COST 400 /* to set a layer up, whatever its size */

void tts_restart(tts_t *engine, int stage, int32_t length) {
    const tts_cursor_t start = {0, length, 0, 0};
    engine->cursors[stage] = start;
}

void tts_start(tts_t *engine, int32_t frames) {
    tts_restart(engine, TTS_STAGE_FRAME, frames);
    tts_restart(engine, TTS_STAGE_WAVE, frames);
    memset(&engine->synthesis, 0, sizeof engine->synthesis);
    engine->queue.gain = engine->volume;
#if TTS_RESAMPLES
    engine->resampling = TTS_RESAMPLER_IDLE;
#endif
    engine->filled = 0;
    engine->speaking = true;
}

bool tts_finished(const tts_t *engine, int stage) {
    const tts_cursor_t *cursor = &engine->cursors[stage];
    const tts_layer_t *output = tts_output_layer(stage);
    return (cursor->position - cursor->length) * output->rate >= output->lag;
}

static void tts_clear(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end) {
    if (first < end) {
        memset(tts_column(engine, layer, first), 0, (size_t)(end - first) * layer->stride * 2);
    }
}

/* Puts the saved history before the `count` new columns, and saves the last columns of the two. */
static void tts_exchange_history(tts_t *engine, const tts_layer_t *layer, int32_t count,
                                 bool starting) {
    const size_t bytes = (size_t)layer->history_bytes;
    void *before = tts_at(engine, layer->output - layer->history_bytes);
    void *saved = tts_at(engine, layer->history);
    if (starting) {
        memset(before, 0, bytes);
    } else {
        memcpy(before, saved, bytes);
    }
    memcpy(saved, (int16_t *)before + count * layer->stride, bytes);
}

void tts_start_pass(tts_t *engine, int stage, int32_t columns) {
    const tts_pass_t pass = {columns, 0, 0, tts_stages[stage].first, (uint8_t)stage, false};
    engine->pass = pass;
}

void tts_run_pass(tts_t *engine) {
    tts_pass_t *pass = &engine->pass;
    tts_cursor_t *cursor = &engine->cursors[pass->stage];
    int32_t first, end;
    do {
        const tts_layer_t *layer = &tts_layers[pass->layer];
        const int32_t count = pass->columns * layer->rate;
        const int32_t origin = cursor->position * layer->rate - layer->lag;
        first = tts_clamp(-origin, 0, count);
        end = tts_clamp(cursor->length * layer->rate - origin, first, count);
        const int32_t copied = (count - end + first) * layer->stride + 2 * layer->history_bytes;
        if ((first < end && !tts_compute(engine, layer, first, end, origin)) ||
            !tts_pay(engine, TTS_LAYER_COST + copied)) {
            return;
        }
        if (first < end) {
            tts_trace(pass->layer, tts_column(engine, layer, first), origin + first, end - first);
        }
        /* Columns outside the utterance are the zero padding that the next layer expects. */
        tts_clear(engine, layer, 0, first);
        tts_clear(engine, layer, end, count);
        if (layer->history_bytes) {
            tts_exchange_history(engine, layer, count, cursor->position == 0);
        }
        pass->column = 0;
    } while (pass->layer++ < tts_stages[pass->stage].last);
    cursor->next = first;
    cursor->end = end;
    cursor->position += pass->columns;
    pass->columns = 0;
}

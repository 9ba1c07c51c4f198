/* Chooses the next piece of work: the one nearest to the samples that has its input. */
#include "tts_engine.h"

/* Moves the frame stage's next columns to the wave stage's input, and sets up a pass for them. */
static void tts_feed_wave(tts_t *engine) {
    tts_cursor_t *frames = &engine->cursors[TTS_STAGE_FRAME];
    const tts_layer_t *input = tts_input_layer(TTS_STAGE_WAVE);
    const int32_t count = tts_min(frames->end - frames->next, tts_stages[TTS_STAGE_WAVE].columns);
    const int32_t bytes = 2 * count * input->stride;
    if (tts_pay(engine, bytes)) {
        memcpy(tts_column(engine, input, 0),
               tts_column(engine, tts_output_layer(TTS_STAGE_FRAME), frames->next), (size_t)bytes);
        frames->next += count;
        tts_start_pass(engine, TTS_STAGE_WAVE, count);
    }
}

bool tts_advance(tts_t *engine) {
    const tts_cursor_t *frames = &engine->cursors[TTS_STAGE_FRAME];
    const tts_cursor_t *wave = &engine->cursors[TTS_STAGE_WAVE];
    if (!engine->speaking) {
        return false;
    }
#if !TTS_VOCODER
    if (engine->timed < engine->token_count) {
        tts_time_tokens(engine);
        return true;
    }
#endif
    if (engine->pass.columns) {
        tts_run_pass(engine);
    } else if (tts_queue_samples(engine)) {
        return true;
    } else if (frames->next < frames->end) {
        tts_feed_wave(engine);
    } else if (wave->position < wave->length) {
        return tts_feed_frames(engine);
    } else if (!tts_finished(engine, TTS_STAGE_WAVE)) {
        /* The input has ended, but layers that lag still have columns to give. */
        tts_start_pass(engine, TTS_STAGE_WAVE, tts_stages[TTS_STAGE_WAVE].columns);
    } else {
        tts_queue_ending(engine);
    }
    return true;
}

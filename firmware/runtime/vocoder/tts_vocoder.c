/* From the caller's mel frames to frames. */
#include "tts_engine.h"

/* The length that a stream has until it is flushed. */
#define TTS_ENDLESS ((int32_t)1 << 30)

/* Positions matter only near a stream's two ends, so they are wound back before they reach
 * TTS_ENDLESS. */
static void tts_rewind(tts_t *engine) {
    if (engine->cursors[TTS_STAGE_WAVE].position > TTS_ENDLESS / 2) {
        engine->cursors[TTS_STAGE_FRAME].position -= TTS_ENDLESS / 4;
        engine->cursors[TTS_STAGE_WAVE].position -= TTS_ENDLESS / 4;
    }
}

/* The input columns of the frame pass in progress, or 0. */
static int32_t tts_frames_in_pass(const tts_t *engine) {
    return engine->pass.stage == TTS_STAGE_FRAME ? engine->pass.columns : 0;
}

int tts_push(tts_t *engine, const int16_t *mel, size_t frames) {
    if (!engine || (!mel && frames)) {
        return TTS_ERROR_ARGUMENT;
    }
    if (engine->speaking ? engine->flushed : engine->queue.next < engine->queue.end) {
        return TTS_ERROR_ARGUMENT; /* the last stream has not been read to its end */
    }
    if (!engine->speaking) {
        engine->flushed = false;
        engine->volume = TTS_UNITY;
        tts_start(engine, TTS_ENDLESS);
    }
    tts_rewind(engine);
    const int32_t room = tts_frames_in_pass(engine) ? 0 : tts_stages[TTS_STAGE_FRAME].columns;
    size_t taken = 0;
    for (; taken < frames && engine->filled < room; taken++) {
        memcpy(tts_column(engine, tts_input_layer(TTS_STAGE_FRAME), engine->filled++),
               mel + taken * TTS_MELS, TTS_MELS * sizeof *mel);
    }
    return (int)taken;
}

void tts_flush(tts_t *engine) {
    if (engine && engine->speaking && !engine->flushed) {
        tts_cursor_t *frames = &engine->cursors[TTS_STAGE_FRAME];
        frames->length = frames->position + tts_frames_in_pass(engine) + engine->filled;
        engine->cursors[TTS_STAGE_WAVE].length = frames->length;
        engine->flushed = true;
    }
}

bool tts_feed_frames(tts_t *engine) {
    const int32_t columns = engine->flushed ? tts_stages[TTS_STAGE_FRAME].columns : engine->filled;
    engine->filled = 0;
    tts_start_pass(engine, TTS_STAGE_FRAME, columns);
    return columns > 0;
}

/* Speaks a script: asks for its pieces, and gives out its pauses. */
#include "tts_engine.h"

#define TTS_WORD_COST 55000
/* A pause is given out while the next utterance is prepared, at about the pace at which speech
 * would be. A caller's buffer then does not run dry between two sentences. */
#define TTS_WORK_A_PAUSED_SAMPLE (24000000 / TTS_SAMPLE_RATE)

int tts_begin_script(tts_t *engine, const tts_options_t *options) {
    const int error = engine ? tts_replace_speech(engine, options) : TTS_ERROR_ARGUMENT;
    if (!error) {
        engine->reading = true;
    }
    return error;
}

static void tts_read_piece(tts_t *engine) {
    tts_piece_t piece = {engine->ids, 0, 0};
    engine->reading = tts_script_next(engine, &piece);
    engine->pause += piece.pause;
    if (tts_check(piece.ids, (size_t)piece.count, NULL) == 0) {
        tts_start_utterance(engine, piece.count);
    }
}

void tts_time_utterance(tts_t *engine) {
    while (engine->reading && !engine->speaking) {
        tts_read_piece(engine);
    }
    tts_time_all_tokens(engine);
}

/* How much of the pause to queue now. It must be over before the next utterance's first sample. */
static int32_t tts_pause_to_queue(const tts_t *engine) {
    const tts_cursor_t *wave = &engine->cursors[TTS_STAGE_WAVE];
    const bool preparing = engine->speaking ? wave->next == wave->end : engine->reading;
    const int32_t most = preparing ? engine->pause_due : TTS_QUEUE_SAMPLES;
    return engine->pause < most ? (int32_t)engine->pause : most;
}

bool tts_advance_script(tts_t *engine) {
    const int32_t budget = engine->budget;
    const int32_t silence = engine->pause > 0 ? tts_pause_to_queue(engine) : 0;
    if (silence > 0) {
        const int32_t queued = tts_queue_silence(engine, silence);
        engine->pause -= queued;
        engine->pause_due = engine->pause > 0 ? engine->pause_due - queued : 0;
        return true;
    }
    if (engine->speaking) {
        tts_advance(engine);
    } else if (!engine->reading) {
        return false;
    } else if (tts_pay(engine, TTS_WORD_COST)) {
        tts_read_piece(engine);
    }
    if (engine->pause > 0) {
        engine->pause_due = (budget - engine->budget) / TTS_WORK_A_PAUSED_SAMPLE;
    }
    return true;
}

/* Starts the speech of a text or a phrase. */
#include "tts_engine.h"
#include "tts_passage.h"
#include "tts_text.h"
#if TTS_HAS_PHRASES
#include "tts_phrase_passage.h"
#endif

#if TTS_HAS_TEXT
int tts_say(tts_t *engine, const char *text, const tts_options_t *options) {
    const int error = text ? tts_begin_script(engine, options) : TTS_ERROR_ARGUMENT;
    if (!error) {
        tts_passage_open_text(tts_script_state(engine), text, false);
    }
    return error;
}

uint32_t tts_skipped(tts_t *engine) {
    const tts_passage_t *passage = engine ? tts_script_state(engine) : NULL;
    return passage && !passage->recorded ? passage->bookmark.skipped : 0;
}
#endif

#if TTS_HAS_PHRASES
int tts_begin_phrase_in_steps(tts_t *engine, tts_phrase_t phrase, const tts_value_t *values,
                              size_t count, const tts_options_t *options) {
    int error = tts_check_phrase(phrase, values, count);
    error = error ? error : tts_begin_script(engine, options);
    if (!error) {
        tts_passage_open_phrase(tts_script_state(engine), phrase, values);
    }
    return error;
}

int tts_begin_phrase(tts_t *engine, tts_phrase_t phrase, const tts_value_t *values, size_t count,
                     const tts_options_t *options) {
    const int error = tts_begin_phrase_in_steps(engine, phrase, values, count, options);
    if (!error) {
        tts_time_utterance(engine);
    }
    return error;
}
#endif

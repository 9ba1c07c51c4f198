/* A phrase as a passage to speak. */
#ifndef TTS_PHRASE_PASSAGE_H
#define TTS_PHRASE_PASSAGE_H

#include "tts_passage.h"
#include "tts_phrases.h"

/* The values must have passed tts_check_phrase. They are copied. */
void tts_passage_open_phrase(tts_passage_t *passage, tts_phrase_t phrase,
                             const tts_value_t *values);

#endif

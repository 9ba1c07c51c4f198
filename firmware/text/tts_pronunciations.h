/* Finds the words that the user gave a pronunciation for. */
#ifndef TTS_PRONUNCIATIONS_H
#define TTS_PRONUNCIATIONS_H

#include "tts_reading.h"

typedef struct {
    const char *start;
    const char *end;
    const char *spoken;
} tts_pronunciation_t;

/* Finds the first that starts from `from` on and before `to`, in a text that begins at `text`. It
 * is the longest there, and whole words. Returns whether there is one. */
bool tts_find_pronunciation(const tts_reading_t *reading, const char *text, const char *from,
                            const char *to, tts_pronunciation_t *found);

#endif

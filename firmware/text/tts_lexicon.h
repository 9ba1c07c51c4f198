/* Turns spoken text, which is words and punctuation, into a voice's ids. */
#ifndef TTS_LEXICON_H
#define TTS_LEXICON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many words on each side can change the way that a word is said. */
#define TTS_CONTEXT_WORDS 3

/* `mcu_gen.text.lexicon.Lexicon` has the value of each field. */
typedef struct {
    const uint8_t *tables; /* English, or NULL for only the listed words */
    const uint8_t *symbol_ids;
    const uint8_t *listed; /* words spelled out beside their ids, searched before the tables */
    uint32_t listed_size;
    bool has_espeak_sounds;
} tts_lexicon_t;

/* Reads the word, mark or space at `text[*at]`, which is not the final NUL, and moves `*at` past
 * it. Returns the count of its ids, of which the first `capacity` are written, or -1 for
 * something that cannot be said. The text around it is its context; any bytes are safe. */
int tts_lexicon_read(const tts_lexicon_t *lexicon, const char *text, size_t *at, uint8_t *ids,
                     size_t capacity);

#endif

/* The words and marks of spoken text, in which @ is the letter A, _ a dash, and < and > quotes. */
#ifndef TTS_TOKENS_H
#define TTS_TOKENS_H

#include <stdbool.h>

/* A word with more letters, or with more parts between hyphens, is read in pieces. */
enum { TTS_MAX_LETTERS = 30, TTS_MAX_PARTS = 4 };

/* A word or a mark. Beyond either end of the text, the length is 0. */
typedef struct {
    const char *text;
    int length;
} tts_token_t;

typedef enum { TTS_BEFORE_CONSONANT, TTS_BEFORE_VOWEL, TTS_AT_PHRASE_END } tts_place_t;

static inline bool tts_is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool tts_is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

/* Whether `c` can be in a word, other than as a hyphen or an apostrophe. */
bool tts_is_word_byte(char c);

/* Where `c` is in `set`, or -1. NUL is in no set. */
int tts_index_in(const char *set, char c);

/* The token that starts at `text`, and the one that follows `token` after at most one space. */
tts_token_t tts_token_at(const char *text);
tts_token_t tts_token_after(tts_token_t token);

/* Whether `word` is longer than `ending`, which is in lower case, and ends with it in any case. */
bool tts_ends_with(tts_token_t word, const char *ending);

#endif

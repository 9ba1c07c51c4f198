/* The tables by which one voice reads one language. */
#ifndef TTS_READING_H
#define TTS_READING_H

#include "tts_lexicon.h"
#include "tts_tokens.h"

/* `mcu_gen.text.reading.Reading` has the value of each field. */
typedef struct {
    const uint8_t *rules;
    const char *joiners;      /* words that end no line and no utterance, each before a space */
    const char *conjunctions; /* words that are good to take a breath before, likewise */
    /* The user's own. Each is what is written and then its step's text, both terminated. */
    const uint8_t *pronunciations;
    const uint32_t *pronunciation_starts; /* in the order of what is written */
    uint32_t pronunciation_count;
    tts_lexicon_t lexicon;
    uint16_t max_symbols; /* in one utterance */
    uint16_t gap_ms;      /* between sentences */
    uint8_t space_id;
    bool is_padded; /* Piper's framing: a pad follows every id but the last */
} tts_reading_t;

/* Whether the `length` bytes at `word`, in lower case, are one of the words of `list`. */
bool tts_is_among(const char *list, const char *word, size_t length);

static inline bool tts_char_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char tts_char_lowered(char c) {
    return tts_is_upper(c) ? (char)(c - 'A' + 'a') : c;
}

static inline bool tts_char_is_letter(char c) {
    return tts_is_lower((char)(c | 0x20));
}

static inline bool tts_char_ends_line(char c) {
    return c >= '\n' && c <= '\r';
}

static inline bool tts_char_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* A byte of UTF-8 that is not the first of its character. */
static inline bool tts_char_continues(char c) {
    return ((uint8_t)c & 0xC0) == 0x80;
}

static inline bool tts_char_is_in(const char *set, char c) {
    return tts_index_in(set, c) >= 0;
}

#endif

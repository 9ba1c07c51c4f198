#include "tts_pronunciations.h"

/* A longer run of spaces parts the words of an entry. */
#define TTS_MOST_SPACES 16

/* Beyond ASCII the first byte decides: symbols and punctuation start with C2, E2 and F0. */
static bool tts_is_in_word(char c) {
    const uint8_t byte = (uint8_t)c;
    return tts_char_is_letter(c) || tts_char_is_digit(c) ||
           (byte > 0xC2 && byte < 0xF0 && byte != 0xE2);
}

/* Whether `at` is outside every word, and outside numbers such as 2.5 and 9:41. */
static bool tts_is_word_edge(const char *text, const char *at) {
    const char *before = at;
    if (at == text) {
        return true;
    }
    do {
        before--;
    } while (before > text && at - before < 4 && tts_char_continues(*before));
    if (tts_char_is_digit(*before) && tts_char_is_in(".,:", *at)) {
        return !tts_char_is_digit(at[1]);
    }
    if (tts_char_is_digit(*at) && tts_char_is_in(".,:", *before)) {
        return before == text || !tts_char_is_digit(before[-1]);
    }
    return !tts_char_continues(*at) && !(tts_is_in_word(*before) && tts_is_in_word(*at));
}

static const uint8_t *tts_entry(const tts_reading_t *reading, uint32_t index) {
    return reading->pronunciations + reading->pronunciation_starts[index];
}

/* The first of the entries from `low` up to `high` whose byte at `depth` is `least` or more. */
static uint32_t tts_first_entry(const tts_reading_t *reading, uint32_t low, uint32_t high,
                                size_t depth, unsigned least) {
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (tts_entry(reading, middle)[depth] < least) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Narrows the entries down a byte at a time, and keeps any that reaches past `found->end`. */
static void tts_match_entries(const tts_reading_t *reading, const char *text, bool lowers,
                              tts_pronunciation_t *found) {
    const char *at = found->start;
    uint32_t low = 0, high = reading->pronunciation_count;
    for (size_t depth = 0; *at && low < high; depth++) {
        const bool is_space = tts_char_is_space(*at);
        const uint8_t byte = (uint8_t)(is_space ? ' ' : lowers ? tts_char_lowered(*at) : *at);
        int spaces = 0;
        do {
            at++;
        } while (is_space && tts_char_is_space(*at) && ++spaces < TTS_MOST_SPACES);
        low = tts_first_entry(reading, low, high, depth, byte);
        high = tts_first_entry(reading, low, high, depth, byte + 1u);
        if (low < high && !tts_entry(reading, low)[depth + 1] && at > found->end &&
            tts_is_word_edge(text, at)) {
            found->end = at;
            found->spoken = (const char *)tts_entry(reading, low) + depth + 2;
        }
    }
}

bool tts_find_pronunciation(const tts_reading_t *reading, const char *text, const char *from,
                            const char *to, tts_pronunciation_t *found) {
    for (; reading->pronunciation_count && from < to; from++) {
        if (!tts_char_is_space(*from) && tts_is_word_edge(text, from)) {
            found->start = found->end = from;
            tts_match_entries(reading, text, false, found);
            tts_match_entries(reading, text, true, found);
            if (found->end > from) {
                return true;
            }
        }
    }
    return false;
}

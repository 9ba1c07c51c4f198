#include "tts_scanner.h"

#include "tts_text_config.h"
#if TTS_HAS_PRONUNCIATIONS
#include "tts_pronunciations.h"
#endif

/* A longer run of spaces is a step by itself, so that the rules never pass a line's end unseen. */
#define TTS_STEP_SPACES 32

bool tts_is_among(const char *list, const char *word, size_t length) {
    while (*list) {
        size_t same = 0;
        while (same < length && list[same] != ' ' && list[same] == tts_char_lowered(word[same])) {
            same++;
        }
        if (same == length && list[same] == ' ') {
            return true;
        }
        while (*list++ != ' ') {
        }
    }
    return false;
}

void tts_scanner_start(tts_scanner_t *scanner, const tts_reading_t *reading, const char *at) {
#if TTS_HAS_LINES
    at = tts_lines_start(&scanner->lines, at);
#endif
    scanner->reading = reading;
    scanner->at = at;
    scanner->stop = NULL;
    scanner->skipped = 0;
    scanner->is_within_step = false;
    scanner->spoken.rules = reading->rules;
    scanner->spoken.capacity = TTS_SCANNED_BYTES;
    scanner->spoken.flags = TTS_SPOKEN_SENTENCE;
}

/* Removes `count` bytes from the step's text at `at`. */
static void tts_remove_spoken(tts_spoken_t *spoken, size_t at, size_t count) {
    for (spoken->length -= count; at <= spoken->length; at++) {
        spoken->text[at] = spoken->text[at + count];
    }
}

#if TTS_HAS_PRONUNCIATIONS
/* Puts `words` in place of `count` bytes at `at`, if they fit. Returns the place after either. */
static size_t tts_replace_spoken(tts_spoken_t *spoken, size_t at, size_t count, const char *words) {
    size_t length = 0;
    while (length < TTS_SCANNED_BYTES && words[length]) {
        length++;
    }
    if (spoken->length - count + length >= TTS_SCANNED_BYTES) {
        return at + count;
    }
    tts_remove_spoken(spoken, at, count);
    for (size_t moved = spoken->length + 1; moved-- > at;) {
        spoken->text[moved + length] = spoken->text[moved];
    }
    for (spoken->length += length; *words; words++) {
        spoken->text[at++] = *words;
    }
    return at;
}

/* Returns the place after an 's, with either apostrophe, or else `at`. */
static const char *tts_after_possessive(const char *at) {
    const bool is_curly = at[0] == '\xE2' && at[1] == '\x80' && at[2] == '\x99';
    const char *letter = at + (is_curly ? 3 : *at == '\'');
    const bool is_s = letter > at && tts_char_lowered(*letter) == 's';
    return is_s && !tts_char_is_letter(letter[1]) ? letter + 1 : at;
}

/* Applies pronunciations to the step from `at` to `next`. Returns where it then ends, or NULL if
 * the rules have started on it again, to stop short of one. */
static const char *tts_pronounce(tts_scanner_t *scanner, const char *at, const char *next) {
    tts_spoken_t *spoken = &scanner->spoken;
    tts_pronunciation_t found;
    if (!(spoken->flags & TTS_SPOKEN_PAUSE) &&
        tts_find_pronunciation(scanner->reading, spoken->start, at, next, &found) &&
        found.start != spoken->fence) {
        const char *first = at;
        while (tts_char_is_space(*first)) {
            first++;
        }
        if (found.start == first) {
            next = tts_after_possessive(found.end);
            spoken->text[spoken->length = spoken->flags = 0] = '\0';
            tts_replace_spoken(spoken, 0, 0, next > found.end && *found.spoken ? "'s" : "");
            tts_replace_spoken(spoken, 0, 0, found.spoken);
            return next;
        }
        spoken->fence = found.start;
        tts_spoken_start(spoken, at);
        return NULL;
    }
    /* "Celsius" also applies to "°C". */
    char *text = spoken->text;
    for (size_t done = 0; tts_find_pronunciation(scanner->reading, text, text + done,
                                                 text + spoken->length, &found);) {
        done = tts_replace_spoken(spoken, (size_t)(found.start - text),
                                  (size_t)(found.end - found.start),
                                  found.spoken + (*found.spoken == ' '));
    }
    return next;
}
#endif

#if TTS_HAS_LINES
/* Takes the step if it is a line's end, spaces or a look ahead. If not, keeps the rules within the
 * line. */
static bool tts_scan_layout(tts_scanner_t *scanner) {
    tts_lines_t *lines = &scanner->lines;
    const char *first = scanner->at;
    if (!tts_lines_search(lines, scanner->reading->joiners, first,
                          TTS_SPOKEN_SIGHT + TTS_STEP_SPACES)) {
        return true;
    }
    if (lines->end && lines->end < first) { /* a pronunciation of several words went on past it */
        tts_lines_start(lines, first);
        return true;
    }
    for (; first != lines->end && tts_char_is_space(*first); first++) {
        if (first - scanner->at == TTS_STEP_SPACES) {
            scanner->at = first;
            return true;
        }
    }
    if (first == lines->end) {
        scanner->at = tts_lines_next(lines, &scanner->ends_paragraph);
        scanner->spoken.flags = TTS_SPOKEN_SENTENCE;
        return true;
    }
    if (lines->end && (!scanner->stop || lines->end < scanner->stop)) {
        scanner->spoken.fence = lines->end;
    }
    return false;
}
#endif

/* Drops the marks that come before a sentence's first word, and the spaces that print has not. */
static void tts_tidy(tts_scanner_t *scanner) {
    tts_spoken_t *spoken = &scanner->spoken;
    const bool opens = spoken->flags & TTS_SPOKEN_OPENS;
    for (const char *c = spoken->text; *c && !scanner->has_word; c++) {
        scanner->has_word = tts_char_is_letter(*c) || *c == TTS_SPOKEN_LETTER_A || *c & 0x80;
    }
    if (!scanner->has_word && !opens) {
        tts_remove_spoken(spoken, 0, spoken->length);
    }
    if (spoken->length > 0) {
        tts_remove_spoken(spoken, 0, scanner->drops_space && *spoken->text == ' ');
        scanner->drops_space = opens;
    }
}

/* Returns false if the step needs no rules. */
static bool tts_begin_step(tts_scanner_t *scanner, char *text) {
    tts_spoken_t *spoken = &scanner->spoken;
    if (spoken->flags & (TTS_SPOKEN_SENTENCE | TTS_SPOKEN_PAUSE)) {
        spoken->start = scanner->at;
        scanner->has_word = false;
        scanner->drops_space = true;
    }
    spoken->text = text;
    spoken->fence = scanner->stop;
    spoken->length = spoken->flags = 0;
    scanner->ends_paragraph = false;
    *text = '\0';
#if TTS_HAS_LINES
    if (tts_scan_layout(scanner)) {
        return false;
    }
#endif
    tts_spoken_start(spoken, scanner->at);
    return true;
}

bool tts_scan(tts_scanner_t *scanner, char *text) {
    tts_spoken_t *spoken = &scanner->spoken;
    const char *at = scanner->at;
    if (!scanner->is_within_step && !tts_begin_step(scanner, text)) {
        return true;
    }
    const char *next = tts_spoken_work(spoken);
#if TTS_HAS_PRONUNCIATIONS
    next = next ? tts_pronounce(scanner, at, next) : NULL;
#endif
    scanner->is_within_step = !next;
    if (!next) {
        return false;
    }
    for (; spoken->flags & TTS_SPOKEN_SKIPPED && at < next; at++) {
        /* A stray byte that continues no character is one by itself. */
        const bool continues = tts_char_continues(*at) && at > spoken->start && at[-1] & 0x80;
        scanner->skipped += !tts_char_is_space(*at) && !continues;
    }
    scanner->at = next;
    tts_tidy(scanner);
    return true;
}

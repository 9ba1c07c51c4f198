/* A reader may start anywhere and cannot look back, so a break is judged by the text near it. */
#include "tts_lines.h"

#define TTS_NARROWEST_WRAP 30
/* These bound the work for one break. */
#define TTS_WIDEST_LINE 160
#define TTS_PROSE_SIGHT 400

/* A vertical tab or a form feed always ends a line, and never a paragraph. */
static bool tts_is_forced_break(char c) {
    return c == '\v' || c == '\f';
}

static const char *tts_after_break(const char *at) {
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

/* Passes as many of the characters in `set` as a line has room for. */
static const char *tts_after_run(const char *at, const char *set) {
    for (int width = 0; width < TTS_WIDEST_LINE && tts_char_is_in(set, *at); width++) {
        at++;
    }
    return at;
}

/* Returns the end of the line at `at` if it is empty or a rule such as "-----", or else NULL. */
static const char *tts_blank_line_end(const char *at) {
    at = tts_after_run(at, " \t-=*_~");
    return !*at || tts_char_ends_line(*at) ? at : NULL;
}

/* Returns the place after the bullet or the signs of a heading at `at`, or else `at`. */
static const char *tts_after_bullet(const char *at) {
    static const char signs[][4] = {"\xE2\x80\xA2", "\xE2\x97\xA6", "\xE2\x96\xAA", "\xE2\x80\xA3",
                                    "\xE2\x80\x93"};
    const char *after = tts_char_is_in("-*+", *at) ? at + 1 : tts_after_run(at, "#");
    for (size_t sign = 0; sign < sizeof signs / sizeof *signs; sign++) {
        if (at[0] == signs[sign][0] && at[1] == signs[sign][1] && at[2] == signs[sign][2]) {
            after = at + 3;
        }
    }
    return *after == ' ' || *after == '\t' ? after : at;
}

/* "1. ", "12) " or "(a) " */
static bool tts_is_numbered(const char *at) {
    at += *at == '(';
    if (!tts_char_is_digit(*at) && !tts_is_lower(*at)) {
        return false;
    }
    at += tts_char_is_digit(at[0]) && tts_char_is_digit(at[1]) ? 2 : 1;
    return (*at == '.' || *at == ')') && at[1] == ' ';
}

/* Whether a line from `at` on ends as a sentence does, or the paragraph is long and has some. */
static bool tts_is_prose(tts_lines_t *lines, const char *at) {
    bool is_after_stop = false, has_stop = false;
    if (at < lines->prose_end) {
        return true;
    }
    for (const char *from = at; at - from < TTS_PROSE_SIGHT; at++) {
        if (!*at || tts_char_ends_line(*at)) {
            if (is_after_stop) {
                lines->prose_end = at;
                return true;
            }
            if (!*at || tts_blank_line_end(tts_after_break(at))) {
                return false;
            }
        } else if (*at == '.' || *at == '!' || *at == '?' || *at == ':') {
            is_after_stop = true;
            has_stop = has_stop || (*at != ':' && at[1] == ' ');
        } else if (tts_char_is_letter(*at) || tts_char_is_digit(*at)) {
            is_after_stop = false;
        }
    }
    lines->prose_end = has_stop ? at : lines->prose_end;
    return has_stop;
}

/* Whether the line from `start` to `end` stops in the middle of a clause. */
static bool tts_is_unfinished(const char *start, const char *end, const char *joiners) {
    const char *word = end;
    while (word > start && end - word < TTS_NARROWEST_WRAP && !tts_char_is_space(word[-1])) {
        word--;
    }
    return end[-1] == ',' || end[-1] == ';' || (end[-1] == '-' && end - word > 1) ||
           tts_is_among(joiners, word, (size_t)(end - word));
}

/* Whether a line of `width` had no room for the first of the `words` on the next one. */
static bool tts_is_full(ptrdiff_t width, const char *words) {
    ptrdiff_t next_width = 0, first = 0;
    for (; next_width < TTS_WIDEST_LINE && words[next_width]; next_width++) {
        if (tts_char_ends_line(words[next_width])) {
            break;
        }
        first += first == next_width && words[next_width] != ' ';
    }
    next_width = next_width > TTS_NARROWEST_WRAP ? next_width : TTS_NARROWEST_WRAP;
    return width + first >= next_width * 4 / 5;
}

static bool tts_only_wraps(tts_lines_t *lines, const char *joiners, const char *end) {
    const char *next = tts_after_break(end), *words = tts_after_run(next, " \t");
    for (int width = 0; end > lines->start && tts_char_is_space(end[-1]); end--) {
        if (++width == TTS_WIDEST_LINE) {
            return false;
        }
    }
    if (end == lines->start || lines->is_heading || tts_blank_line_end(words) ||
        tts_after_bullet(words) != words || tts_is_numbered(words)) {
        return false;
    }
    if (tts_is_unfinished(lines->start, end, joiners)) {
        return true;
    }
    if (tts_is_lower(*words)) {
        return end - lines->start >= TTS_NARROWEST_WRAP || words > next ||
               tts_is_prose(lines, words);
    }
    /* After a whole word and a stop, a capital starts a sentence either way. */
    if (end - lines->start > 4 && end[-1] == '.' && tts_char_is_letter(*words) &&
        tts_is_lower(end[-2]) && tts_is_lower(end[-3]) && tts_is_lower(end[-4])) {
        return false;
    }
    return (lines->starts_within || tts_is_full(end - lines->start, words)) &&
           tts_is_prose(lines, words);
}

static const char *tts_begin_line(tts_lines_t *lines, const char *at, const char *words) {
    lines->end = NULL;
    lines->start = at;
    lines->searched = lines->prose_end = words;
    lines->starts_within = false;
    lines->is_heading = *at == '#' && words > at;
    return words;
}

const char *tts_lines_start(tts_lines_t *lines, const char *at) {
    const char *words = tts_after_bullet(at);
    if (*at == '-' && words > at && tts_char_is_digit(words[1])) {
        /* "- 4 degrees" keeps its sign, unless another item follows. */
        const char *end = words;
        while (*end && *end != '\n' && end - at < TTS_WIDEST_LINE) {
            end++;
        }
        words = end[0] == '\n' && end[1] == '-' ? words : at;
    }
    tts_begin_line(lines, at, words);
    lines->starts_within = *at == ' ';
    return words;
}

bool tts_lines_search(tts_lines_t *lines, const char *joiners, const char *at, ptrdiff_t sight) {
    const char *place = lines->searched;
    ptrdiff_t left = lines->end ? 0 : sight - (place - at);
    for (; left > 0 && (uint8_t)*place > '\r'; left--) {
        place++;
    }
    lines->searched = place;
    if (left <= 0 || !*place) {
        return true;
    }
    if (!tts_char_ends_line(*place)) {
        lines->searched++;
    } else if (!tts_is_forced_break(*place) && tts_only_wraps(lines, joiners, place)) {
        lines->searched = lines->start = tts_after_break(place);
        lines->starts_within = false;
    } else {
        lines->end = place;
    }
    return lines->end != NULL;
}

const char *tts_lines_next(tts_lines_t *lines, bool *is_blank) {
    const char *at = tts_after_run(tts_after_break(lines->end), " \t");
    const char *end = tts_blank_line_end(at);
    *is_blank = end && !tts_is_forced_break(*lines->end) && !tts_is_forced_break(*end);
    return end ? tts_begin_line(lines, end, end) : tts_begin_line(lines, at, tts_after_bullet(at));
}

/* A phrase is either recorded ids, or text with slots, which is filled in and then read. */
#include "tts_phrase_data.h"
#include "tts_phrase_passage.h"

#if TTS_FILLED_BYTES
#define TTS_MOST_PLACES 9

/* With no `text`, it only measures. */
typedef struct {
    char *text;
    size_t length;
} tts_filler_t;

static void tts_fill_char(tts_filler_t *filler, char c) {
    if (filler->text) {
        filler->text[filler->length] = c;
    }
    filler->length++;
}

static void tts_fill_string(tts_filler_t *filler, const char *string) {
    while (*string) {
        tts_fill_char(filler, *string++);
    }
}

/* Writes at least `width` digits, with `mark` before the last `places`, or with `places` negative
 * between every two. */
static void tts_fill_digits(tts_filler_t *filler, uint32_t number, int width, int places,
                            char mark) {
    char digits[TTS_MOST_DIGITS];
    int count = 0;
    for (; number > 0 || count < width; number /= 10) {
        digits[count++] = (char)('0' + number % 10);
    }
    while (count-- > 0) {
        tts_fill_char(filler, digits[count]);
        if (count > 0 && (count == places || places < 0)) {
            tts_fill_char(filler, mark);
        }
    }
}

static void tts_fill_whole(tts_filler_t *filler, uint32_t number, int width) {
    tts_fill_digits(filler, number, width, 0, 0);
}

/* Returns the string of this index, among some that each have their terminator. */
static const char *tts_nth_string(const char *strings, uint32_t index) {
    while (index > 0) {
        index -= *strings++ == '\0';
    }
    return strings;
}

static bool tts_fill_number(tts_filler_t *filler, int32_t amount, int32_t places) {
    if (places < 0 || places > TTS_MOST_PLACES) {
        return false;
    }
    if (amount < 0) {
        tts_fill_char(filler, '-');
    }
    tts_fill_digits(filler, amount < 0 ? 0u - (uint32_t)amount : (uint32_t)amount, (int)places + 1,
                    (int)places, TTS_DECIMAL_MARK);
    return true;
}

static bool tts_fill_time(tts_filler_t *filler, uint32_t hour, uint32_t minute, bool has_halves) {
    tts_fill_whole(filler, has_halves ? (hour + 11) % 12 + 1 : hour, 1);
    tts_fill_char(filler, ':');
    tts_fill_whole(filler, minute, 2);
    tts_fill_string(filler, !has_halves ? "" : hour < 12 ? " am" : " pm");
    return hour < 24 && minute < 60;
}

static void tts_fill_ordinal(tts_filler_t *filler, uint32_t number) {
    const uint32_t last = number / 10 % 10 == 1 || number % 10 > 3 ? 0 : number % 10;
    tts_fill_string(filler, TTS_ORDINAL_PREFIX);
    tts_fill_whole(filler, number, 1);
    tts_fill_string(filler, tts_nth_string(TTS_ORDINAL_ENDINGS, last));
}

static bool tts_fill_date(tts_filler_t *filler, uint32_t year, uint32_t month_and_day) {
    const uint32_t month = month_and_day / 100, day = month_and_day % 100;
    if (year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) {
        return false;
    }
    for (const char *c = year ? TTS_DATE_WITH_YEAR : TTS_DATE; *c; c++) {
        if (*c == 'M') {
            tts_fill_string(filler, tts_nth_string(TTS_MONTHS, month - 1));
        } else if (*c == 'D' || *c == 'Y') {
            tts_fill_whole(filler, *c == 'D' ? day : year, 1);
        } else {
            tts_fill_char(filler, *c);
        }
    }
    return true;
}

/* Digits stand apart, so that each is said by itself. Separators become a comma. */
static int tts_fill_code(tts_filler_t *filler, const char *code) {
    const char *before = "";
    int count = 0;
    if (*code == '+') {
        tts_fill_string(filler, "+ ");
        code++;
    }
    for (; *code; code++) {
        if (tts_char_is_digit(*code)) {
            if (++count > TTS_MOST_DIGITS) {
                return TTS_ERROR_COUNT;
            }
            tts_fill_string(filler, before);
            tts_fill_char(filler, *code);
            before = " ";
        } else if (!tts_char_is_in(" -.()/", *code)) {
            return TTS_ERROR_ARGUMENT;
        } else if (count > 0) {
            before = ", ";
        }
    }
    return count > 0 ? 0 : TTS_ERROR_ARGUMENT;
}

static int tts_fill_text(tts_filler_t *filler, const char *text, size_t most) {
    for (; *text; most--) {
        if (most == 0) {
            return TTS_ERROR_COUNT;
        }
        tts_fill_char(filler, *text++);
    }
    return 0;
}

/* For the slots that take a whole number that is not negative. */
static bool tts_fill_counted(tts_filler_t *filler, const uint8_t *slot, uint32_t number) {
    const uint8_t kind = slot[0], size = slot[1];
    if (TTS_IS_SLOT(kind, ORDINAL)) {
        tts_fill_ordinal(filler, number);
    } else if (TTS_IS_SLOT(kind, DIGITS)) {
        tts_fill_digits(filler, number, size, -1, ' ');
    } else if (TTS_IS_SLOT(kind, WEEKDAY) && number <= 7) {
        tts_fill_string(filler, tts_nth_string(TTS_WEEKDAYS, (number + 6) % 7));
    } else if (TTS_IS_SLOT(kind, CHOICE) && number < size) {
        tts_fill_string(filler, tts_nth_string((const char *)slot + 2, number));
    } else {
        return false;
    }
    return true;
}

static int tts_fill_slot(tts_filler_t *filler, const uint8_t *slot, const tts_value_t *value) {
    const uint8_t kind = slot[0];
    const uint32_t first = (uint32_t)value->amount, second = (uint32_t)value->places;
    bool suits = false;
    if (value->kind == TTS_VALUE_STRING && value->string) {
        if (TTS_IS_SLOT(kind, TEXT)) {
            return tts_fill_text(filler, value->string, slot[1]);
        }
        if (TTS_IS_SLOT(kind, DIGITS)) {
            return tts_fill_code(filler, value->string);
        }
    } else if (value->kind == TTS_VALUE_TIME) {
        suits = (TTS_IS_SLOT(kind, TIME) || TTS_IS_SLOT(kind, TIME12)) &&
                tts_fill_time(filler, first, second, kind == TTS_SLOT_TIME12);
    } else if (value->kind == TTS_VALUE_DATE) {
        suits = TTS_IS_SLOT(kind, DATE) && tts_fill_date(filler, first, second);
    } else if (value->kind == TTS_VALUE_NUMBER) {
        suits = TTS_IS_SLOT(kind, NUMBER)
                    ? tts_fill_number(filler, value->amount, value->places)
                    : value->amount >= 0 && second == 0 && tts_fill_counted(filler, slot, first);
    }
    return suits ? 0 : TTS_ERROR_ARGUMENT;
}

/* Returns the count of the slots, or an error if one has no value that suits it. */
static int tts_fill(char *text, const uint8_t *script, const tts_value_t *values, size_t count) {
    tts_filler_t filler = {text, 0};
    size_t filled = 0;
    while (*script) {
        if (*script++ != TTS_SLOT_MARK) {
            tts_fill_char(&filler, (char)script[-1]);
            continue;
        }
        const int error =
            filled < count ? tts_fill_slot(&filler, script, &values[filled++]) : TTS_ERROR_ARGUMENT;
        if (error) {
            return error;
        }
        const uint32_t choices = TTS_IS_SLOT(script[0], CHOICE) ? script[1] : 0;
        script = (const uint8_t *)tts_nth_string((const char *)script + 2, choices);
    }
    tts_fill_char(&filler, '\0');
    return (int)filled;
}
#endif

int tts_check_phrase(tts_phrase_t phrase, const tts_value_t *values, size_t count) {
    int slots = 0;
    if ((unsigned)phrase >= (unsigned)TTS_PHRASES || (count > 0 && !values)) {
        return TTS_ERROR_ARGUMENT;
    }
#if TTS_FILLED_BYTES
    const uint8_t *script = tts_phrase_scripts + tts_phrase_starts[phrase];
    slots = *script == TTS_TEXT_MARK ? tts_fill(NULL, script + 1, values, count) : 0;
#endif
    return slots < 0 ? slots : (size_t)slots == count ? 0 : TTS_ERROR_ARGUMENT;
}

void tts_passage_open_phrase(tts_passage_t *passage, tts_phrase_t phrase,
                             const tts_value_t *values) {
    const uint8_t *script = tts_phrase_scripts + tts_phrase_starts[phrase];
    passage->recorded = script;
#if TTS_FILLED_BYTES
    if (*script == TTS_TEXT_MARK) {
        tts_fill(passage->filled, script + 1, values, SIZE_MAX);
        tts_passage_open_text(passage, passage->filled, true);
    }
#else
    (void)values;
#endif
}

int tts_phrase_ids(tts_phrase_t phrase, const tts_value_t *values, size_t count, uint8_t *ids,
                   size_t capacity) {
    tts_passage_t passage;
    tts_workspace_t workspace;
    uint32_t pause_ms;
    size_t length = 0;
    const int error = ids ? tts_check_phrase(phrase, values, count) : TTS_ERROR_ARGUMENT;
    if (error) {
        return error;
    }
    capacity = capacity < TTS_MAX_TOKENS ? capacity : TTS_MAX_TOKENS;
    tts_passage_open_phrase(&passage, phrase, values);
    for (;;) {
        /* A further utterance starts on the last one's end mark, where a space then joins them. */
        const size_t start = length - (length > 0);
        const int more =
            tts_passage_step(&passage, &workspace, ids + start, capacity - start, &pause_ms);
        if (more == 0) {
            return (int)length;
        }
        if (more != TTS_PASSAGE_BUSY) {
            length = start + (size_t)more;
            if (length > capacity) {
                return TTS_ERROR_COUNT;
            }
            ids[start] = start > 0 ? TTS_SPACE_ID : TTS_ID_BEGIN;
        }
    }
}

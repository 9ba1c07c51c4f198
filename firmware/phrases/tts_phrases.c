/* Runs a phrase's script, and puts the values of its slots into words. */
#include "tts_phrases.h"

#include <stdbool.h>

#include "tts_phrase_data.h"

enum { TTS_ID_PAD, TTS_ID_BEGIN, TTS_ID_END };

typedef struct {
    uint8_t *ids;
    size_t capacity;
    size_t count; /* goes on past the capacity */
} tts_phrase_output_t;

static void tts_phrase_put(tts_phrase_output_t *out, uint8_t id) {
    if (out->count < out->capacity) {
        out->ids[out->count] = id;
    }
    out->count++;
}

static void tts_phrase_put_symbol(tts_phrase_output_t *out, uint8_t id) {
    tts_phrase_put(out, id);
#if TTS_IS_PADDED
    tts_phrase_put(out, TTS_ID_PAD);
#endif
}

static void tts_phrase_put_symbols(tts_phrase_output_t *out, const uint8_t *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tts_phrase_put_symbol(out, ids[i]);
    }
}

#if TTS_HAS_SLOTS
/* A sign, a point, and at most two parts for each of ten digits. */
#define TTS_MAX_PARTS 22
#define TTS_MAX_PLACES 9

typedef struct {
    uint8_t parts[TTS_MAX_PARTS];
    uint8_t count;
    bool is_one;
} tts_phrase_words_t;

static void tts_phrase_add(tts_phrase_words_t *words, uint32_t part) {
    words->parts[words->count++] = (uint8_t)part;
}

/* 1 to 999. */
static void tts_phrase_add_group(tts_phrase_words_t *words, uint32_t group, bool follows_more) {
    uint32_t rest = group % 100;
    if (group >= 100) {
        tts_phrase_add(words, TTS_PART_100 - 1 + group / 100);
    }
    if (rest > 0) {
        if (rest < 10 && (follows_more || group >= 100)) {
            tts_phrase_add(words, TTS_PART_NO_TENS);
        }
        tts_phrase_add(words, rest);
    }
}

static void tts_phrase_add_whole(tts_phrase_words_t *words, uint32_t whole) {
    static const uint8_t scales[] = {TTS_PART_BILLION, TTS_PART_MILLION, TTS_PART_THOUSAND};
    uint32_t size = 1000000000;
    uint32_t previous = 0;
    if (whole == 0) {
        tts_phrase_add(words, 0);
    }
    for (size_t scale = 0; size > 0; scale++, size /= 1000) {
        uint32_t group = whole / size % 1000;
        if (size == 1000 && group == 1) {
            tts_phrase_add(words, TTS_PART_ONE_THOUSAND);
        } else if (size == 1 && group > 0) {
            if (previous > 0 && group < 100) {
                tts_phrase_add(words, TTS_PART_NO_HUNDREDS);
            }
            tts_phrase_add_group(words, group, whole >= 1000);
        } else if (group > 0) {
            tts_phrase_add_group(words, group, false);
            tts_phrase_add(words, scales[scale]);
        }
        previous = group;
    }
}

/* The digits of `number`, from the one that is worth `size` down. */
static void tts_phrase_add_digits(tts_phrase_words_t *words, uint32_t number, uint32_t size) {
    for (; size > 0; size /= 10) {
        tts_phrase_add(words, number / size % 10);
    }
}

/* Times and years are pairs alike: "seven oh five", "nineteen oh five". */
static void tts_phrase_add_pair(tts_phrase_words_t *words, uint32_t first, uint32_t second) {
    tts_phrase_add(words, first);
    if (second > 0) {
        tts_phrase_add(words, second < 10 ? TTS_PART_BEFORE_FEW_MINUTES : TTS_PART_BEFORE_MINUTES);
        tts_phrase_add(words, second);
        tts_phrase_add(words, TTS_PART_AFTER_MINUTES);
    }
}

static bool tts_phrase_is_year(int32_t amount, uint8_t style) {
    return (style == TTS_STYLE_YEAR || style == TTS_STYLE_RECENT_YEAR) &&
           amount >= (style == TTS_STYLE_YEAR ? TTS_FIRST_YEAR : TTS_FIRST_RECENT_YEAR) &&
           amount <= TTS_LAST_YEAR && amount % 1000 >= 10;
}

static bool tts_phrase_add_number(tts_phrase_words_t *words, int32_t amount, int32_t places,
                                  uint8_t style) {
    uint32_t magnitude = amount < 0 ? 0u - (uint32_t)amount : (uint32_t)amount;
    uint32_t size = 1;
    if (places < 0 || places > TTS_MAX_PLACES) {
        return false;
    }
    if (places == 0 && tts_phrase_is_year(amount, style)) {
        tts_phrase_add_pair(words, magnitude / 100, magnitude % 100);
        if (magnitude % 100 == 0) {
            tts_phrase_add(words, TTS_PART_ON_THE_24_HOUR);
        }
    } else if (places == 0 && style == TTS_STYLE_CODE && amount >= TTS_FIRST_CODE) {
        while (magnitude / size >= 10) {
            size *= 10;
        }
        tts_phrase_add_digits(words, magnitude, size);
    } else {
        for (int32_t place = 0; place < places; place++) {
            size *= 10;
        }
        if (amount < 0) {
            tts_phrase_add(words, TTS_PART_MINUS);
        }
        tts_phrase_add_whole(words, magnitude / size);
        if (places > 0) {
            tts_phrase_add(words, TTS_PART_POINT);
            tts_phrase_add_digits(words, magnitude, size / 10);
        }
    }
    words->is_one = magnitude == 1 && places == 0;
    return true;
}

static bool tts_phrase_add_time(tts_phrase_words_t *words, uint32_t hour, uint32_t minute,
                                uint8_t style) {
    if (hour > 23 || minute > 59) {
        return false;
    }
    tts_phrase_add_pair(words, style == TTS_STYLE_TIME_12 ? (hour + 11) % 12 + 1 : hour, minute);
    if (minute == 0) {
        uint32_t usual = hour >= 1 && hour <= 12 ? TTS_PART_ON_THE_HOUR : TTS_PART_ON_THE_24_HOUR;
        tts_phrase_add(words, style == TTS_STYLE_TIME ? usual : TTS_PART_ON_THE_BARE_HOUR);
    }
    if (style == TTS_STYLE_TIME_12) {
        tts_phrase_add(words, hour < 12 ? TTS_PART_AM : TTS_PART_PM);
    }
    return true;
}

static bool tts_phrase_take(tts_phrase_words_t *words, const tts_value_t *value, uint8_t style) {
    words->count = 0;
    words->is_one = false;
    if (style < TTS_STYLE_TIME) {
        return !value->is_time && tts_phrase_add_number(words, value->amount, value->places, style);
    }
    return value->is_time &&
           tts_phrase_add_time(words, (uint32_t)value->amount, (uint32_t)value->places, style);
}

static void tts_phrase_put_words(tts_phrase_output_t *out, const tts_phrase_words_t *words) {
    for (size_t i = 0; i < words->count; i++) {
        size_t start = tts_phrase_part_starts[words->parts[i]];
        size_t length = tts_phrase_part_starts[words->parts[i] + 1] - start;
        if (i > 0 && length > 0) {
            tts_phrase_put_symbol(out, TTS_ID_SPACE);
        }
        tts_phrase_put_symbols(out, tts_phrase_part_ids + start, length);
    }
}

static bool tts_phrase_holds(int step, const tts_phrase_words_t *words) {
    if (step == TTS_STEP_IF_ONE || step == TTS_STEP_IF_MANY) {
        return words->is_one == (step == TTS_STEP_IF_ONE);
    }
    return tts_phrase_starts_with_vowel[words->parts[0]] == (step == TTS_STEP_IF_VOWEL);
}
#endif

/* Returns whether the values suit the script's slots. */
static bool tts_phrase_run(const uint8_t *script, const tts_value_t *values, size_t count,
                           tts_phrase_output_t *out) {
#if TTS_HAS_SLOTS
    tts_phrase_words_t words = {{0}, 0, false};
#else
    (void)values;
#endif
    for (int step; (step = *script >> TTS_LENGTH_BITS) != TTS_STEP_END;) {
        size_t length = *script++ & ((1u << TTS_LENGTH_BITS) - 1);
        if (step == TTS_STEP_TEXT) {
            tts_phrase_put_symbols(out, script, length);
#if TTS_HAS_SLOTS
        } else if (step == TTS_STEP_TAKE) {
            if (count == 0 || !tts_phrase_take(&words, values++, *script)) {
                return false;
            }
            count--;
        } else if (step == TTS_STEP_SAY) {
            tts_phrase_put_words(out, &words);
        } else if (tts_phrase_holds(step, &words)) {
            tts_phrase_put_symbols(out, script, length);
#endif
        }
        script += length;
    }
    return count == 0;
}

int tts_phrase_ids(tts_phrase_t phrase, const tts_value_t *values, size_t count, uint8_t *ids,
                   size_t capacity) {
    tts_phrase_output_t out = {ids, capacity < TTS_MAX_TOKENS ? capacity : TTS_MAX_TOKENS, 0};
    if ((unsigned)phrase >= (unsigned)TTS_PHRASES || !ids || (count > 0 && !values)) {
        return TTS_ERROR_ARGUMENT;
    }
    tts_phrase_put_symbol(&out, TTS_ID_BEGIN);
    if (!tts_phrase_run(tts_phrase_scripts + tts_phrase_script_starts[phrase], values, count,
                        &out)) {
        return TTS_ERROR_ARGUMENT;
    }
    tts_phrase_put(&out, TTS_ID_END);
    return out.count <= out.capacity ? (int)out.count : TTS_ERROR_COUNT;
}

int tts_begin_phrase(tts_t *engine, tts_phrase_t phrase, const tts_value_t *values, size_t count,
                     const tts_options_t *options) {
    uint8_t ids[TTS_MAX_TOKENS];
    int length = tts_phrase_ids(phrase, values, count, ids, sizeof ids);
    return length < 0 ? length : tts_begin(engine, ids, (size_t)length, options);
}

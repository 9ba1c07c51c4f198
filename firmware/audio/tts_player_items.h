/* Part of tts_player.h: checks each kind of item, and queues it. */
#ifndef TTS_PLAYER_ITEMS_H
#define TTS_PLAYER_ITEMS_H

#include "tts_player_queue.h"

enum { TTS_ITEM_IDS, TTS_ITEM_TEXT, TTS_ITEM_PHRASE, TTS_ITEM_CHIME, TTS_ITEM_TONE };

/* What sets one item apart from another with the same request. */
typedef struct {
    uint8_t kind;
    uint16_t detail;
    uint32_t length;
    const void *data;
    size_t bytes;        /* at `data` */
    size_t string_bytes; /* that a phrase's values point to */
} tts_content_t;

static inline size_t tts_string_bytes(const char *string) {
    size_t bytes = 1;
    while (string[bytes - 1]) {
        bytes++;
    }
    return bytes;
}

/* Puts a phrase's strings behind its values, and points the values at them. */
static inline void tts_copy_strings(tts_item_t *item, const tts_content_t *content) {
#ifdef TTS_PHRASES_H
    const tts_value_t *values = (const tts_value_t *)content->data;
    char *string = (char *)(item + 1) + content->bytes;
    for (uint32_t i = 0; item->kind == TTS_ITEM_PHRASE && i < item->length; i++) {
        tts_value_t value = values[i];
        if (value.kind == TTS_VALUE_STRING) {
            const size_t bytes = tts_string_bytes(value.string);
            tts_copy_bytes(string, value.string, bytes);
            value.string = string;
            string += bytes;
            tts_copy_bytes((char *)(item + 1) + i * sizeof value, &value, sizeof value);
        }
    }
#else
    (void)item;
    (void)content;
#endif
}

static inline int tts_player_add(tts_player_t *player, const tts_content_t *content,
                                 const tts_request_t *request) {
    static const tts_request_t plain = {NULL, NULL, 0, false, false, false, false};
    static const tts_options_t defaults = TTS_DEFAULT_OPTIONS;
    request = request ? request : &plain;
    const tts_options_t *options = request->options ? request->options : &defaults;
    if (!player || !player->engine) {
        return TTS_ERROR_ARGUMENT;
    }
    if (options->speed < TTS_MIN_SPEED || options->speed > TTS_MAX_SPEED ||
        options->volume > TTS_MAX_VOLUME) {
        return TTS_ERROR_OPTION;
    }
    const size_t copied = request->borrow && content->kind != TTS_ITEM_PHRASE ? 0 : content->bytes;
    const size_t slots =
        1 + (copied + content->string_bytes + sizeof(tts_item_t) - 1) / sizeof(tts_item_t);
    tts_item_t *item = tts_queue_make_room(player, slots, request);
    if (!item) {
        return TTS_ERROR_FULL;
    }
    tts_copy_bytes(item + 1, content->data, copied);
    item->data = copied ? item + 1 : content->data;
    item->length = content->length;
    item->kind = content->kind;
    item->detail = content->detail;
    item->slots = (uint16_t)slots;
    item->options = *options;
    item->priority = request->priority;
    item->repeat = request->repeat;
    item->muted = request->muted;
    item->outcome = request->outcome;
    if (item->outcome) {
        *item->outcome = TTS_PENDING;
    }
    tts_copy_strings(item, content);
    tts_queue_insert(player, item);
    return 0;
}

static inline int tts_player_ids(tts_player_t *player, const uint8_t *ids, size_t count,
                                 const tts_request_t *request) {
    const tts_content_t content = {TTS_ITEM_IDS, 0, (uint32_t)count, ids, count, 0};
    const int error = tts_check(ids, count, NULL);
    return error ? error : tts_player_add(player, &content, request);
}

#if TTS_HAS_TEXT
static inline int tts_player_say(tts_player_t *player, const char *text,
                                 const tts_request_t *request) {
    if (!text) {
        return TTS_ERROR_ARGUMENT;
    }
    const size_t bytes = request && request->borrow ? 0 : tts_string_bytes(text);
    const tts_content_t content = {TTS_ITEM_TEXT, 0, 0, text, bytes, 0};
    return tts_player_add(player, &content, request);
}
#endif

#ifdef TTS_PHRASES_H
static inline int tts_player_phrase(tts_player_t *player, tts_phrase_t phrase,
                                    const tts_value_t *values, size_t count,
                                    const tts_request_t *request) {
    const int error = tts_check_phrase(phrase, values, count);
    if (error) {
        return error;
    }
    tts_content_t content = {TTS_ITEM_PHRASE, (uint16_t)phrase,       (uint32_t)count,
                             values,          count * sizeof *values, 0};
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == TTS_VALUE_STRING) {
            content.string_bytes += tts_string_bytes(values[i].string);
        }
    }
    return tts_player_add(player, &content, request);
}
#endif

static inline int tts_player_chime(tts_player_t *player, const tts_note_t *notes, size_t count,
                                   const tts_request_t *request) {
    static const tts_note_t falling_pair[] = {{1319, 200}, {1047, 400}};
    if (!notes) {
        notes = falling_pair;
        count = 2;
    }
    if (count == 0 || count > UINT8_MAX) {
        return TTS_ERROR_COUNT;
    }
    for (size_t i = 0; i < count; i++) {
        if (notes[i].hertz >= TTS_SAMPLE_RATE / 2) {
            return TTS_ERROR_ARGUMENT;
        }
    }
    const size_t bytes = count * sizeof *notes;
    const tts_content_t content = {TTS_ITEM_CHIME, 0, (uint32_t)count, notes, bytes, 0};
    return tts_player_add(player, &content, request);
}

static inline int tts_player_tone(tts_player_t *player, uint16_t hertz, uint32_t samples,
                                  const tts_request_t *request) {
    if (hertz >= TTS_SAMPLE_RATE / 2) {
        return TTS_ERROR_ARGUMENT;
    }
    const tts_content_t content = {TTS_ITEM_TONE, hertz, samples, NULL, 0, 0};
    return tts_player_add(player, &content, request);
}

static inline uint32_t tts_samples_in(uint32_t ms) {
    return ms / 1000 * TTS_SAMPLE_RATE + ms % 1000 * TTS_SAMPLE_RATE / 1000;
}

static inline int tts_player_pause(tts_player_t *player, uint32_t ms,
                                   const tts_request_t *request) {
    if (ms / 1000 >= UINT32_MAX / TTS_SAMPLE_RATE) {
        return TTS_ERROR_COUNT;
    }
    return tts_player_tone(player, 0, tts_samples_in(ms), request);
}

#endif

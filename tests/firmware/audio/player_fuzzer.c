/* A libFuzzer target that holds the player to its promises, for any order of calls and any sizes.
 * The engine is a stand-in whose samples tell which item they belong to, and where in it. A mixed
 * run also queues sounds whose samples are unknown here, so it checks only memory and endings. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "tts_player.h"

#define MOST_ITEMS 60
#define SAMPLES_AN_ID 37

enum { QUEUE, QUEUE_TOO, WORK, WORK_TOO, PULL, PULL_TOO, STOP, ACTIONS };

typedef struct {
    tts_outcome_t outcome, last_outcome;
    uint8_t priority;
    bool repeat;
    uint32_t length, heard;
} record_t;

static struct {
    record_t records[MOST_ITEMS];
    unsigned count;
    unsigned speaking, steps, burst;
    bool mixed;
    uint32_t position, length;
} world;

static int16_t sample_of(unsigned item, uint32_t position) {
    return (int16_t)((item + 1) << 9 | (position & 511));
}

int tts_check(const uint8_t *ids, size_t count, const tts_options_t *options) {
    return ids && !options && count >= TTS_MIN_TOKENS ? 0 : TTS_ERROR_COUNT;
}

int tts_begin_in_steps(tts_t *tts, const uint8_t *ids, size_t count, const tts_options_t *options) {
    for (size_t i = 0; i < count; i++) {
        assert(tts && options && ids[i] == ids[0]); /* no other item has overwritten them */
    }
    world.speaking = ids[0] - 1u;
    world.position = 0;
    world.length = (uint32_t)count * SAMPLES_AN_ID;
    assert(world.length == world.records[world.speaking].length);
    return 0;
}

int tts_say(tts_t *tts, const char *text, const tts_options_t *options) {
    return tts_begin_in_steps(tts, (const uint8_t *)text, strlen(text), options);
}

int tts_check_phrase(tts_phrase_t phrase, const tts_value_t *values, size_t count) {
    return phrase < TTS_PHRASES && values && count ? 0 : TTS_ERROR_ARGUMENT;
}

int tts_begin_phrase_in_steps(tts_t *tts, tts_phrase_t phrase, const tts_value_t *values,
                              size_t count, const tts_options_t *options) {
    assert(phrase == 1 && count == 3 && values[1].amount == 7 && !strcmp(values[0].string, "a"));
    return tts_say(tts, values[2].string, options);
}

int tts_step(tts_t *tts) {
    return tts && world.steps++ % (world.burst + 1) != 0;
}

int tts_read(tts_t *tts, int16_t *pcm, size_t capacity) {
    size_t count = 0;
    while (tts && count < capacity && world.position < world.length) {
        pcm[count++] = sample_of(world.speaking, world.position++);
    }
    return (int)count;
}

int tts_duration(const tts_t *tts, size_t token) {
    return tts && token < 2 ? 1 : TTS_ERROR_COUNT;
}

void tts_stop(tts_t *tts) {
    assert(tts);
    world.length = 0;
}

/* The item that must sound next: the oldest of the highest priority. */
static record_t *due(void) {
    record_t *best = NULL;
    for (record_t *record = world.records; record != world.records + world.count; record++) {
        if (record->outcome == TTS_PENDING && record->heard < record->length) {
            best = !best || record->priority > best->priority ? record : best;
        }
    }
    return best;
}

/* An item may be dropped only below `priority`, and ends as heard only if all of it was. */
static void check_outcomes(unsigned priority, bool may_be_crowded_out) {
    if (world.mixed) {
        return;
    }
    for (record_t *record = world.records; record != world.records + world.count; record++) {
        if (record->outcome == TTS_DROPPED && record->last_outcome == TTS_PENDING) {
            assert(record->priority < priority && record->heard < record->length);
            assert(may_be_crowded_out || (record->heard > 0 && !record->repeat));
        }
        assert(record->outcome != TTS_HEARD || record->heard == record->length);
        record->last_outcome = record->outcome;
    }
}

/* Queues ids, text or a phrase. Each is `count` copies of a byte that names the item. */
static int add_speech(tts_player_t *player, size_t count, const tts_request_t *request) {
    char *bytes = calloc(count + 1, 1);
    memset(bytes, (int)world.count + 1, count);
    const tts_value_t values[] = {tts_string("a"), tts_number(7), tts_string(bytes)};
    const unsigned kind = count < TTS_MIN_TOKENS ? 0 : count % 3;
    const int error = kind == 0   ? tts_player_ids(player, (uint8_t *)bytes, count, request)
                      : kind == 1 ? tts_player_say(player, bytes, request)
                                  : tts_player_phrase(player, 1, values, 3, request);
    free(bytes);
    return error;
}

/* Queues a chime, a tone or a pause, with any pitches and volume. */
static void queue_sound(tts_player_t *player, uint8_t flags, unsigned amount) {
    tts_note_t notes[UINT8_MAX];
    for (unsigned i = 0; i < amount; i++) {
        notes[i] = (tts_note_t){(uint16_t)(amount * flags / (i + 1)), (uint16_t)((flags + i) % 3)};
    }
    const tts_options_t options = {100, (uint16_t)(2 * amount), 0};
    const tts_request_t request = {
        .options = &options, .priority = flags & 3, .repeat = flags & 4, .muted = flags & 8};
    const int error =
        flags < 128   ? tts_player_chime(player, notes, amount, &request)
        : flags < 192 ? tts_player_tone(player, (uint16_t)(amount * 50), flags * 3u - 384, &request)
                      : tts_player_pause(player, amount % 16, &request);
    assert((error == TTS_ERROR_OPTION) == (options.volume > TTS_MAX_VOLUME) ||
           error == TTS_ERROR_ARGUMENT);
}

static void queue(tts_player_t *player, uint8_t flags, size_t count) {
    record_t *record = &world.records[world.count], *playing = due();
    *record = (record_t){.priority = flags & 3, .repeat = flags & 4};
    record->length = (uint32_t)count * SAMPLES_AN_ID;
    const tts_request_t request = {
        .outcome = &record->outcome,
        .priority = record->priority,
        .repeat = record->repeat,
        .replace = flags >> 3 == 31,
    };
    const size_t most_slots = TTS_ITEM_SLOTS(count + 3 * sizeof(tts_value_t) + 3);
    size_t wanted = 2 * most_slots, items = 0;
    for (const tts_item_t *item = player->first; item; item = item->next, items++) {
        wanted += item->slots;
    }
    const bool crowded = wanted + items * most_slots > player->queue_slots;
    const int error = add_speech(player, count, &request);
    assert(error != TTS_ERROR_FULL || crowded);
    check_outcomes(error             ? 0
                   : request.replace ? 256
                                     : record->priority,
                   crowded || request.replace);
    if (!error && !world.mixed && playing && playing->priority < record->priority &&
        playing->heard > 0) {
        assert(playing->repeat || playing->outcome == TTS_DROPPED);
        playing->heard = 0;
    }
    world.count += !error;
}

static void pull(tts_player_t *player, size_t count) {
    int16_t *pcm = malloc(count * sizeof *pcm);
    if (world.mixed) {
        tts_player_pull_levels(player, (uint16_t *)pcm, count, (uint16_t)(count * 257));
        free(pcm);
        return;
    }
    const uint32_t fade = tts_ring_cutting(&player->ring) ? tts_ring_ready(&player->ring) : 0;
    const size_t sound = tts_player_pull(player, pcm, count);
    for (size_t i = fade; i < sound; i++) {
        record_t *record = due();
        assert(record && pcm[i] == sample_of((unsigned)(record - world.records), record->heard++));
    }
    for (size_t i = sound + TTS_FADE_SAMPLES; i < count; i++) {
        assert(pcm[i] == 0);
    }
    /* If all of an item was pulled, the player learns that it has ended only by working. */
    const record_t *speaking = &world.records[world.speaking];
    while (speaking->heard > 0 && speaking->heard == speaking->length && player->begun &&
           player->current->outcome == &speaking->outcome) {
        assert(tts_player_work(player));
    }
    free(pcm);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3) {
        return 0;
    }
    const size_t samples = 2 * TTS_PLAYER_BLOCK + 7u * data[0], slots = 1u + data[1];
    int16_t *buffer = malloc(samples * sizeof *buffer);
    tts_item_t *items = malloc(slots * sizeof *items);
    tts_player_t player;
    memset(&world, 0, sizeof world);
    world.burst = data[2] % 16;
    world.mixed = data[2] >= 192;
    assert(tts_player_init(&player, (tts_t *)&world, buffer, samples, items, slots) == 0);
    tts_ring_t *ring = &player.ring; /* its positions wrap soon */
    player.first_from = ring->written = ring->released = ring->speech_end = UINT32_MAX - 3000;
    ring->played = ring->pulled = ring->written;
    ring->rest_level = TTS_MID_LEVEL - 100 * TTS_RISE_PER_SAMPLE;

    for (size_t at = 3; at + 3 <= size; at += 3) {
        const unsigned action = data[at] % ACTIONS, amount = data[at + 1];
        if (action == QUEUE_TOO && world.mixed) {
            queue_sound(&player, data[at + 2], amount);
        } else if (action <= QUEUE_TOO && world.count < MOST_ITEMS) {
            queue(&player, data[at + 2], amount);
        } else if (action <= WORK_TOO) {
            for (unsigned i = 0; i <= amount % 16; i++) {
                tts_player_work(&player);
            }
        } else if (action <= PULL_TOO) {
            pull(&player, amount * (1u + data[at + 2] % 4u));
        } else if (amount < 64) {
            tts_player_stop(&player);
            check_outcomes(256, true);
            assert(!due());
        }
        check_outcomes(0, false);
        assert(tts_ring_room(ring) <= samples);
    }
    for (unsigned turns = 0; tts_player_busy(&player); turns++) {
        assert(turns < 20000);
        while (tts_player_work(&player)) {
        }
        pull(&player, 200);
    }
    tts_player_work(&player); /* which tells the last item's outcome */
    assert(!due());
    free(buffer);
    free(items);
    return 0;
}

/* A libFuzzer target for everything that serial bytes reach. The input is a script: raw bytes,
 * sound frames (which a fuzzer would never find past the CRC), audio pulls and time. The engine is
 * a stand-in that only checks its arguments, so that the time goes to the parser.
 * test_fuzz.py builds and runs it. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

enum { RAW, FRAME, NEXT_FRAME, PULL, WAIT, THROTTLE, ACTIONS };

static struct {
    const uint8_t *input;
    size_t input_left;
    unsigned input_channel;
    size_t send_limit;
    uint32_t millis;
    size_t samples_left;
} world;

tts_t *tts_init(void *arena, size_t bytes) {
    assert(bytes >= TTS_ARENA_BYTES);
    return arena;
}

int tts_step(tts_t *tts) {
    (void)tts;
    return 0;
}

int tts_check(const uint8_t *ids, size_t count, const tts_options_t *options) {
    assert(!options);
    if (count < TTS_MIN_TOKENS || count > TTS_MAX_TOKENS) {
        return TTS_ERROR_COUNT;
    }
    for (size_t i = 0; i < count; i++) {
        if (ids[i] >= TTS_VOCABULARY) {
            return TTS_ERROR_ID;
        }
    }
    return 0;
}

int tts_begin_in_steps(tts_t *tts, const uint8_t *ids, size_t count, const tts_options_t *options) {
    assert(tts && tts_check(ids, count, NULL) == 0);
    assert(options->speed >= TTS_MIN_SPEED && options->speed <= TTS_MAX_SPEED);
    assert(options->volume <= TTS_MAX_VOLUME);
    world.samples_left = count * 100;
    return 0;
}

int tts_say(tts_t *tts, const char *text, const tts_options_t *options) {
    assert(tts && options->volume <= TTS_MAX_VOLUME && strlen(text) <= TTS_TEXT_BYTES);
    world.samples_left = strlen(text) * 10;
    return 0;
}

uint32_t tts_skipped(tts_t *tts) {
    return tts ? UINT32_MAX : 0;
}

int tts_text_ids(const char **text, uint8_t *ids, size_t capacity) {
    assert(strlen(*text) <= TTS_TEXT_BYTES);
    *text += strlen(*text);
    memset(ids, 1, capacity);
    return (int)capacity;
}

int tts_read(tts_t *tts, int16_t *pcm, size_t capacity) {
    const size_t count = capacity < world.samples_left ? capacity : world.samples_left;
    memset(pcm, 0x80, count * sizeof *pcm); /* no zero bytes: COBS at its longest */
    world.samples_left -= count;
    return tts ? (int)count : TTS_ERROR_ARGUMENT;
}

int tts_duration(const tts_t *tts, size_t token) {
    return tts && token < 2 ? 1 : TTS_ERROR_COUNT;
}

void tts_stop(tts_t *tts) {
    assert(tts);
    world.samples_left = 0;
}

const char *tts_kernels(const tts_t *tts) {
    assert(tts);
    return "stand-in";
}

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    if (channel != world.input_channel || world.input_left == 0) {
        return 0;
    }
    const size_t count = capacity < world.input_left ? capacity : world.input_left;
    memcpy(bytes, world.input, count);
    world.input += count;
    world.input_left -= count;
    return count;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    assert(channel < TTS_BOARD_MAX_CHANNELS && bytes && count <= TTS_WIRE_OUTPUT_BYTES);
    return count < world.send_limit ? count : world.send_limit;
}

uint32_t tts_board_millis(void) {
    return world.millis;
}

uint32_t tts_board_cycles(void) {
    return world.millis * 1000;
}

void tts_board_yield(bool idle) {
    (void)idle;
}

/* ASan cannot see one member of the state overrun the next, so the bounds are checked here. */
static void poll_and_check(tts_app_t *app) {
    tts_app_poll(app);
    const tts_jobs_t *jobs = &app->jobs;
    assert(jobs->unreported <= TTS_JOBS_SLOTS + TTS_JOBS_SPARE_SLOTS);
    assert(jobs->player.ring.written - jobs->player.ring.played <= TTS_PLAYER_SAMPLES);
    assert(app->draft.size <= sizeof app->draft.bytes);
    for (const tts_item_t *item = jobs->player.first; item; item = item->next) {
        assert(item + item->slots <= jobs->queue + TTS_JOBS_QUEUE_SLOTS);
        assert(((const tts_job_t *)(const void *)item->outcome)->state == TTS_JOB_QUEUED);
    }
    for (unsigned channel = 0; channel < TTS_BOARD_MAX_CHANNELS; channel++) {
        const tts_wire_t *wire = &app->wires[channel];
        assert(wire->received <= TTS_WIRE_INPUT_BYTES + 1);
        assert(wire->sent <= wire->written && wire->written <= TTS_WIRE_OUTPUT_BYTES);
    }
}

static void deliver(tts_app_t *app, const uint8_t *bytes, size_t count) {
    world.input = bytes;
    world.input_left = count;
    while (world.input_left > 0) {
        poll_and_check(app);
    }
}

/* With `numbered`, the first byte is a request's kind, and the next sequence number follows it. */
static void deliver_frame(tts_app_t *app, const uint8_t *bytes, size_t count, bool numbered) {
    tts_wire_t encoder;
    tts_wire_open_frame(&encoder);
    for (size_t i = 0; i < count; i++) {
        const bool is_kind = numbered && i == 0;
        tts_wire_put(&encoder, is_kind ? 0x80u | (bytes[i] & 15u) : bytes[i], 1);
        tts_wire_put(&encoder, app->sequence + 1, is_kind ? 4 : 0);
    }
    tts_wire_close_frame(&encoder);
    deliver(app, encoder.output, encoder.written);
}

static void pull(tts_app_t *app, size_t count) {
    uint16_t levels[2 * UINT8_MAX];
    poll_and_check(app);
    if (count % 2) {
        tts_app_pull(app, (int16_t *)levels, 2 * count);
    } else {
        tts_app_pull_levels(app, levels, 2 * count, UINT16_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const tts_board_t board = {
        .output = "fuzz", .output_samples = 64, .channels = 2, .safe_bytes = {0, 100}};
    tts_app_t *app = malloc(sizeof *app);
    memset(&world, 0, sizeof world);
    world.send_limit = SIZE_MAX;
    world.millis = UINT32_MAX - 1000;
    tts_app_init(app, &board);
    for (size_t at = 0; at + 2 <= size;) {
        const unsigned action = (data[at] >> 1) % ACTIONS;
        const size_t amount = data[at + 1];
        world.input_channel = data[at] & 1;
        at += 2;
        const size_t count = amount < size - at ? amount : size - at;
        if (action == RAW) {
            deliver(app, data + at, count);
        } else if (action == FRAME || action == NEXT_FRAME) {
            deliver_frame(app, data + at, count, action == NEXT_FRAME);
        } else if (action == PULL) {
            pull(app, amount);
        } else if (action == WAIT) {
            world.millis += (uint32_t)amount * 40;
            for (size_t i = 0; i < amount % 40; i++) {
                poll_and_check(app);
            }
        } else {
            world.send_limit = amount;
        }
        at += action <= NEXT_FRAME ? count : 0;
    }
    free(app);
    return 0;
}

/* Makes any calls, in any order, on two engines that must agree: one in an unaligned arena of
 * exactly the stated size, stepped and read in pieces, and one read whole. */
#include "tts.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SAMPLES 4096

static const uint8_t *script, *script_end;

static unsigned next(void) {
    return script < script_end ? *script++ : 0;
}

static void read_both(tts_t *pieces, tts_t *whole) {
    static int16_t expected[MOST_SAMPLES];
    const size_t wanted = next() * 16, step = 1 + next() * 3;
    const int count = tts_read(whole, expected, wanted);
    assert(count >= 0 && (size_t)count <= wanted);
    size_t done = 0;
    while (done < wanted) {
        const size_t capacity = wanted - done < step ? wanted - done : step;
#ifndef TTS_MELS /* steps change how many frames a push takes, so the two would part ways */
        for (unsigned steps = next() % 32; steps > 0; steps--) {
            assert(tts_step(pieces) >= 0);
        }
#endif
        int16_t *pcm = malloc(capacity * sizeof *pcm);
        const int got = tts_read(pieces, pcm, capacity);
        assert(got >= 0 && memcmp(pcm, expected + done, (size_t)got * sizeof *pcm) == 0);
        free(pcm);
        done += (size_t)got;
        if ((size_t)got < capacity) {
            break;
        }
    }
    assert(done == (size_t)count);
}

#ifdef TTS_MELS
static void feed(tts_t *first, tts_t *second) {
    const size_t frames = next() % 20;
    const unsigned level = next() << 8, spread = next() * next();
    int16_t *mel = malloc(frames * TTS_MELS * sizeof *mel);
    for (size_t i = 0; i < frames * TTS_MELS; i++) {
        mel[i] = (int16_t)(level + i * i * spread);
    }
    const int taken = tts_push(first, mel, frames);
    assert(taken <= (int)frames && taken == tts_push(second, mel, frames));
    assert(tts_push(first, NULL, 1) == TTS_ERROR_ARGUMENT);
    free(mel);
    if (next() % 4 == 0) {
        tts_flush(first);
        tts_flush(second);
    }
}
#else
static void feed(tts_t *first, tts_t *second) {
    const size_t count = next() % 4 ? next() % 6 : TTS_MAX_TOKENS + 2 - next() % 8;
    const unsigned start = next(), step = next();
    const int stranger = count && next() % 8 == 1;
    const tts_options_t options = {(uint16_t)(next() + 40), (uint16_t)(next() * 2), ~next()};
    uint8_t *ids = malloc(count);
    for (size_t i = 0; i < count; i++) {
        ids[i] = (uint8_t)((start + i * step) % TTS_VOCABULARY);
    }
    if (stranger) {
        ids[count - 1] = TTS_VOCABULARY;
    }
    const int in_range = options.speed >= TTS_MIN_SPEED && options.speed <= TTS_MAX_SPEED &&
                         options.volume <= TTS_MAX_VOLUME;
    const int expected = count < TTS_MIN_TOKENS || count > TTS_MAX_TOKENS ? TTS_ERROR_COUNT
                         : stranger                                       ? TTS_ERROR_ID
                         : in_range                                       ? 0
                                                                          : TTS_ERROR_OPTION;
    assert(tts_check(ids, count, &options) == expected);
    assert(tts_begin(first, ids, count, &options) == expected);
    assert(tts_begin(NULL, ids, count, NULL) == TTS_ERROR_ARGUMENT);
    assert(tts_begin(first, NULL, TTS_MIN_TOKENS, NULL) == TTS_ERROR_ARGUMENT);
    if (expected == 0) { /* a refused call must change nothing, so only one engine sees it */
        assert(tts_begin_in_steps(second, ids, count, &options) == 0);
        for (unsigned steps = next() % 4; steps > 0; steps--) {
            assert(tts_step(second) >= 0);
        }
        assert(tts_duration(first, count - 1) > 0);
        assert(tts_duration(first, count) == TTS_ERROR_COUNT);
    }
    free(ids);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t plain[TTS_ARENA_BYTES];
    script = data, script_end = data + size;
    const size_t skew = next() % 16;
    uint8_t *arena = malloc(skew + TTS_ARENA_BYTES);
    memset(arena, (int)next(), skew + TTS_ARENA_BYTES);
    assert(!tts_init(arena + skew, TTS_ARENA_BYTES - 1) && !tts_init(NULL, TTS_ARENA_BYTES));
    tts_t *first = tts_init(arena + skew, TTS_ARENA_BYTES), *second = tts_init(plain, sizeof plain);
    assert(tts_read(first, NULL, 1) == TTS_ERROR_ARGUMENT);
    while (script < script_end) {
        const unsigned call = next() % 8;
        if (call == 0) {
            tts_stop(first);
            tts_stop(second);
        } else if (call < 4) {
            feed(first, second);
        } else {
            read_both(first, second);
        }
    }
    free(arena);
    return 0;
}

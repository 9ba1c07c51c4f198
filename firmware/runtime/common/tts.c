/* The calls that a voice and a vocoder share. */
#include "tts_engine.h"

#include <limits.h>

typedef char tts_state_fits_its_place[sizeof(tts_t) <= TTS_STATE_BYTES ? 1 : -1];

tts_t *tts_init(void *arena, size_t bytes) {
    if (!arena || bytes < TTS_ARENA_BYTES) {
        return NULL;
    }
    tts_t *engine = (void *)((uint8_t *)arena + (0 - (uintptr_t)arena) % TTS_ALIGNMENT);
    const bool passed = tts_self_test(engine);
    memset(arena, 0, TTS_ARENA_BYTES);
    engine->fallback = !passed;
    return engine;
}

TTS_INLINE bool tts_work(tts_t *engine) {
#if TTS_SCRIPT_BYTES
    return tts_advance_script(engine);
#else
    return tts_advance(engine);
#endif
}

int tts_step(tts_t *engine) {
    if (!engine) {
        return 0;
    }
    const tts_queue_t *queue = &engine->queue;
    bool worked = false;
    engine->budget = TTS_STEP_BUDGET;
    while (engine->budget > 0 && queue->ready - queue->next < TTS_FRAME_SAMPLES &&
           tts_work(engine)) {
        worked = true;
    }
    return worked;
}

int tts_read(tts_t *engine, int16_t *pcm, size_t capacity) {
    if (!engine || (!pcm && capacity)) {
        return TTS_ERROR_ARGUMENT;
    }
    tts_queue_t *queue = &engine->queue;
    const int16_t *samples = tts_at(engine, TTS_QUEUE_OFFSET);
    const int32_t wanted = capacity < INT_MAX ? (int32_t)capacity : INT_MAX;
    int32_t written = 0;
    while (written < wanted) {
        const int32_t count = tts_min(queue->ready - queue->next, wanted - written);
        engine->budget = TTS_NO_LIMIT;
        if (count > 0) {
            memcpy(pcm + written, samples + queue->next, (size_t)count * sizeof *pcm);
            queue->next += count;
            written += count;
        } else if (!tts_work(engine)) {
            break;
        }
    }
    return (int)written;
}

void tts_stop(tts_t *engine) {
    if (engine) {
        tts_silence(engine);
    }
}

const char *tts_kernels(const tts_t *engine) {
    return engine && engine->fallback ? TTS_FALLBACK_KERNELS : TTS_KERNELS;
}

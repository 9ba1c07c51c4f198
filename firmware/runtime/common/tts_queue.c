/* The queue of samples that tts_read takes from. It holds a frame, and what the limiter must see
 * beyond that. The layers never use its bytes, so a pass can run while it is part full.
 *
 * On the way in, samples are resampled if the build has another rate than the voice, then limited
 * if the volume is above the voice's own. */
#include "tts_engine.h"

#if TTS_RESAMPLES
#include "tts_rate_filter.h"
#endif

/* The work for one sample. */
#define TTS_EMIT_COST 12
#define TTS_LIMIT_COST 30
#define TTS_RESAMPLE_COST (2 * TTS_RATE_FILTER_TAPS + 16)

TTS_INLINE bool tts_is_loud(const tts_t *engine) {
    return !TTS_VOCODER && engine->volume > TTS_UNITY;
}

/* Moves the unread samples to the front, and returns where the next ones go. */
static int16_t *tts_queue_tail(tts_t *engine) {
    tts_queue_t *queue = &engine->queue;
    int16_t *samples = tts_at(engine, TTS_QUEUE_OFFSET);
    queue->ready -= queue->next;
    queue->end -= queue->next;
    if (queue->next > 0 && queue->end > 0) {
        memmove(samples, samples + queue->next, (size_t)queue->end * sizeof *samples);
    }
    queue->next = 0;
    return samples + queue->end;
}

/* Takes in the `count` samples that were written at the tail. */
static void tts_queue_add(tts_t *engine, int32_t count, bool last) {
    tts_queue_t *queue = &engine->queue;
    queue->end += count;
#if !TTS_VOCODER
    if (tts_is_loud(engine)) {
        int16_t *held = (int16_t *)tts_at(engine, TTS_QUEUE_OFFSET) + queue->ready;
        queue->ready += tts_limit(engine, held, queue->end - queue->ready, last);
        return;
    }
#endif
    (void)last;
    queue->ready = queue->end;
}

#if TTS_RESAMPLES
/* As tts_emit, at the build's rate. */
static int32_t tts_emit_resampled(tts_t *engine, int16_t *pcm, int32_t capacity, int32_t gain,
                                  int32_t cost) {
    tts_resampler_t *resampler = &engine->resampler;
    int16_t *window = tts_at(engine, TTS_WINDOW_OFFSET);
    const int32_t budget = engine->budget;
    cost += TTS_RESAMPLE_COST;
    if (engine->resampling == TTS_RESAMPLER_IDLE) {
        tts_resampler_start(&tts_rate_filter, resampler, window);
        engine->resampling = TTS_RESAMPLER_RUNNING;
    }
    capacity = tts_afford(engine, capacity, cost, 1);
    const int32_t count = tts_resample(&tts_rate_filter, resampler, window, pcm, capacity);
    if (count < capacity) {
        engine->budget = budget - count * cost; /* what its input did not reach is given back */
    }
    if (count > 0 || capacity == 0) {
        return count;
    }
    const int32_t added = tts_emit(engine, tts_resampler_input(resampler, window),
                                   TTS_WINDOW_SAMPLES - TTS_RATE_FILTER_TAPS, gain, TTS_EMIT_COST);
    tts_resampler_add(resampler, tts_max(added, 0));
    return tts_min(added, 0);
}
#endif

bool tts_queue_samples(tts_t *engine) {
    int16_t *tail = tts_queue_tail(engine);
    const int32_t room = TTS_QUEUE_SAMPLES - engine->queue.end;
    const int32_t gain = tts_min(engine->volume, TTS_UNITY);
    const int32_t cost = tts_is_loud(engine) ? TTS_LIMIT_COST : 0;
#if TTS_RESAMPLES
    const int32_t count = tts_emit_resampled(engine, tail, room, gain, cost);
#else
    const int32_t count = tts_emit(engine, tail, room, gain, cost + TTS_EMIT_COST);
#endif
    if (count > 0) {
        tts_queue_add(engine, count, false);
    }
    return count != TTS_USED_UP;
}

void tts_queue_ending(tts_t *engine) {
#if TTS_RESAMPLES
    if (engine->resampling == TTS_RESAMPLER_RUNNING) {
        tts_resampler_finish(&tts_rate_filter, &engine->resampler,
                             tts_at(engine, TTS_WINDOW_OFFSET));
        engine->resampling = TTS_RESAMPLER_DRAINING;
        return;
    }
#endif
    tts_queue_add(engine, 0, true);
    engine->speaking = false;
}

#if TTS_SCRIPT_BYTES
int32_t tts_queue_silence(tts_t *engine, int32_t count) {
    tts_queue_t *queue = &engine->queue;
    int16_t *tail = tts_queue_tail(engine);
    count = tts_afford(engine, tts_min(count, TTS_QUEUE_SAMPLES - queue->end), 4, 1);
    memset(tail, 0, (size_t)count * sizeof *tail);
    queue->ready = queue->end += count;
    return count;
}
#endif

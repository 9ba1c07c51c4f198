/* The audio between synthesis and the speaker. One task writes, and one interrupt or task pulls,
 * on any core and without a lock. Positions count samples, and wrap at 2^32. */
#ifndef TTS_RING_H
#define TTS_RING_H

#include <stdbool.h>

#include "tts.h"

/* About 5 ms. */
#define TTS_FADE_SAMPLES (TTS_SAMPLE_RATE <= 12000 ? 64 : TTS_SAMPLE_RATE <= 24000 ? 128 : 256)
#define TTS_MID_LEVEL 32768
/* About a third of a second to mid-level, which is below hearing. */
#define TTS_RISE_PER_SAMPLE (512 / TTS_FADE_SAMPLES)

/* Volatile fixes the order of accesses on one core. This fixes it between two. */
#ifdef __GNUC__
#define TTS_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define TTS_FENCE() ((void)0)
#endif

typedef struct {
    volatile int16_t *samples;
    uint32_t size;

    /* Changed by the writer. */
    uint32_t written, write_index;
    volatile uint32_t released;   /* samples before this may play */
    volatile uint32_t speech_end; /* running dry here is no underrun */
    volatile uint32_t cuts;       /* calls of tts_ring_cut */
    volatile uint32_t cut_at;     /* the last one dropped the samples before this */

    /* Changed by the puller. */
    volatile uint32_t played;
    volatile uint32_t pulled; /* silence included, so it is a clock */
    volatile uint32_t last_pull;
    volatile uint32_t underruns;
    volatile uint32_t cuts_done;
    uint32_t read_index;
    int32_t fade_left;
    int16_t last_sample;
    uint16_t rest_level; /* of an unsigned output, which rises to TTS_MID_LEVEL after start-up */
    bool sounding;
} tts_ring_t;

static inline bool tts_is_before(uint32_t position, uint32_t other) {
    return position - other > UINT32_MAX / 2;
}

static inline uint32_t tts_smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* Whether the puller has yet to finish a cut. */
static inline bool tts_ring_cutting(const tts_ring_t *ring) {
    return ring->cuts != ring->cuts_done;
}

/* The writer's side. */

static inline uint32_t tts_ring_room(const tts_ring_t *ring) {
    return ring->size - (ring->written - ring->played);
}

/* Returns how many samples are still to be played, released or not. */
static inline uint32_t tts_ring_level(const tts_ring_t *ring) {
    return ring->written - (tts_ring_cutting(ring) ? ring->cut_at : ring->played);
}

/* Adds samples that there is room for. They wait for tts_ring_release. */
static inline void tts_ring_write(tts_ring_t *ring, const int16_t *pcm, uint32_t count) {
    TTS_FENCE();
    ring->written += count;
    while (count > 0) {
        const uint32_t run = tts_smaller(count, ring->size - ring->write_index);
        volatile int16_t *to = ring->samples + ring->write_index;
        for (const int16_t *end = pcm + run; pcm != end;) {
            *to++ = *pcm++;
        }
        ring->write_index = ring->write_index + run == ring->size ? 0 : ring->write_index + run;
        count -= run;
    }
}

/* Lets all that was written play. */
static inline void tts_ring_release(tts_ring_t *ring) {
    TTS_FENCE();
    ring->released = ring->written;
}

/* The same at the end of a sound, after which silence is no underrun. */
static inline void tts_ring_finish(tts_ring_t *ring) {
    ring->speech_end = ring->written;
    tts_ring_release(ring);
}

/* Fades out and drops all that was written. Writing may go on at once. */
static inline void tts_ring_cut(tts_ring_t *ring) {
    ring->cut_at = ring->written;
    TTS_FENCE();
    ring->cuts = ring->cuts + 1;
    tts_ring_finish(ring);
}

/* The puller's side. */

static inline void tts_ring_skip(tts_ring_t *ring, uint32_t count) {
    const uint32_t index = ring->read_index + count;
    ring->read_index = index < ring->size ? index : index - ring->size;
    TTS_FENCE();
    ring->played = ring->played + count;
}

static inline void tts_ring_read(tts_ring_t *ring, int16_t *pcm, uint32_t count) {
    while (count > 0) {
        const uint32_t run = tts_smaller(count, ring->size - ring->read_index);
        const volatile int16_t *from = ring->samples + ring->read_index;
        for (const int16_t *end = pcm + run; pcm != end;) {
            *pcm++ = *from++;
        }
        ring->last_sample = pcm[-1];
        tts_ring_skip(ring, run);
        count -= run;
    }
}

/* Goes on with a fade. It fades `ready` samples of the ring, and after those the last one. */
static inline uint32_t tts_ring_fade(tts_ring_t *ring, int16_t *pcm, uint32_t count,
                                     uint32_t ready) {
    count = tts_smaller(count, (uint32_t)ring->fade_left);
    tts_ring_read(ring, pcm, tts_smaller(count, ready));
    for (uint32_t i = 0; i < count; i++) {
        const int32_t sample = i < ready ? pcm[i] : ring->last_sample;
        pcm[i] = (int16_t)(sample * --ring->fade_left / TTS_FADE_SAMPLES);
    }
    return count;
}

static inline void tts_ring_fall_silent(tts_ring_t *ring, bool fade) {
    ring->sounding = false;
    ring->fade_left = fade ? TTS_FADE_SAMPLES : 0;
}

/* Carries out a cut, if there is one. Returns how many samples of its fade it wrote. */
static inline uint32_t tts_ring_follow_cut(tts_ring_t *ring, int16_t *pcm, uint32_t count) {
    const uint32_t cuts = ring->cuts;
    if (cuts == ring->cuts_done) {
        return 0;
    }
    TTS_FENCE();
    const uint32_t cut_at = ring->cut_at;
    if (ring->sounding) {
        tts_ring_fall_silent(ring, true);
    }
    const uint32_t faded = tts_ring_fade(ring, pcm, count, cut_at - ring->played);
    if (ring->fade_left == 0) {
        tts_ring_skip(ring, cut_at - ring->played);
        TTS_FENCE();
        ring->cuts_done = cuts;
    }
    return faded;
}

/* Returns how many samples a pull can take without running dry. */
static inline uint32_t tts_ring_ready(const tts_ring_t *ring) {
    const uint32_t released = ring->released;
    TTS_FENCE();
    if (!tts_ring_cutting(ring)) {
        return tts_is_before(ring->played, released) ? released - ring->played : 0;
    }
    return ring->sounding ? TTS_FADE_SAMPLES : (uint32_t)ring->fade_left;
}

/* Counts time for which an output that pulls only what is ready had nothing to pull. */
static inline void tts_ring_wait(tts_ring_t *ring, uint32_t samples) {
    ring->pulled = ring->pulled + samples;
}

/* Gives exactly `count` samples: sound, then silence. Returns how many are sound. */
static inline uint32_t tts_ring_pull(tts_ring_t *ring, int16_t *pcm, uint32_t count) {
    /* Read first: if it lies past a cut, that cut is then seen too. */
    const uint32_t released = ring->released;
    TTS_FENCE();
    uint32_t sound = tts_ring_follow_cut(ring, pcm, count);
    /* A fade runs to its end first, since cutting it short would click. */
    if (ring->fade_left == 0 && sound < count && tts_is_before(ring->played, released)) {
        const uint32_t taken = tts_smaller(count - sound, released - ring->played);
        tts_ring_read(ring, pcm + sound, taken);
        sound += taken;
        ring->sounding = true;
    }
    if (sound < count && ring->sounding) {
        const bool starved = ring->played != ring->speech_end && !tts_ring_cutting(ring);
        ring->underruns = ring->underruns + starved;
        tts_ring_fall_silent(ring, ring->played != ring->speech_end);
    }
    for (uint32_t i = sound + tts_ring_fade(ring, pcm + sound, count - sound, 0); i < count; i++) {
        pcm[i] = 0;
    }
    ring->last_pull = count;
    tts_ring_wait(ring, count);
    return sound;
}

/* The same as levels from 0 to `top`. Sound waits until they have risen to the middle. */
static inline void tts_ring_pull_levels(tts_ring_t *ring, uint16_t *levels, uint32_t count,
                                        uint16_t top) {
    const bool rising = ring->rest_level < TTS_MID_LEVEL;
    int16_t *pcm = (int16_t *)levels;
    if (!rising) {
        tts_ring_pull(ring, pcm, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (ring->rest_level < TTS_MID_LEVEL) {
            ring->rest_level = (uint16_t)(ring->rest_level + TTS_RISE_PER_SAMPLE);
        }
        const uint32_t level = (uint32_t)(ring->rest_level + (rising ? 0 : pcm[i]));
        levels[i] = (uint16_t)(level * (top + 1u) >> 16);
    }
}

#endif

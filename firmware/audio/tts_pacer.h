/* Decides when an item's samples may start to play.
 *
 * The engine computes in bursts: a long pass over the weights, then many quick blocks. Playing is
 * safe once the samples in hand outlast what remains of a burst. The pacer times the one between an
 * utterance's durations and its first block by the ring's clock, which takes in this chip's speed
 * and whatever else the program does. The build says how the later ones compare with it. */
#ifndef TTS_PACER_H
#define TTS_PACER_H

#include "tts_player_config.h"
#include "tts_ring.h"

/* The most samples that one tts_player_work computes. */
#define TTS_PLAYER_BLOCK (TTS_FRAME_SAMPLES < 256 ? TTS_FRAME_SAMPLES : 256)

typedef enum {
    TTS_PACER_TIMING,   /* the first burst */
    TTS_PACER_HOLDING,  /* samples, until they cover a burst */
    TTS_PACER_FLOWING,  /* each block may play at once */
    TTS_PACER_REFILLING /* the whole ring, after an underrun */
} tts_pacer_state_t;

/* The ring's clock, and the step after which it first showed that. */
typedef struct {
    uint32_t clock, step;
} tts_tick_t;

typedef struct {
    tts_pacer_state_t state;
    uint32_t timed_tokens;
    uint32_t burst_from;                 /* by the ring's clock */
    tts_tick_t first_tick, last_tick;    /* since then */
    uint32_t burst_samples, burst_steps; /* expected of each later burst */
    uint32_t steps;                      /* of the burst that is under way */
    uint32_t underruns;
} tts_pacer_t;

static inline void tts_pacer_start_timing(tts_pacer_t *pacer, const tts_ring_t *ring) {
    pacer->last_tick.clock = pacer->burst_from = ring->pulled;
    pacer->last_tick.step = pacer->steps = 0;
    pacer->first_tick = pacer->last_tick;
}

static inline void tts_pacer_begin(tts_pacer_t *pacer, const tts_ring_t *ring) {
    pacer->state = TTS_PACER_TIMING;
    pacer->timed_tokens = 0;
    tts_pacer_start_timing(pacer, ring);
}

/* Returns the length of the timed burst in samples. The clock moves a whole pull at a time, so it
 * alone gives only a bound. The pace of the steps between two ticks is closer. */
static inline uint32_t tts_pacer_elapsed(const tts_pacer_t *pacer, const tts_ring_t *ring) {
    const uint32_t bound = ring->pulled - pacer->burst_from + ring->last_pull;
    const uint32_t samples = pacer->last_tick.clock - pacer->first_tick.clock;
    const uint32_t steps = pacer->last_tick.step - pacer->first_tick.step;
    return steps > pacer->steps / 2 ? tts_smaller(samples * pacer->steps / steps, bound) : bound;
}

/* Returns whether the ring outlasts the rest of a burst, and `reserve` more. */
static inline bool tts_pacer_is_covered(const tts_pacer_t *pacer, const tts_ring_t *ring,
                                        uint32_t reserve) {
    const uint32_t level = tts_ring_level(ring), pull = ring->last_pull;
    const uint32_t usable = pull ? level - level % pull : level;
    const uint32_t steps_left = pacer->burst_steps - tts_smaller(pacer->steps, pacer->burst_steps);
    const uint32_t sixty_fourths_left =
        pacer->burst_steps ? steps_left * 64 / pacer->burst_steps : 64;
    /* A little extra, since a burst that crosses more tokens is longer. */
    const uint32_t needed = pacer->burst_samples * (sixty_fourths_left + 5) / 64;
    return usable > needed && usable - needed > reserve;
}

static inline void tts_pacer_release_if_safe(tts_pacer_t *pacer, tts_ring_t *ring,
                                             uint32_t reserve) {
    const bool full = tts_ring_level(ring) + TTS_PLAYER_BLOCK > ring->size;
    if (pacer->state == TTS_PACER_FLOWING || full ||
        (pacer->state == TTS_PACER_HOLDING && tts_pacer_is_covered(pacer, ring, reserve))) {
        pacer->state = TTS_PACER_FLOWING;
        tts_ring_release(ring);
    }
}

/* Call it after each tts_step that did some work. */
static inline void tts_pacer_count_step(tts_pacer_t *pacer, tts_ring_t *ring, const tts_t *engine,
                                        uint32_t reserve) {
    pacer->steps++;
    if (pacer->state == TTS_PACER_HOLDING) {
        tts_pacer_release_if_safe(pacer, ring, reserve);
    }
    if (pacer->state != TTS_PACER_TIMING) {
        return;
    }
    while (tts_duration(engine, pacer->timed_tokens) >= 0) {
        pacer->timed_tokens++;
        tts_pacer_start_timing(pacer, ring);
    }
    const tts_tick_t tick = {ring->pulled, pacer->steps};
    if (tick.clock != pacer->last_tick.clock) {
        pacer->first_tick = pacer->first_tick.step ? pacer->first_tick : tick;
        pacer->last_tick = tick;
    }
}

/* Call it after each block that was written to the ring. */
static inline void tts_pacer_count_block(tts_pacer_t *pacer, tts_ring_t *ring, uint32_t reserve) {
    const uint32_t underruns = ring->underruns;
    if (pacer->state == TTS_PACER_TIMING) {
        const uint32_t elapsed = tts_pacer_elapsed(pacer, ring);
        pacer->burst_samples = tts_smaller(elapsed * TTS_LATER_BURST_PERCENT / 100, ring->size);
        pacer->burst_steps = pacer->steps * TTS_LATER_BURST_PERCENT / 100;
        pacer->state = TTS_PACER_HOLDING;
    } else if (underruns != pacer->underruns) {
        pacer->state = TTS_PACER_REFILLING;
    }
    pacer->underruns = underruns;
    pacer->steps = 0;
    tts_pacer_release_if_safe(pacer, ring, reserve);
}

#endif

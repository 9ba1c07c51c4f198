/* Plays a queue of speech, chimes and pauses, by priority, in memory that the caller gives.
 *
 *     static uint8_t arena[TTS_ARENA_BYTES];
 *     static int16_t buffer[TTS_PLAYER_SAMPLES];
 *     static tts_item_t queue[32];
 *     static tts_player_t player;
 *
 *     tts_t *engine = tts_init(arena, sizeof arena);
 *     tts_player_init(&player, engine, buffer, TTS_PLAYER_SAMPLES, queue, 32);
 *     tts_player_say(&player, "Hello", NULL);
 *     for (;;) tts_player_work(&player);      // and tts_player_pull from the audio interrupt
 *
 * One interrupt or task, on any core, may pull while one other task calls the rest.
 * It is all in headers, so a program that does not use it pays nothing. */
#ifndef TTS_PLAYER_H
#define TTS_PLAYER_H

#include "tts_pacer.h"
#include "tts_player_config.h"

/* The queue has no room, even without the items of lower priority. */
#define TTS_ERROR_FULL (-16)

typedef enum { TTS_PENDING, TTS_HEARD, TTS_DROPPED } tts_outcome_t;

/* How to play an item. NULL or all zeros gives the defaults. */
typedef struct {
    const tts_options_t *options; /* copied. Its volume also applies to a chime */
    tts_outcome_t *outcome;       /* if set, it is TTS_PENDING until the item leaves the queue */
    uint8_t priority;             /* a higher one interrupts; equal ones play in order */
    bool repeat;                  /* if it is interrupted, say it again instead of dropping it */
    bool replace;                 /* once it is accepted, drop everything else */
    bool borrow; /* do not copy the ids, text or notes: they last until the item leaves the queue */
    bool muted;  /* compute it into the player's `block` only, as fast as work is called */
} tts_request_t;

typedef struct {
    uint16_t hertz; /* under half of TTS_SAMPLE_RATE; 0 for a rest */
    uint16_t ms;
} tts_note_t;

/* A slot of the queue. An item takes one, and its copied ids, text or notes fill the next. */
typedef struct tts_item {
    struct tts_item *next; /* in the order of playing */
    const void *data;
    tts_outcome_t *outcome;
    uint32_t length; /* in ids, notes or values; in samples for a pause or tone */
    uint32_t end;    /* its position in the ring, once it is computed */
    tts_options_t options;
    uint16_t slots;
    uint16_t detail; /* a tone's pitch, or which phrase */
    uint8_t kind, priority;
    bool repeat, muted;
} tts_item_t;

/* The slots for an item with `bytes` of ids or text. To hold N items, give those of N + 1. */
#define TTS_ITEM_SLOTS(bytes) (2 + (bytes) / sizeof(tts_item_t))

typedef struct {
    /* Raise this if the loop that calls tts_player_work can stall: samples to keep in hand. */
    uint32_t reserve;
    /* What the last tts_player_work computed. */
    int16_t block[TTS_PLAYER_BLOCK];
    uint32_t block_samples;

    /* The rest is private. */
    tts_t *engine;
    tts_ring_t ring;
    tts_item_t *queue;
    uint32_t queue_slots, next_slot;
    tts_item_t *first;   /* the item that is being heard */
    uint32_t first_from; /* its position in the ring */
    tts_item_t *current; /* the first item that is not wholly computed */
    bool begun;          /* whether work on it has begun. If so: */
    uint32_t position;   /* its samples so far */
    uint32_t note, note_from;
    tts_pacer_t pacer;
} tts_player_t;

/* Sets up a silent player, before audio starts. The engine, the buffer and the queue stay in use.
 * The buffer may have any size from 2 * TTS_PLAYER_BLOCK; this target needs TTS_PLAYER_SAMPLES.
 * Returns 0, or TTS_ERROR_ARGUMENT. */
static inline int tts_player_init(tts_player_t *player, tts_t *engine, int16_t *buffer,
                                  size_t samples, tts_item_t *queue, size_t slots);

/* Each adds an item to the queue, and returns at once. In a full queue, the last items of lower
 * priority are dropped for it. Returns 0, or a negative error, which changes nothing. */
static inline int tts_player_ids(tts_player_t *player, const uint8_t *ids, size_t count,
                                 const tts_request_t *request);
#if TTS_HAS_TEXT
/* As tts_say. Text that is too long for the queue can be borrowed. */
static inline int tts_player_say(tts_player_t *player, const char *text,
                                 const tts_request_t *request);
#else
TTS_NEEDS_TEXT int tts_player_say(tts_player_t *player, const char *text,
                                  const tts_request_t *request);
#endif
#ifdef TTS_PHRASES_H
/* As tts_begin_phrase. The values and their strings are always copied. */
static inline int tts_player_phrase(tts_player_t *player, tts_phrase_t phrase,
                                    const tts_value_t *values, size_t count,
                                    const tts_request_t *request);
#endif
/* Each note dies away like a bell. NULL notes give a falling pair, 0.6 s long. */
static inline int tts_player_chime(tts_player_t *player, const tts_note_t *notes, size_t count,
                                   const tts_request_t *request);
/* A steady sine. */
static inline int tts_player_tone(tts_player_t *player, uint16_t hertz, uint32_t samples,
                                  const tts_request_t *request);
static inline int tts_player_pause(tts_player_t *player, uint32_t ms, const tts_request_t *request);

/* Does one short slice of work. Returns false if there was none: nothing is left to compute, or
 * the buffer is full. */
static inline bool tts_player_work(tts_player_t *player);

/* Returns whether anything is left to compute or to pull. */
static inline bool tts_player_busy(const tts_player_t *player);

/* Fades out, and drops every item. */
static inline void tts_player_stop(tts_player_t *player);

/* Gives exactly `count` mono samples at TTS_SAMPLE_RATE: sound, then silence. It only copies. Call
 * it at the pace of the output, also while nothing plays: it is the player's clock.
 * Returns how many samples are sound. */
static inline size_t tts_player_pull(tts_player_t *player, int16_t *pcm, size_t count) {
    return tts_ring_pull(&player->ring, pcm, (uint32_t)count);
}

/* The same for a DAC or PWM: levels from 0 to `top`, idling at the middle. The first levels after
 * start-up rise slowly from 0, so that the speaker does not pop. */
static inline void tts_player_pull_levels(tts_player_t *player, uint16_t *levels, size_t count,
                                          uint16_t top) {
    tts_ring_pull_levels(&player->ring, levels, (uint32_t)count, top);
}

/* Returns how often the buffer has run dry within an item. */
static inline uint32_t tts_player_underruns(const tts_player_t *player) {
    return player->ring.underruns;
}

#include "tts_player_work.h"

#endif

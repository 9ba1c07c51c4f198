/* The engine's state, and the functions that its files share.
 *
 * Stages form a chain: tokens, frames, the wave, and a short queue of samples. Each runs a pass
 * only when the next has used up its output, so nothing in the arena grows with the utterance.
 *
 * All work is paid for from `budget`. A function that cannot pay saves its place and returns, and
 * goes on from there when it is called again. That is how tts_step stays short. */
#ifndef TTS_ENGINE_H
#define TTS_ENGINE_H

#include "tts_kernels.h"

#if TTS_RESAMPLES
#include "tts_resampler.h"

enum { TTS_RESAMPLER_IDLE, TTS_RESAMPLER_RUNNING, TTS_RESAMPLER_DRAINING };
#endif

/* From the C library, which a freestanding build has no header for. */
void *memcpy(void *restrict to, const void *restrict from, size_t bytes);
void *memmove(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);

#ifdef TTS_TRACE
/* Defined by the program. Called when a layer has computed `count` columns from `first` on. */
void tts_trace(int layer, const int16_t *columns, int32_t first, int32_t count);
#else
#define tts_trace(layer, columns, first, count) ((void)0)
#endif

/* A unit of work is one product in a dense layer: a little under one Cortex-M4 instruction. */
#define TTS_STEP_BUDGET 60000
#define TTS_NO_LIMIT INT32_MAX

/* The gain that leaves samples as they are. */
#define TTS_UNITY 4096

/* How far a stage has come. */
typedef struct {
    int32_t position;  /* input columns so far */
    int32_t length;    /* input columns in all */
    int32_t next, end; /* the output columns of the last pass that are still unused */
} tts_cursor_t;

/* The pass in progress. */
typedef struct {
    int32_t columns;     /* of the stage's input; 0 if there is no pass */
    int32_t column, row; /* how many of each the layer has done */
    uint16_t layer;
    uint8_t stage;
    bool prepared; /* tts_prepare has run for this block of columns */
} tts_pass_t;

/* The inverse STFT. Each frame completes one block of samples. */
typedef struct {
    int32_t unread; /* samples of the block */
    int32_t dc;     /* the DC blocker's estimate */
    uint8_t frames; /* added so far, counted only until the first block is past */
    uint8_t part;   /* of the work on a frame, which comes next */
    bool ended;     /* the last block has been made */
} tts_synthesis_t;

/* Samples on their way to tts_read. Those from `ready` to `end` wait for the limiter. */
typedef struct {
    int32_t next, ready, end;
    int32_t gain; /* the limiter's, at `ready` */
} tts_queue_t;

struct tts_state {
    int32_t budget;
    tts_pass_t pass;
    tts_cursor_t cursors[TTS_STAGE_COUNT];
    tts_synthesis_t synthesis;
    tts_queue_t queue;
    int32_t volume;
#if TTS_RESAMPLES
    tts_resampler_t resampler;
    uint8_t resampling; /* TTS_RESAMPLER_... */
#endif
#if TTS_SCRIPT_BYTES
    bool reading;      /* the script has more pieces */
    int64_t pause;     /* samples of silence that come before any more speech */
    int32_t pause_due; /* how many of those to queue before more work */
#endif
#if TTS_VOCODER
    bool flushed;
#else
    uint32_t seed;
    int32_t token_count;
    int32_t timed, frames; /* tokens that have a duration, and the sum of those durations */
    int32_t token;         /* that the next frame comes from */
    uint8_t token_frame;   /* frames that this token has given */
    uint8_t longest;       /* of the durations */
    uint8_t speed;
    uint8_t ids[TTS_MAX_TOKENS], durations[TTS_MAX_TOKENS];
#endif
    uint8_t filled; /* input columns that wait for the next frame pass */
    bool speaking;  /* the utterance or stream has samples that are not queued yet */
    bool fallback;  /* the kernels' self-test failed */
};

TTS_INLINE void *tts_at(tts_t *engine, int32_t offset) {
    return (uint8_t *)engine + offset;
}

TTS_INLINE const tts_layer_t *tts_input_layer(int stage) {
    return &tts_layers[tts_stages[stage].first];
}

TTS_INLINE const tts_layer_t *tts_output_layer(int stage) {
    return &tts_layers[tts_stages[stage].last];
}

TTS_INLINE int16_t *tts_column(tts_t *engine, const tts_layer_t *layer, int32_t column) {
    return (int16_t *)tts_at(engine, layer->output) + column * layer->stride;
}

/* Each file calls only those that come before it here. */

/* tts_budget.c: pays for up to `count` items of `cost` each, in multiples of `grain`, and returns
 * how many. If that is fewer than `count`, the budget is used up. */
int32_t tts_afford(tts_t *engine, int32_t count, int32_t cost, int32_t grain);

/* Pays for work that cannot be divided. Returns false if it must wait for the next step. */
TTS_INLINE bool tts_pay(tts_t *engine, int32_t cost) {
    return tts_afford(engine, 1, cost, 1) != 0;
}

#if TTS_UNPACKED_WEIGHTS
/* tts_unpack.c: unpacks `rows` rows from `row` on, all within one band of the packed `layer`.
 * Returns where they begin in `buffer`, which needs room for 64 more weights. */
const void *tts_unpack(uint32_t *buffer, const uint32_t *layer, uint32_t row, uint32_t rows,
                       uint32_t depth);
#endif

/* tts_operators.c: works on the layer's columns from `first` up to `end`, and returns whether they
 * are done. Column 0 of this pass is column `origin` of the utterance. */
bool tts_compute(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end,
                 int32_t origin);

/* tts_stages.c */
void tts_restart(tts_t *engine, int stage, int32_t length);
/* Restarts everything from the frame stage on, for an utterance of `frames` frames. */
void tts_start(tts_t *engine, int32_t frames);
bool tts_finished(const tts_t *engine, int stage);
/* Sets up a pass of `columns` columns. Those within the stage's length must be in its input. */
void tts_start_pass(tts_t *engine, int stage, int32_t columns);
void tts_run_pass(tts_t *engine);

/* tts_synthesis.c or tts_waveform.c: turns the wave stage's output into samples, times `gain`, and
 * pays `cost` for each. Returns how many it wrote, which may be 0, or TTS_USED_UP if nothing is
 * left of that output. */
#define TTS_USED_UP (-1)
int32_t tts_emit(tts_t *engine, int16_t *pcm, int32_t capacity, int32_t gain, int32_t cost);

#if !TTS_VOCODER
/* tts_limiter.c: applies a volume above TTS_UNITY to as many of the samples as it can see beyond,
 * or to all if they are the `last`. Returns how many that is. */
int32_t tts_limit(tts_t *engine, int16_t *samples, int32_t count, bool last);
#endif

/* tts_queue.c. Call these only while less than a frame is ready, so that there is room. */
/* Works on queueing the wave stage's output. Returns false if none is left. */
bool tts_queue_samples(tts_t *engine);
/* Works on queueing the samples that were held back, and ends `speaking` once they all are. */
void tts_queue_ending(tts_t *engine);
/* Returns how many of the `count` zeros it queued. */
int32_t tts_queue_silence(tts_t *engine, int32_t count);

/* tts_speech.c or tts_vocoder.c: works on filling the frame stage's input, and sets up its pass
 * once that is done. Returns false if a vocoder has no input. */
bool tts_feed_frames(tts_t *engine);

#if !TTS_VOCODER
/* tts_speech.c */
/* Stops the current speech and takes the options. Returns 0, or an error with nothing changed. */
int tts_replace_speech(tts_t *engine, const tts_options_t *options);
/* Starts the first `count` of engine->ids. */
void tts_start_utterance(tts_t *engine, int32_t count);
/* Works on the durations, of which some must still be unknown. */
void tts_time_tokens(tts_t *engine);
/* Finds the durations that are left, however long that takes. */
void tts_time_all_tokens(tts_t *engine);
#endif

/* tts_chain.c: does the utterance's next piece of work. Returns false if there is none to do. */
bool tts_advance(tts_t *engine);

#if TTS_SCRIPT_BYTES
/* tts_script.c. A script is a series of utterances and pauses, such as a text or a phrase. */

/* Starts a script in place of the current speech. Set up its state once this has returned 0. */
int tts_begin_script(tts_t *engine, const tts_options_t *options);
/* Reads the script's first utterance and finds its durations, as tts_begin does. */
void tts_time_utterance(tts_t *engine);
/* As tts_advance, for a script too. */
bool tts_advance_script(tts_t *engine);

/* TTS_SCRIPT_BYTES that nothing else uses. */
TTS_INLINE void *tts_script_state(tts_t *engine) {
    return tts_at(engine, TTS_SCRIPT_OFFSET);
}

/* TTS_SCRIPT_WORK_BYTES that each utterance overwrites. */
TTS_INLINE void *tts_script_work(tts_t *engine) {
    return tts_at(engine, TTS_SCRIPT_WORK_OFFSET);
}

typedef struct {
    uint8_t *ids;  /* room for TTS_MAX_TOKENS, kept from one call to the next */
    int32_t count; /* of the ids, once they are a whole utterance; else 0 */
    int32_t pause; /* samples of silence before them */
} tts_piece_t;

/* Defined by the reader of text and phrases. Reads about one word, and returns false at the end. */
bool tts_script_next(tts_t *engine, tts_piece_t *piece);
#endif

/* Drops the pass in progress and all that has not been read. */
TTS_INLINE void tts_silence(tts_t *engine) {
    engine->pass.columns = 0;
    engine->queue.next = engine->queue.ready = engine->queue.end = 0;
    engine->speaking = false;
#if TTS_SCRIPT_BYTES
    engine->pause = engine->pause_due = 0;
    engine->reading = false;
#endif
}

#endif

/* The application's state, public only so that a port can allocate it. */
#ifndef TTS_APP_STATE_H
#define TTS_APP_STATE_H

#include "app_jobs.h"
#include "app_wire.h"

typedef enum { TTS_CLIENT_NONE, TTS_CLIENT_FRAMES, TTS_CLIENT_LINES } tts_client_t;

#define TTS_DRAFT_BYTES                                                                            \
    (TTS_HAS_TEXT && TTS_TEXT_BYTES > TTS_MAX_TOKENS ? TTS_TEXT_BYTES : TTS_MAX_TOKENS)

/* A job that is arriving in several frames. */
typedef struct {
    uint8_t bytes[TTS_DRAFT_BYTES + 1];
    size_t size; /* stops at one too many, so that the job is refused */
    uint8_t priority;
    bool repeat;
} tts_draft_t;

typedef struct {
    tts_jobs_t jobs;
    tts_wire_t wires[TTS_BOARD_MAX_CHANNELS];
    tts_draft_t draft;
    tts_client_t client; /* whose jobs are in the queue */
    unsigned client_channel;
    bool long_reports; /* for a client that has used a priority or text */
    uint32_t sequence; /* of the last request carried out */
    uint32_t request_ms;
    uint8_t arena[TTS_ARENA_BYTES];
} tts_app_t;

static inline void tts_app_clear_draft(tts_app_t *app) {
    app->draft.size = app->draft.priority = 0;
    app->draft.repeat = false;
}

/* Hands the board to a new client, and drops the jobs of the last. */
static inline void tts_app_set_client(tts_app_t *app, tts_client_t client, unsigned channel) {
    tts_jobs_stop(&app->jobs);
    tts_app_clear_draft(app);
    app->client = client;
    app->client_channel = channel;
    app->long_reports = false;
}

#endif

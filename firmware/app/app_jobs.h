/* What the protocol adds to the player: a report on each job, and audio for the host. */
#ifndef TTS_APP_JOBS_H
#define TTS_APP_JOBS_H

#include "app_protocol.h"
#include "board.h"
#include "tts_player.h"

#define TTS_JOBS_SLOTS 8u
/* For jobs with a priority, so that a full queue does not keep an alarm out. */
#define TTS_JOBS_SPARE_SLOTS 2u
#define TTS_JOBS_QUEUE_SLOTS ((TTS_JOBS_SLOTS + 1) * TTS_ITEM_SLOTS(TTS_MAX_TOKENS))

/* A job as a client asks for it. */
typedef struct {
    tts_kind_t kind;
    tts_destination_t destination;
    tts_options_t options;
    uint8_t priority;
    bool repeat;
    uint8_t *bytes;  /* ids, or a text with room for its terminator */
    uint32_t length; /* of the bytes, or in samples for a pause or tone */
    uint32_t sequence;
} tts_order_t;

typedef enum { TTS_JOB_FREE, TTS_JOB_QUEUED, TTS_JOB_DRAINING, TTS_JOB_ENDED } tts_job_state_t;

typedef struct {
    tts_outcome_t outcome; /* first, so that the player's pointer to it also points to the job */
    tts_job_state_t state;
    tts_destination_t destination;
    uint32_t number;    /* in the order of arrival */
    uint32_t sequence;  /* of the request that queued it */
    uint32_t pulled_at; /* the ring's clock when its last sample had been pulled */
    uint32_t samples, checksum, underruns;
    uint32_t skipped; /* characters of a text */
    uint64_t cycles;
} tts_job_t;

typedef struct {
    tts_job_t slots[TTS_JOBS_SLOTS + TTS_JOBS_SPARE_SLOTS];
    uint32_t added, unreported;
    uint32_t slices; /* of work, since start-up */
    uint32_t underruns_reported;
    size_t for_host; /* samples in the player's block that wait for the host to fetch them */
    tts_board_t board;
    tts_player_t player;
    tts_item_t queue[TTS_JOBS_QUEUE_SLOTS];
    int16_t buffer[TTS_PLAYER_SAMPLES];
} tts_jobs_t;

/* Sets up jobs that are all zeros. */
void tts_jobs_init(tts_jobs_t *jobs, const tts_board_t *board, tts_t *engine);

/* Checks a text of `size` bytes, and puts its terminator after it. */
tts_result_t tts_jobs_end_text(uint8_t *text, size_t size);

/* Queues a job, if it is valid and there is room. */
tts_result_t tts_jobs_submit(tts_jobs_t *jobs, const tts_order_t *order);

/* Computes for about 2 ms, and at most one block. Returns false if there was nothing to do. */
bool tts_jobs_work(tts_jobs_t *jobs);

/* Returns whether any job has yet to end. */
bool tts_jobs_busy(const tts_jobs_t *jobs);

/* Frees the first job to have ended. Returns it, or NULL. */
const tts_job_t *tts_jobs_take_ended(tts_jobs_t *jobs);

/* Fades out, and drops every job with no report. */
void tts_jobs_stop(tts_jobs_t *jobs);

#endif

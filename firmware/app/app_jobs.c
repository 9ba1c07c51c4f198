#include "app_jobs.h"

#include "app_wire.h"

#define TTS_JOBS_ALL_SLOTS (TTS_JOBS_SLOTS + TTS_JOBS_SPARE_SLOTS)
#define TTS_JOBS_TONE_HZ 440
#define TTS_JOBS_TONE_VOLUME 200 /* a quarter of full scale */
/* Long enough that serving the channels costs little, and short enough that no buffer overflows. */
#define TTS_JOBS_WORK_MS 2

void tts_jobs_init(tts_jobs_t *jobs, const tts_board_t *board, tts_t *engine) {
    jobs->board = *board;
    tts_player_init(&jobs->player, engine, jobs->buffer, TTS_PLAYER_SAMPLES, jobs->queue,
                    TTS_JOBS_QUEUE_SLOTS);
    /* A port may sleep for 10 ms in tts_board_yield. */
    jobs->player.reserve = TTS_SAMPLE_RATE / 100;
}

tts_result_t tts_jobs_end_text(uint8_t *text, size_t size) {
    if (!TTS_HAS_TEXT || size > TTS_TEXT_BYTES) {
        return TTS_HAS_TEXT ? TTS_RESULT_BAD_COUNT : TTS_RESULT_NO_TEXT;
    }
    text[size] = 0;
    return tts_string_bytes((const char *)text) == size + 1 ? TTS_RESULT_OK : TTS_RESULT_MALFORMED;
}

static int tts_jobs_queue(tts_player_t *player, const tts_order_t *order, tts_request_t *request) {
    static const tts_options_t tone_options = {100, TTS_JOBS_TONE_VOLUME, 0};
    switch (order->kind) {
    case TTS_KIND_SPEAK:
        return tts_player_ids(player, order->bytes, order->length, request);
#if TTS_HAS_TEXT
    case TTS_KIND_SAY:
        return tts_player_say(player, (const char *)order->bytes, request);
#endif
    case TTS_KIND_CHIME:
        return tts_player_chime(player, NULL, 0, request);
    case TTS_KIND_TONE:
        request->options = &tone_options;
        return tts_player_tone(player, TTS_JOBS_TONE_HZ, order->length, request);
    default:
        return tts_player_tone(player, 0, order->length, request);
    }
}

static tts_result_t tts_jobs_result(int error) {
    switch (error) {
    case TTS_ERROR_FULL:
        return TTS_RESULT_QUEUE_FULL;
    case TTS_ERROR_COUNT:
        return TTS_RESULT_BAD_COUNT;
    case TTS_ERROR_ID:
        return TTS_RESULT_BAD_ID;
    case TTS_ERROR_OPTION:
        return TTS_RESULT_BAD_OPTION;
    default:
        return TTS_RESULT_MALFORMED;
    }
}

tts_result_t tts_jobs_submit(tts_jobs_t *jobs, const tts_order_t *order) {
    if (order->kind == TTS_KIND_SAY) {
        const tts_result_t result = tts_jobs_end_text(order->bytes, order->length);
        if (result != TTS_RESULT_OK) {
            return result;
        }
    }
    if (jobs->unreported >= (order->priority ? TTS_JOBS_ALL_SLOTS : TTS_JOBS_SLOTS)) {
        return TTS_RESULT_QUEUE_FULL;
    }
    tts_job_t *job = jobs->slots;
    while (job->state != TTS_JOB_FREE) {
        job++;
    }
    const bool no_speaker = order->destination == TTS_TO_SPEAKER && !jobs->board.output;
    *job = (tts_job_t){
        .destination = no_speaker ? TTS_TO_NOWHERE : order->destination,
        .number = jobs->added++,
        .sequence = order->sequence,
    };
    tts_request_t request = {
        .options = &order->options,
        .outcome = &job->outcome,
        .priority = order->priority,
        .repeat = order->repeat,
        .muted = job->destination != TTS_TO_SPEAKER,
    };
    const int error = tts_jobs_queue(&jobs->player, order, &request);
    if (error) {
        return tts_jobs_result(error);
    }
    job->state = TTS_JOB_QUEUED;
    jobs->unreported++;
    return TTS_RESULT_OK;
}

/* A job ends once it has left the player, and the port's own buffers have turned over. */
static void tts_jobs_drain(tts_jobs_t *jobs, tts_job_t *job) {
    const uint32_t now = jobs->player.ring.pulled;
    if (job->state == TTS_JOB_QUEUED) {
        job->state = TTS_JOB_DRAINING;
        job->pulled_at = now;
        job->underruns = tts_player_underruns(&jobs->player) - jobs->underruns_reported;
        jobs->underruns_reported += job->underruns;
    }
    if (job->destination != TTS_TO_SPEAKER || now - job->pulled_at >= jobs->board.output_samples) {
        job->state = TTS_JOB_ENDED;
    }
}

static bool tts_jobs_left_before(const tts_job_t *job, const tts_job_t *other) {
    return job->pulled_at == other->pulled_at ? tts_is_before(job->number, other->number)
                                              : tts_is_before(job->pulled_at, other->pulled_at);
}

/* Returns the first job to have left the player that has not been reported, or NULL. */
static tts_job_t *tts_jobs_first_out(tts_jobs_t *jobs) {
    tts_job_t *first = NULL;
    tts_queue_retire(&jobs->player);
    for (tts_job_t *job = jobs->slots; job != jobs->slots + TTS_JOBS_ALL_SLOTS; job++) {
        if (job->outcome != TTS_PENDING && job->state != TTS_JOB_FREE) {
            tts_jobs_drain(jobs, job);
            first = !first || tts_jobs_left_before(job, first) ? job : first;
        }
    }
    return first;
}

static void tts_jobs_count_block(tts_jobs_t *jobs, tts_job_t *job) {
    const tts_player_t *player = &jobs->player;
    /* A job that was interrupted starts again. */
    uint32_t checksum = player->position == player->block_samples ? 0 : job->checksum;
    for (uint32_t i = 0; i < player->block_samples; i++) {
        const uint16_t sample = (uint16_t)player->block[i];
        checksum = tts_wire_crc(tts_wire_crc(checksum, (uint8_t)sample), (uint8_t)(sample >> 8));
    }
    job->checksum = checksum;
    job->samples = player->position;
    jobs->for_host = job->destination == TTS_TO_HOST ? player->block_samples : 0;
}

bool tts_jobs_work(tts_jobs_t *jobs) {
    tts_player_t *player = &jobs->player;
    const bool reports_wait = tts_jobs_first_out(jobs) != NULL;
    const tts_item_t *item = player->current;
    if (!item || jobs->for_host > 0) {
        return false;
    }
    tts_job_t *job = (tts_job_t *)(void *)item->outcome;
    /* Audio for the host waits for earlier reports, so the host knows which job it belongs to. */
    if (job->destination == TTS_TO_HOST && (reports_wait || item != player->first)) {
        return false;
    }
    const uint32_t start = tts_board_cycles(), start_ms = tts_board_millis();
    if (!tts_player_work(player)) {
        return false;
    }
    while (player->block_samples == 0 && player->current == item &&
           tts_board_millis() - start_ms < TTS_JOBS_WORK_MS && tts_player_work(player)) {
    }
    job->cycles += (uint32_t)(tts_board_cycles() - start);
    jobs->slices++;
#if TTS_HAS_TEXT
    job->skipped = item->kind == TTS_ITEM_TEXT ? tts_skipped(player->engine) : 0;
#endif
    if (player->block_samples > 0) {
        tts_jobs_count_block(jobs, job);
    }
    return true;
}

bool tts_jobs_busy(const tts_jobs_t *jobs) {
    for (const tts_job_t *job = jobs->slots; job != jobs->slots + TTS_JOBS_ALL_SLOTS; job++) {
        if (job->state == TTS_JOB_QUEUED || job->state == TTS_JOB_DRAINING) {
            return true;
        }
    }
    return false;
}

const tts_job_t *tts_jobs_take_ended(tts_jobs_t *jobs) {
    tts_job_t *job = tts_jobs_first_out(jobs);
    if (!job || job->state != TTS_JOB_ENDED) {
        return NULL;
    }
    job->state = TTS_JOB_FREE;
    jobs->unreported--;
    return job;
}

void tts_jobs_stop(tts_jobs_t *jobs) {
    tts_player_stop(&jobs->player);
    for (size_t i = 0; i < TTS_JOBS_ALL_SLOTS; i++) {
        jobs->slots[i].state = TTS_JOB_FREE;
    }
    jobs->unreported = 0;
    jobs->underruns_reported = tts_player_underruns(&jobs->player);
    jobs->for_host = 0;
}

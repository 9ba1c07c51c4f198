#include "app_frames.h"

#include "app_config.h"

#define TTS_FRAMES_LONGEST_NAME 64 /* six of them fit in an answer */
/* A sequence number this little behind is a late copy, not a new host. */
#define TTS_FRAMES_RECENT_REQUESTS 4096

static void tts_frames_open(tts_wire_t *wire, tts_kind_t kind, uint32_t sequence) {
    tts_wire_open_frame(wire);
    tts_wire_put(wire, kind, 1);
    tts_wire_put(wire, sequence, 4);
}

static void tts_frames_send_status(tts_wire_t *wire, uint32_t sequence, tts_result_t result) {
    tts_frames_open(wire, TTS_KIND_STATUS, sequence);
    tts_wire_put(wire, result, 1);
    tts_wire_close_frame(wire);
}

static void tts_frames_put_name(tts_wire_t *wire, const char *name) {
    for (size_t i = 0; name && i < TTS_FRAMES_LONGEST_NAME && name[i]; i++) {
        tts_wire_put(wire, (uint8_t)name[i], 1);
    }
    tts_wire_put(wire, 0, 1);
}

static void tts_frames_send_info(const tts_app_t *app, tts_wire_t *wire) {
    const tts_board_t *board = &app->jobs.board;
    tts_frames_open(wire, TTS_KIND_INFO, app->sequence);
    tts_wire_put(wire, TTS_PROTOCOL_VERSION, 1);
    tts_wire_put(wire, TTS_SAMPLE_RATE, 4);
    tts_wire_put(wire, board->clock_hz, 4);
    tts_wire_put(wire, TTS_MIN_TOKENS, 2);
    tts_wire_put(wire, TTS_MAX_TOKENS, 2);
    tts_wire_put(wire, TTS_VOCABULARY, 2);
    tts_wire_put(wire, board->input_bytes, 2);
    tts_wire_put(wire, TTS_JOBS_SLOTS, 1);
    tts_frames_put_name(wire, TTS_APP_BUILD_ID);
    tts_frames_put_name(wire, TTS_APP_TARGET);
    tts_frames_put_name(wire, TTS_APP_VOICE_NAME);
    tts_frames_put_name(wire, TTS_APP_VOICE_DIGEST);
    tts_frames_put_name(wire, tts_kernels(app->jobs.player.engine));
    tts_frames_put_name(wire, board->output);
    tts_wire_close_frame(wire);
}

static void tts_frames_send_report(const tts_app_t *app, tts_wire_t *wire, const tts_job_t *job) {
    tts_frames_open(wire, TTS_KIND_REPORT, app->sequence);
    tts_wire_put(wire, job->samples, 4);
    tts_wire_put(wire, job->checksum, 4);
    tts_wire_put(wire, (uint32_t)job->cycles, 4);
    tts_wire_put(wire, (uint32_t)(job->cycles >> 32), 4);
    tts_wire_put(wire, job->underruns, 4);
    if (app->long_reports) {
        tts_wire_put(wire, job->sequence, 4);
        tts_wire_put(wire, job->outcome == TTS_DROPPED, 1);
        tts_wire_put(wire, job->skipped, 4);
    }
    tts_wire_close_frame(wire);
}

static void tts_frames_send_audio(tts_app_t *app, tts_wire_t *wire) {
    tts_jobs_t *jobs = &app->jobs;
    const uint32_t progress = jobs->slices + jobs->player.ring.played; /* moves unless stuck */
    tts_frames_open(wire, TTS_KIND_AUDIO, app->sequence);
    tts_wire_put(wire, progress, 4);
    for (size_t i = 0; i < jobs->for_host; i++) {
        tts_wire_put(wire, (uint16_t)jobs->player.block[i], 2);
    }
    jobs->for_host = 0;
    tts_wire_close_frame(wire);
}

static void tts_frames_draft(tts_draft_t *draft, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count && draft->size < sizeof draft->bytes; i++) {
        draft->bytes[draft->size++] = bytes[i];
    }
}

static tts_result_t tts_frames_submit(tts_app_t *app, tts_kind_t kind, const uint8_t *body,
                                      size_t size) {
    tts_draft_t *draft = &app->draft;
    const bool timed = kind == TTS_KIND_PAUSE || kind == TTS_KIND_TONE;
    const bool sized = timed ? size == TTS_TIMED_BYTES : size >= TTS_SETTINGS_BYTES;
    if (!sized || body[0] > TTS_TO_NOWHERE || (body[0] == TTS_TO_HOST && draft->priority)) {
        return TTS_RESULT_MALFORMED;
    }
    tts_order_t order = {
        .kind = kind,
        .destination = (tts_destination_t)body[0],
        .options = TTS_DEFAULT_OPTIONS,
        .priority = draft->priority,
        .repeat = draft->repeat,
        .bytes = draft->bytes,
        .sequence = app->sequence,
    };
    if (timed) {
        order.length = tts_wire_number(body + 1, 4);
    } else {
        order.options.speed = (uint16_t)tts_wire_number(body + 1, 2);
        order.options.volume = (uint16_t)tts_wire_number(body + 3, 2);
        order.options.seed = tts_wire_number(body + 5, 4);
        tts_frames_draft(draft, body + TTS_SETTINGS_BYTES, size - TTS_SETTINGS_BYTES);
        order.length = (uint32_t)draft->size;
    }
    return tts_jobs_submit(&app->jobs, &order);
}

static tts_result_t tts_frames_carry_out(tts_app_t *app, unsigned kind, const uint8_t *body,
                                         size_t size) {
    tts_result_t result = TTS_RESULT_OK;
    switch (kind) {
    case TTS_KIND_IDS:
        tts_frames_draft(&app->draft, body, size);
        return TTS_RESULT_OK;
    case TTS_KIND_PRIORITY:
        if (size != 2 || body[1] > 1) {
            return TTS_RESULT_MALFORMED;
        }
        app->draft.priority = body[0];
        app->draft.repeat = body[1];
        app->long_reports = true;
        return TTS_RESULT_OK;
    case TTS_KIND_SAY:
    case TTS_KIND_SPEAK:
    case TTS_KIND_PAUSE:
    case TTS_KIND_TONE:
    case TTS_KIND_CHIME:
        app->long_reports = app->long_reports || kind == TTS_KIND_SAY;
        result = tts_frames_submit(app, (tts_kind_t)kind, body, size);
        break;
    case TTS_KIND_STOP:
        tts_jobs_stop(&app->jobs);
        break;
    case TTS_KIND_BYE:
        tts_app_set_client(app, TTS_CLIENT_NONE, 0);
        break;
    default:
        return TTS_RESULT_MALFORMED;
    }
    tts_app_clear_draft(app);
    return result;
}

/* Answers with the first utterance of the draft's text, and how many bytes that took. */
static void tts_frames_send_reading(tts_app_t *app, tts_wire_t *wire) {
    const tts_result_t result = tts_jobs_end_text(app->draft.bytes, app->draft.size);
    if (result != TTS_RESULT_OK) {
        tts_frames_send_status(wire, app->sequence, result);
        return;
    }
#if TTS_HAS_TEXT
    const char *text = (const char *)app->draft.bytes, *rest = text;
    uint8_t *ids = wire->input; /* the request is no longer needed */
    const int count = tts_text_ids(&rest, ids, TTS_MAX_TOKENS);
    tts_frames_open(wire, TTS_KIND_READING, app->sequence);
    tts_wire_put(wire, (uint32_t)(rest - text), 2);
    for (int i = 0; i < count; i++) {
        tts_wire_put(wire, ids[i], 1);
    }
    tts_wire_close_frame(wire);
#endif
}

static void tts_frames_answer_next(tts_app_t *app, tts_wire_t *wire, size_t size) {
    const unsigned kind = wire->input[0];
    const uint8_t *body = wire->input + TTS_HEADER_BYTES;
    if (kind == TTS_KIND_FETCH) {
        const tts_job_t *job = tts_jobs_take_ended(&app->jobs);
        if (job) {
            tts_frames_send_report(app, wire, job);
        } else {
            tts_frames_send_audio(app, wire);
        }
    } else if (kind == TTS_KIND_READ) {
        tts_frames_draft(&app->draft, body, size - TTS_HEADER_BYTES);
        tts_frames_send_reading(app, wire);
        tts_app_clear_draft(app);
    } else {
        const tts_result_t result = tts_frames_carry_out(app, kind, body, size - TTS_HEADER_BYTES);
        tts_frames_send_status(wire, app->sequence, result);
    }
}

void tts_frames_answer(tts_app_t *app, unsigned channel, size_t size) {
    if (size < TTS_HEADER_BYTES) {
        return;
    }
    tts_wire_t *wire = &app->wires[channel];
    const uint32_t sequence = tts_wire_number(wire->input + 1, 4);
    const bool in_session = app->client == TTS_CLIENT_FRAMES && app->client_channel == channel;
    const bool late = in_session && app->sequence - sequence < TTS_FRAMES_RECENT_REQUESTS;

    if (in_session && sequence == app->sequence) {
        app->request_ms = tts_board_millis();
        wire->sent = 0; /* the answer was lost, so send it again and do nothing twice */
    } else if (wire->input[0] == TTS_KIND_HELLO && !late) {
        tts_app_set_client(app, TTS_CLIENT_FRAMES, channel);
        app->request_ms = tts_board_millis();
        app->sequence = sequence;
        tts_frames_send_info(app, wire);
    } else if (!in_session) {
        tts_frames_send_status(wire, sequence, TTS_RESULT_NO_SESSION);
    } else if (sequence == app->sequence + 1) {
        app->request_ms = tts_board_millis();
        app->sequence = sequence;
        tts_frames_answer_next(app, wire, size);
    }
}

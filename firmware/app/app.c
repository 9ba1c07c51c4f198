#include "app.h"

#include "app_frames.h"
#include "app_lines.h"

#define TTS_APP_CHUNK_BYTES 64
/* Bounds a poll's work, so that a flood of bytes cannot starve the audio. */
#define TTS_APP_CHUNKS_PER_POLL 16
#define TTS_APP_QUIET_MS 500
/* For this long after a request, what looks like a line is a piece of a damaged frame. */
#define TTS_APP_SESSION_MS 5000

void tts_app_init(tts_app_t *app, const tts_board_t *board) {
    uint8_t *bytes = (uint8_t *)app;
    for (size_t i = 0; i < offsetof(tts_app_t, arena); i++) {
        bytes[i] = 0;
    }
    tts_jobs_init(&app->jobs, board, tts_init(app->arena, sizeof app->arena));
}

static bool tts_app_takes_lines(const tts_app_t *app) {
    return app->client != TTS_CLIENT_FRAMES ||
           tts_board_millis() - app->request_ms > TTS_APP_SESSION_MS;
}

static void tts_app_take_byte(tts_app_t *app, unsigned channel, uint8_t byte) {
    tts_wire_t *wire = &app->wires[channel];
    if (tts_wire_count_byte(wire, app->jobs.board.safe_bytes[channel]) &&
        tts_app_takes_lines(app)) {
        tts_lines_report_overflow(wire);
    }
    size_t size;
    const tts_wire_event_t event = tts_wire_take(wire, byte, &size);
    if (event == TTS_WIRE_FRAME) {
        tts_frames_answer(app, channel, size);
    } else if (event != TTS_WIRE_NOTHING && tts_app_takes_lines(app)) {
        tts_lines_answer(app, channel, event, size);
    }
}

/* Returns whether any bytes moved. */
static bool tts_app_serve(tts_app_t *app, unsigned channel) {
    tts_wire_t *wire = &app->wires[channel];
    unsigned chunks = 0;
    for (; chunks < TTS_APP_CHUNKS_PER_POLL; chunks++) {
        uint8_t bytes[TTS_APP_CHUNK_BYTES];
        const size_t count = tts_board_receive(channel, bytes, sizeof bytes);
        if (count == 0) {
            tts_wire_caught_up(wire);
            break;
        }
        for (size_t i = 0; i < count; i++) {
            tts_app_take_byte(app, channel, bytes[i]);
        }
    }
    if (chunks > 0) {
        wire->heard_ms = tts_board_millis();
    } else if (tts_board_millis() - wire->heard_ms > TTS_APP_QUIET_MS) {
        tts_wire_time_out(wire);
    }
    if (wire->unsent > 0 && tts_app_takes_lines(app)) {
        tts_lines_report_unsent(wire);
    }
    return tts_wire_flush(wire, channel) || chunks > 0;
}

void tts_app_poll(tts_app_t *app) {
    bool active = false;
    if (app->client == TTS_CLIENT_LINES) {
        tts_lines_report_job(app);
    }
    for (unsigned channel = 0; channel < app->jobs.board.channels; channel++) {
        active |= tts_app_serve(app, channel);
    }
    active |= tts_jobs_work(&app->jobs);
    tts_board_yield(!active);
}

bool tts_app_busy(const tts_app_t *app) {
    return tts_jobs_busy(&app->jobs);
}

void tts_app_pull(tts_app_t *app, int16_t *pcm, size_t count) {
    tts_player_pull(&app->jobs.player, pcm, count);
}

void tts_app_pull_levels(tts_app_t *app, uint16_t *levels, size_t count, uint16_t top) {
    tts_player_pull_levels(&app->jobs.player, levels, count, top);
}

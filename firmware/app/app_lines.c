#include "app_lines.h"

#include "app_config.h"

#define TTS_LINES_QUOTE(text) #text
#define TTS_LINES_DECIMAL(macro) TTS_LINES_QUOTE(macro)
#define TTS_LINES_LONGEST_ANSWER 160

#if TTS_HAS_TEXT
#define TTS_LINES_SAY "`say TEXT`, "
#define TTS_LINES_OR_TEXT ", or " TTS_LINES_DECIMAL(TTS_TEXT_BYTES) " bytes of text"
#else
#define TTS_LINES_SAY ""
#define TTS_LINES_OR_TEXT ""
#endif

/* Answers start with #, and so do lines that are ignored: a port that echoes starts no loop. */
#define TTS_LINES_NEW_ANSWER {"# ", 2}

typedef struct {
    char text[TTS_LINES_LONGEST_ANSWER + 2];
    size_t size;
} tts_answer_t;

/* What is left of a line. */
typedef struct {
    uint8_t *at, *end;
} tts_line_t;

static void tts_lines_add_text(tts_answer_t *answer, const char *text) {
    while (*text && answer->size < TTS_LINES_LONGEST_ANSWER) {
        answer->text[answer->size++] = *text++;
    }
}

static void tts_lines_add_number(tts_answer_t *answer, uint32_t number, unsigned base,
                                 unsigned width) {
    char digits[11] = {0};
    size_t first = sizeof digits - 1;
    while (number > 0 || sizeof digits - 1 - first < width) {
        digits[--first] = "0123456789abcdef"[number % base];
        number /= base;
    }
    tts_lines_add_text(answer, digits + first);
}

static bool tts_lines_print(tts_wire_t *wire, tts_answer_t *answer) {
    answer->text[answer->size++] = '\r';
    answer->text[answer->size++] = '\n';
    return tts_wire_print(wire, answer->text, answer->size);
}

static void tts_lines_send(tts_wire_t *wire, const char *text) {
    tts_answer_t answer = TTS_LINES_NEW_ANSWER;
    tts_lines_add_text(&answer, text);
    wire->unsent += !tts_lines_print(wire, &answer);
}

static const char *tts_lines_explain(tts_result_t result) {
    switch (result) {
    case TTS_RESULT_OK:
        return "ok";
    case TTS_RESULT_QUEUE_FULL:
        return "error: the queue is full; wait for done and send it again";
    case TTS_RESULT_BAD_COUNT:
        return "error: send " TTS_LINES_DECIMAL(TTS_MIN_TOKENS) " to " TTS_LINES_DECIMAL(
            TTS_MAX_TOKENS) " ids a line" TTS_LINES_OR_TEXT;
    case TTS_RESULT_BAD_ID:
        return "error: ids must be below " TTS_LINES_DECIMAL(TTS_VOCABULARY);
    case TTS_RESULT_BAD_OPTION:
        return "error: a priority is a number from 0 to 255";
    case TTS_RESULT_NO_TEXT:
        return "error: this build reads no text; send ids from `mcu-gen phonemize`, or build an "
               "English voice with --text all";
    default:
        return "error: send " TTS_LINES_SAY
               "ids from `mcu-gen phonemize`, or hello, chime, tone or stop";
    }
}

static bool tts_lines_is_separator(uint8_t byte) {
    return byte == ' ' || byte == ',' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Moves to the next word. Returns false if there is none. */
static bool tts_lines_find_word(tts_line_t *line) {
    while (line->at != line->end && tts_lines_is_separator(*line->at)) {
        line->at++;
    }
    return line->at != line->end;
}

/* Moves past `word`, in either case, if that comes next. */
static bool tts_lines_take_word(tts_line_t *line, const char *word) {
    tts_lines_find_word(line);
    uint8_t *at = line->at;
    for (; *word && at != line->end && (*at | 0x20) == *word; word++) {
        at++;
    }
    const bool found = !*word && (at == line->end || tts_lines_is_separator(*at));
    line->at = found ? at : line->at;
    return found;
}

static bool tts_lines_is_only(tts_line_t line, const char *word) {
    return tts_lines_take_word(&line, word) && !tts_lines_find_word(&line);
}

/* Returns the next word's number, held to at most 256, or -1 if it is no number. */
static int tts_lines_take_number(tts_line_t *line) {
    int number = tts_lines_find_word(line) ? 0 : -1;
    for (; line->at != line->end && !tts_lines_is_separator(*line->at); line->at++) {
        if (*line->at < '0' || *line->at > '9') {
            return -1;
        }
        number = number * 10 + (*line->at - '0');
        number = number > UINT8_MAX ? UINT8_MAX + 1 : number;
    }
    return number;
}

/* Turns the text into ids in place. */
static tts_result_t tts_lines_parse_ids(tts_line_t line, tts_order_t *order) {
    uint8_t *ids = line.at;
    order->kind = TTS_KIND_SPEAK;
    order->bytes = ids;
    while (tts_lines_find_word(&line)) {
        const int id = tts_lines_take_number(&line);
        if (id < 0 || id >= TTS_VOCABULARY) {
            return id < 0 ? TTS_RESULT_MALFORMED : TTS_RESULT_BAD_ID;
        }
        ids[order->length++] = (uint8_t)id;
    }
    return TTS_RESULT_OK;
}

static tts_result_t tts_lines_parse(tts_line_t line, tts_order_t *order) {
    if (tts_lines_take_word(&line, "priority")) {
        const int priority = tts_lines_take_number(&line);
        if (priority < 0 || priority > UINT8_MAX) {
            return TTS_RESULT_BAD_OPTION;
        }
        order->priority = (uint8_t)priority;
    }
    order->repeat = tts_lines_take_word(&line, "repeat");
    if (tts_lines_is_only(line, "tone")) {
        order->kind = TTS_KIND_TONE;
        order->length = TTS_SAMPLE_RATE;
    } else if (tts_lines_is_only(line, "chime")) {
        order->kind = TTS_KIND_CHIME;
    } else if (tts_lines_take_word(&line, "say")) {
        tts_lines_find_word(&line);
        order->kind = TTS_KIND_SAY;
        order->bytes = line.at;
        order->length = (uint32_t)(line.end - line.at);
        return tts_jobs_end_text(order->bytes, order->length);
    } else {
        return tts_lines_parse_ids(line, order);
    }
    return TTS_RESULT_OK;
}

/* A line that is not understood leaves the board with the client that has it. */
static tts_result_t tts_lines_carry_out(tts_app_t *app, unsigned channel, tts_line_t line) {
    if (tts_lines_is_only(line, "stop")) {
        tts_app_set_client(app, TTS_CLIENT_LINES, channel);
        return TTS_RESULT_OK;
    }
    tts_order_t order = {.destination = TTS_TO_SPEAKER, .options = TTS_DEFAULT_OPTIONS};
    const tts_result_t result = tts_lines_parse(line, &order);
    if (result != TTS_RESULT_OK) {
        return result;
    }
    if (app->client != TTS_CLIENT_LINES || app->client_channel != channel) {
        tts_app_set_client(app, TTS_CLIENT_LINES, channel);
    }
    return tts_jobs_submit(&app->jobs, &order);
}

void tts_lines_answer(tts_app_t *app, unsigned channel, tts_wire_event_t event, size_t size) {
    tts_wire_t *wire = &app->wires[channel];
    tts_line_t line = {wire->input, wire->input + tts_smaller((uint32_t)size, sizeof wire->input)};
    if (!tts_lines_find_word(&line) || *line.at == '#') {
        return;
    }
    if (event == TTS_WIRE_DAMAGED_LINE) {
        tts_lines_send(wire, "error: a damaged line was not spoken");
    } else if (event == TTS_WIRE_LONG_LINE) {
        tts_lines_send(wire, tts_lines_explain(TTS_RESULT_BAD_COUNT));
    } else if (tts_lines_is_only(line, "hello")) {
        tts_lines_send(wire, "mcu-gen build " TTS_APP_BUILD_ID ", voice " TTS_APP_VOICE_NAME);
    } else {
        tts_lines_send(wire, tts_lines_explain(tts_lines_carry_out(app, channel, line)));
    }
}

void tts_lines_report_job(tts_app_t *app) {
    const tts_job_t *job = tts_jobs_take_ended(&app->jobs);
    tts_wire_t *wire = &app->wires[app->client_channel];
    if (!job) {
        return;
    }
    if (job->outcome == TTS_DROPPED) {
        tts_lines_send(wire, "dropped: for a line of higher priority");
        return;
    }
    tts_answer_t answer = TTS_LINES_NEW_ANSWER;
    tts_lines_add_text(&answer, "done: ");
    tts_lines_add_number(&answer, job->samples, 10, 1);
    tts_lines_add_text(&answer, " samples, checksum ");
    tts_lines_add_number(&answer, job->checksum, 16, 8);
    tts_lines_add_text(&answer, ", ");
    tts_lines_add_number(&answer, job->underruns, 10, 1);
    tts_lines_add_text(&answer,
                       job->underruns ? " underruns: slower than real time" : " underruns");
    if (job->skipped > 0) {
        tts_lines_add_text(&answer, ", ");
        tts_lines_add_number(&answer, job->skipped, 10, 1);
        tts_lines_add_text(&answer, " characters skipped");
    }
    wire->unsent += !tts_lines_print(wire, &answer);
}

void tts_lines_report_overflow(tts_wire_t *wire) {
    tts_lines_send(wire, "error: lines came too fast and may be lost; wait for each answer");
}

void tts_lines_report_unsent(tts_wire_t *wire) {
    tts_answer_t answer = TTS_LINES_NEW_ANSWER;
    tts_lines_add_text(&answer, "error: ");
    tts_lines_add_number(&answer, wire->unsent, 10, 1);
    tts_lines_add_text(&answer, " answers were lost; wait for each answer");
    wire->unsent = tts_lines_print(wire, &answer) ? 0 : wire->unsent;
}

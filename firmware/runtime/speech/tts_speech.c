/* From phoneme ids to frames. */
#include "tts_engine.h"

/* The work to fill one column of an input layer. */
TTS_INLINE int32_t tts_fill_cost(const tts_layer_t *input) {
    return 8 * input->stride + 100;
}

/* part / whole, as a code of the input layer; 0 if whole is 0. */
static int16_t tts_fraction(const tts_layer_t *input, int32_t part, int32_t whole) {
    const uint32_t scaled = (uint32_t)part * (uint32_t)input->as.input.one + (uint32_t)whole / 2;
    return (int16_t)(whole ? scaled / (uint32_t)whole : 0);
}

/* Fills the input of the duration or the token stage, and sets up its pass. A column is the id's
 * embedding, its place in the utterance, and the length of the utterance or of the token. */
static void tts_feed_tokens(tts_t *engine, int stage) {
    const tts_layer_t *input = tts_input_layer(stage);
    const int32_t width = input->as.input.channels - 2, columns = tts_stages[stage].columns;
    const int32_t first = engine->cursors[stage].position, count = engine->token_count;
    const bool timed = stage == TTS_STAGE_TOKEN;
    const int32_t longest = timed ? engine->longest : TTS_MAX_TOKENS;
    if (!tts_pay(engine, columns * tts_fill_cost(input))) {
        return;
    }
    TTS_NOT_UNROLLED
    for (int32_t token = first; token < tts_min(first + columns, count); token++) {
        int16_t *column = tts_column(engine, input, token - first);
        const int32_t length = timed ? engine->durations[token] : count;
        memcpy(column, tts_weights16 + input->weights + engine->ids[token] * width,
               (size_t)width * 2);
        column[width] = tts_fraction(input, token, count - 1);
        column[width + 1] =
            tts_fraction(input, tts_logarithms[1 + length], tts_logarithms[1 + longest]);
    }
    tts_start_pass(engine, stage, columns);
}

/* round(exp(logarithm) / speed). It compares logarithms, and so needs no exponential. */
static uint8_t tts_whole_frames(int32_t logarithm, int32_t speed) {
    const int32_t doubled =
        tts_max(logarithm + TTS_DURATION_OFFSET, 0) + TTS_LOG_DOUBLE_LENGTH - tts_logarithms[speed];
    uint8_t frames = 1;
    TTS_NOT_UNROLLED
    while (frames < TTS_MAX_DURATION && doubled >= tts_logarithms[2 * frames + 1]) {
        frames++;
    }
    return frames;
}

static bool tts_in_range(const tts_options_t *options) {
    return !options || (options->speed >= TTS_MIN_SPEED && options->speed <= TTS_MAX_SPEED &&
                        options->volume <= TTS_MAX_VOLUME);
}

int tts_check(const uint8_t *ids, size_t count, const tts_options_t *options) {
    if (count < TTS_MIN_TOKENS || count > TTS_MAX_TOKENS) {
        return TTS_ERROR_COUNT;
    }
    if (!ids) {
        return TTS_ERROR_ARGUMENT;
    }
    TTS_NOT_UNROLLED
    for (size_t token = 0; token < count; token++) {
        const int32_t id = ids[token];
        if (id >= TTS_VOCABULARY) {
            return TTS_ERROR_ID;
        }
    }
    return tts_in_range(options) ? 0 : TTS_ERROR_OPTION;
}

int tts_replace_speech(tts_t *engine, const tts_options_t *options) {
    static const tts_options_t defaults = TTS_DEFAULT_OPTIONS;
    if (!tts_in_range(options)) {
        return TTS_ERROR_OPTION;
    }
    options = options ? options : &defaults;
    tts_silence(engine);
    engine->seed = options->seed;
    engine->speed = (uint8_t)options->speed;
    engine->volume = options->volume * TTS_UNITY / 100;
    engine->timed = engine->token_count = 0;
    return 0;
}

void tts_start_utterance(tts_t *engine, int32_t count) {
    engine->token_count = count;
    engine->longest = TTS_LEAST_LONGEST;
    engine->timed = engine->frames = engine->token = engine->token_frame = 0;
    tts_restart(engine, TTS_STAGE_DURATION, count);
    tts_restart(engine, TTS_STAGE_TOKEN, count);
    tts_start(engine, 0);
}

/* The later stages' inputs depend on the total, so every duration comes first. */
void tts_time_tokens(tts_t *engine) {
    tts_cursor_t *cursor = &engine->cursors[TTS_STAGE_DURATION];
    if (engine->pass.columns) {
        tts_run_pass(engine);
    } else if (cursor->next == cursor->end) {
        tts_feed_tokens(engine, TTS_STAGE_DURATION);
    }
    while (cursor->next < cursor->end && tts_pay(engine, 10 * TTS_MAX_DURATION)) {
        const tts_layer_t *output = tts_output_layer(TTS_STAGE_DURATION);
        const int16_t *logarithm = tts_column(engine, output, cursor->next++);
        const uint8_t length = tts_whole_frames(*logarithm, engine->speed);
        engine->durations[engine->timed++] = length;
        engine->longest = (uint8_t)tts_max(engine->longest, length);
        engine->frames += length;
    }
    if (engine->timed == engine->token_count) {
        tts_start(engine, engine->frames);
    }
}

void tts_time_all_tokens(tts_t *engine) {
    while (engine->timed < engine->token_count) {
        engine->budget = TTS_NO_LIMIT;
        tts_time_tokens(engine);
    }
}

int tts_begin_in_steps(tts_t *engine, const uint8_t *ids, size_t count,
                       const tts_options_t *options) {
    const int error = engine ? tts_check(ids, count, options) : TTS_ERROR_ARGUMENT;
    if (!error) {
        tts_replace_speech(engine, options);
        memcpy(engine->ids, ids, count);
        tts_start_utterance(engine, (int32_t)count);
    }
    return error;
}

int tts_begin(tts_t *engine, const uint8_t *ids, size_t count, const tts_options_t *options) {
    const int error = tts_begin_in_steps(engine, ids, count, options);
    if (!error) {
        tts_time_all_tokens(engine);
    }
    return error;
}

int tts_duration(const tts_t *engine, size_t token) {
    if (!engine) {
        return TTS_ERROR_ARGUMENT;
    }
    return token < (size_t)engine->timed ? engine->durations[token] : TTS_ERROR_COUNT;
}

/* The size of the frame pass that starts at column `first`. If the first pass to give any output
 * gave only a little, a short one follows. A player then has enough in hand to start sooner. */
static int32_t tts_frame_pass_columns(int32_t first) {
    const int32_t most = tts_stages[TTS_STAGE_FRAME].columns;
    const int32_t given = first - tts_output_layer(TTS_STAGE_FRAME)->lag;
    const bool is_short = most >= 16 && given > 0 && given < most / 2 && first % most == 0;
    return is_short ? 4 : most;
}

/* A column is its token's output, then the frame's and the token's places in the utterance, and
 * the frame's place in the token. */
bool tts_feed_frames(tts_t *engine) {
    tts_cursor_t *tokens = &engine->cursors[TTS_STAGE_TOKEN];
    const tts_layer_t *input = tts_input_layer(TTS_STAGE_FRAME);
    const int32_t width = input->as.input.channels - 3;
    const int32_t first = engine->cursors[TTS_STAGE_FRAME].position;
    const int32_t columns = tts_frame_pass_columns(first);
    const int32_t count = engine->cursors[TTS_STAGE_FRAME].length;
    for (; engine->filled < tts_min(columns, count - first); engine->filled++) {
        if (tokens->next == tokens->end) {
            tts_feed_tokens(engine, TTS_STAGE_TOKEN);
            return true;
        }
        if (!tts_pay(engine, tts_fill_cost(input))) {
            return true;
        }
        int16_t *column = tts_column(engine, input, engine->filled);
        const int32_t duration = engine->durations[engine->token];
        memcpy(column, tts_column(engine, tts_output_layer(TTS_STAGE_TOKEN), tokens->next),
               (size_t)width * 2);
        column[width] = tts_fraction(input, first + engine->filled, count - 1);
        column[width + 1] = tts_fraction(input, engine->token, engine->token_count - 1);
        column[width + 2] = tts_fraction(input, engine->token_frame, duration - 1);
        if (++engine->token_frame == duration) {
            engine->token_frame = 0;
            engine->token++;
            tokens->next++;
        }
    }
    engine->filled = 0;
    tts_start_pass(engine, TTS_STAGE_FRAME, columns);
    return true;
}

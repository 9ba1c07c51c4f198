/* Each kind of layer, in terms of the kernels. */
#include "tts_engine.h"

#define TTS_VALUE_COST 16 /* to rescale a value, look it up or add it */

static const int16_t *tts_input_column(tts_t *engine, const tts_layer_t *layer, int32_t column) {
    return (const int16_t *)tts_at(engine, layer->input) + column * layer->input_stride;
}

static const int16_t *tts_other_column(tts_t *engine, const tts_layer_t *layer, int32_t column) {
    return (const int16_t *)tts_at(engine, layer->other) + column * layer->stride;
}

/* The biases of `count` rows from `row` on. Those stored as int16 are widened into the arena. */
TTS_INLINE const int32_t *tts_find_biases(tts_t *engine, const tts_layer_t *layer, int32_t row,
                                          int32_t count) {
#ifdef TTS_BIASES_OFFSET
    int32_t *biases = tts_at(engine, TTS_BIASES_OFFSET);
    tts_standardize(biases, tts_biases + layer->rows + row, count, 1U << layer->bias_shift, 0);
    return biases;
#else
    (void)engine;
    (void)count;
    return tts_biases + layer->rows + row;
#endif
}

/* The job that rescales one whole column, but for its biases. */
TTS_INLINE tts_rescale_t tts_column_job(tts_t *engine, const tts_layer_t *layer) {
    const tts_rescale_t job = {
        .sums = tts_at(engine, layer->sums),
        .multipliers = tts_multipliers + layer->rows,
        .rows = layer->stride,
        .columns = 1,
        .stride = layer->stride,
        .shift = layer->shift,
    };
    return job;
}

#define TTS_IS_PACKED(layer) (TTS_UNPACKED_WEIGHTS && (layer)->as.dense.packed)

/* How many rows one product may take, from `row` on. */
TTS_INLINE int32_t tts_most_rows(const tts_layer_t *layer, int32_t row, int32_t depth) {
    if (!TTS_IS_PACKED(layer)) {
        return TTS_BLOCK_ROWS;
    }
    const int32_t room = TTS_UNPACKED_WEIGHTS / depth / TTS_CHANNEL_MULTIPLE * TTS_CHANNEL_MULTIPLE;
    return tts_min(tts_min(room, TTS_BLOCK_ROWS), TTS_BAND_ROWS - row % TTS_BAND_ROWS);
}

/* Points the product at its weights, from `row` on. */
TTS_INLINE void tts_find_weights(tts_t *engine, tts_product_t *product, const tts_layer_t *layer,
                                 int32_t row) {
    const int32_t depth = product->runs * product->run_length;
#if TTS_UNPACKED_WEIGHTS
    if (TTS_IS_PACKED(layer)) {
        product->weights =
            tts_unpack(tts_at(engine, TTS_UNPACKED_OFFSET), tts_packed + layer->weights,
                       (uint32_t)row, (uint32_t)product->rows, (uint32_t)depth);
        return;
    }
#endif
    (void)engine;
    const uint32_t at = layer->weights + (uint32_t)(row * depth);
    product->weights = product->wide ? (const void *)(tts_weights16 + at) : tts_weights8 + at;
}

/* Goes a block of columns at a time, and within that a block of rows. */
static bool tts_run_dense(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end) {
    tts_pass_t *pass = &engine->pass;
    tts_product_t product = {
        .sums = tts_at(engine, layer->sums),
        .work = tts_at(engine, layer->work),
        .stride = layer->input_stride,
        .runs = layer->as.dense.runs,
        .run_length = layer->as.dense.run_length,
        .run_stride = layer->as.dense.run_stride,
        .wide = layer->as.dense.wide,
        .fallback = engine->fallback,
    };
    /* One input column's rows are `upsample` output columns, end to end. */
    const int32_t upsample = layer->as.dense.upsample, rows = layer->stride * upsample;
    const int32_t depth = product.runs * product.run_length;
    const int32_t unpacking = TTS_IS_PACKED(layer) ? depth + depth / 2 : 0; /* the cost of a row */
    tts_rescale_t job = tts_column_job(engine, layer);
    job.stride = rows;
    job.other_gain = layer->as.dense.other_gain;
    job.wraps = layer->as.dense.wraps;
    first /= upsample;
    end = (end - 1) / upsample + 1;
    for (int32_t column; (column = first + pass->column) < end; pass->column += TTS_BLOCK_COLUMNS) {
        product.input = tts_input_column(engine, layer, column);
        product.columns = job.columns = tts_min(end - column, TTS_BLOCK_COLUMNS);
        const int32_t tiles = (product.columns + TTS_TILE_COLUMNS - 1) / TTS_TILE_COLUMNS;
        const int32_t row_cost = tiles * TTS_TILE_COLUMNS * (depth + TTS_VALUE_COST);
        if (!pass->prepared) {
            if (!tts_pay(engine, row_cost + row_cost / 4)) {
                return false;
            }
            tts_prepare(&product);
            pass->prepared = true;
        }
        const int16_t *other = layer->other ? tts_other_column(engine, layer, column) : NULL;
        int16_t *output = tts_column(engine, layer, column * upsample);
        for (int32_t row = pass->row; row < rows; row += job.rows) {
            const int32_t most = tts_min(rows - row, tts_most_rows(layer, row, depth));
            product.rows = job.rows =
                tts_afford(engine, most, row_cost + unpacking, TTS_CHANNEL_MULTIPLE);
            if (job.rows == 0) {
                pass->row = row;
                return false;
            }
            tts_find_weights(engine, &product, layer, row);
            tts_multiply(&product);
            job.multipliers = tts_multipliers + layer->rows + row;
            job.biases = tts_find_biases(engine, layer, row, job.rows);
            job.other = other ? other + row : NULL;
            job.output = output + row;
            tts_rescale(&job);
        }
        pass->row = 0;
        pass->prepared = false;
    }
    return true;
}

static void tts_run_depthwise(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end) {
    tts_rescale_t job = tts_column_job(engine, layer);
    job.biases = tts_find_biases(engine, layer, 0, job.rows);
    TTS_NOT_UNROLLED
    for (int32_t column = first; column < end; column++) {
        tts_depthwise(tts_at(engine, layer->sums), tts_input_column(engine, layer, column),
                      tts_weights16 + layer->weights, layer->as.depthwise.taps, layer->stride);
        job.output = tts_column(engine, layer, column);
        tts_rescale(&job);
    }
}

/* 2^exponent / standard deviation, given the variance times the square of the count. */
static uint32_t tts_inverse_deviation(uint64_t spread, uint32_t count, int32_t exponent) {
    for (; spread >> 32; spread >>= 2) {
        exponent--;
    }
    uint32_t square = (uint32_t)spread;
    for (; square < 1UL << 30; square <<= 2) {
        exponent++;
    }
    /* Newton's method, from a line that is within 3% of the root. */
    uint32_t root = square / 95500 + 22500;
    root = (root + square / root) / 2;
    root = (root + square / root + 1) / 2;
    const uint32_t inverse = UINT32_MAX / root * count;
    return exponent < 32 ? inverse >> (32 - exponent) : inverse << (exponent - 32);
}

#if TTS_NORM_FACTORS
/* Outlier channels of a norm's input are stored divided by a whole factor. The layer's weights are
 * pairs of such a channel and its factor, and end with -1. The kernels count every channel once;
 * these two add the rest. */
static void tts_add_outlier_moments(tts_moments_t *moments, const int16_t *input,
                                    const int16_t *pair) {
    for (; pair[0] >= 0; pair += 2) {
        const int32_t code = input[pair[0]], factor = pair[1];
        moments->sum += code * (factor - 1);
        moments->squares += (uint64_t)(uint32_t)(code * code) * (uint32_t)(factor * factor - 1);
    }
}

static void tts_add_outlier_sums(int32_t *sums, const int16_t *input, const int16_t *pair,
                                 uint32_t gain) {
    for (; pair[0] >= 0; pair += 2) {
        const uint32_t rest = (uint32_t)(input[pair[0]] * (pair[1] - 1));
        sums[pair[0]] = (int32_t)((uint32_t)sums[pair[0]] + rest * gain);
    }
}
#else
#define tts_add_outlier_moments(moments, input, pair) ((void)0)
#define tts_add_outlier_sums(sums, input, pair, gain) ((void)0)
#endif

static void tts_run_norm(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end) {
    tts_rescale_t job = tts_column_job(engine, layer);
    job.biases = tts_find_biases(engine, layer, 0, job.rows);
    const int32_t count = layer->as.norm.channels;
    const uint64_t epsilon = (uint64_t)layer->as.norm.epsilon * (uint32_t)(count * count) >> 8;
    TTS_NOT_UNROLLED
    for (int32_t column = first; column < end; column++) {
        const int16_t *input = tts_input_column(engine, layer, column);
        tts_moments_t moments;
        tts_moments(&moments, input, count);
        tts_add_outlier_moments(&moments, input, tts_weights16 + layer->weights);
        const uint64_t spread =
            moments.squares * (uint32_t)count - (uint64_t)((int64_t)moments.sum * moments.sum);
        const uint32_t gain =
            tts_inverse_deviation(spread + epsilon, (uint32_t)count, layer->as.norm.exponent);
        /* mean * gain, from the quotient and the remainder, so that the mean is not rounded. */
        const uint32_t offset = (uint32_t)(moments.sum / count) * gain +
                                (uint32_t)(moments.sum % count) * (gain / (uint32_t)count);
        tts_standardize(tts_at(engine, layer->sums), input, layer->stride, gain, offset);
        tts_add_outlier_sums(tts_at(engine, layer->sums), input, tts_weights16 + layer->weights,
                             gain);
        job.output = tts_column(engine, layer, column);
        tts_rescale(&job);
    }
}

#if !TTS_VOCODER
static uint32_t tts_mix(uint32_t word) {
    word = (word ^ word >> 16) * 0x85EBCA6BU;
    word = (word ^ word >> 13) * 0xC2B2AE35U;
    return word ^ word >> 16;
}

/* The sum of twelve random bytes is close to Gaussian, with a deviation of 256. */
static int16_t tts_noise(uint32_t key, uint32_t index) {
    uint32_t pairs = 0;
    for (uint32_t counter = 3 * index; counter != 3 * index + 3; counter++) {
        const uint32_t word = tts_mix(key + counter * 0x9E3779B9U);
        pairs += (word & 0x00FF00FF) + (word >> 8 & 0x00FF00FF);
    }
    return (int16_t)((int32_t)((pairs & 0xFFFF) + (pairs >> 16)) - TTS_NOISE_LIMIT);
}

static void tts_run_extend(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end,
                           int32_t origin) {
    const int32_t kept = layer->as.extend.kept, drawn = layer->as.extend.drawn;
    const int32_t shift = layer->shift, half = ((int32_t)1 << shift) / 2;
    const uint32_t key = tts_mix(engine->seed);
    TTS_NOT_UNROLLED
    for (int32_t column = first; column < end; column++) {
        const int16_t *input = tts_input_column(engine, layer, column);
        int16_t *output = tts_column(engine, layer, column);
        TTS_NOT_UNROLLED
        for (int32_t i = 0; i < kept; i++) {
            *output++ = (int16_t)((input[i] + half) >> shift);
        }
        *output++ = layer->as.extend.one;
        TTS_NOT_UNROLLED
        for (int32_t i = 0; i < drawn; i++) {
            *output++ = tts_noise(key, (uint32_t)((origin + column) * drawn + i));
        }
    }
}
#endif

/* The work for one column of any layer but a dense one, erring on the high side. */
static int32_t tts_column_cost(const tts_layer_t *layer) {
    const int32_t plain = TTS_VALUE_COST * layer->stride;
    switch (layer->kind) {
    case TTS_KIND_EXTEND:
        return plain + 64 * layer->as.extend.drawn + 100;
    case TTS_KIND_DEPTHWISE:
        return plain + 3 * layer->as.depthwise.taps * layer->stride + 100;
    case TTS_KIND_NORM:
        return plain + plain / 2 + 300;
    default:
        return plain;
    }
}

static void tts_run_columns(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end,
                            int32_t origin) {
    int16_t *output = tts_column(engine, layer, first);
    const int16_t *input = tts_input_column(engine, layer, first);
    const int32_t count = (end - first) * layer->stride;
    (void)origin;
    switch (layer->kind) {
#if !TTS_VOCODER
    case TTS_KIND_EXTEND:
        tts_run_extend(engine, layer, first, end, origin);
        break;
#endif
    case TTS_KIND_DEPTHWISE:
        tts_run_depthwise(engine, layer, first, end);
        break;
    case TTS_KIND_NORM:
        tts_run_norm(engine, layer, first, end);
        break;
    case TTS_KIND_TABLE: {
        const int32_t spacing = layer->as.table.spacing;
        tts_look_up(output, input, count, tts_weights16 + layer->weights + (32768 >> spacing),
                    spacing);
        break;
    }
    case TTS_KIND_LEAKY:
        tts_leaky(output, input, count, layer->as.leaky.slope);
        break;
    default:
        tts_add(output, input, tts_other_column(engine, layer, first), count,
                layer->as.add.input_gain, layer->as.add.other_gain);
        break;
    }
}

bool tts_compute(tts_t *engine, const tts_layer_t *layer, int32_t first, int32_t end,
                 int32_t origin) {
    if (layer->kind == TTS_KIND_INPUT) { /* already in place */
        return true;
    }
    if (layer->kind == TTS_KIND_DENSE) {
        return tts_run_dense(engine, layer, first, end);
    }
    first += engine->pass.column;
    const int32_t count = tts_afford(engine, end - first, tts_column_cost(layer), 1);
    if (count > 0) {
        tts_run_columns(engine, layer, first, first + count, origin);
        engine->pass.column += count;
    }
    return first + count == end;
}

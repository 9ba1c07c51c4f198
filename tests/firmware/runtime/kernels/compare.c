/* Runs each kernel and its portable twin on odd sizes and extreme values. Prints the kernels'
 * name, then the name of each case that differs or writes out of bounds. */
#include "machine.h"
#include "portable.h"

#define ROUNDS 60
#define VALUES 8192
#define GUARD 0x5A
#define CHANNELS(most) (TTS_CHANNEL_MULTIPLE * between(1, (most) / TTS_CHANNEL_MULTIPLE))

static uint32_t state = 1;
static int16_t input[VALUES] TTS_ALIGNED, other[VALUES] TTS_ALIGNED;
static int16_t weights[4 * VALUES] TTS_ALIGNED;
static int32_t words[1024] TTS_ALIGNED, biases[1024] TTS_ALIGNED;
static uint8_t work[4 * VALUES] TTS_ALIGNED;
/* Index 0 is the tuned kernel's, 1 the portable one's. */
static int16_t outputs[2][VALUES] TTS_ALIGNED;
static int32_t sums[2][2048] TTS_ALIGNED;

static uint32_t random_word(void) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

static int32_t between(int32_t low, int32_t high) {
    return low + (int32_t)(random_word() % (uint32_t)(high - low + 1));
}

/* All lowest, all highest, a mix of the two, or anything between. */
static int32_t value(int32_t style, int32_t low, int32_t high) {
    const bool lowest = style == 0 || (style == 2 && between(0, 1));
    return style > 2 ? between(low, high) : lowest ? low : high;
}

static void fill(int16_t *values, int32_t count, int32_t low, int32_t high) {
    for (int32_t i = 0, style = between(0, 6); i < count; i++) {
        values[i] = (int16_t)value(style, low, high);
    }
}

static void fill_words(int32_t *values, int32_t count, int32_t largest) {
    for (int32_t i = 0, style = between(0, 6); i < count; i++) {
        values[i] = value(style, -largest, largest);
    }
}

static void print(const char *text) {
    while (*text) {
        machine_put((uint8_t)*text++);
    }
    machine_put('\n');
}

static bool same(const void *a, const void *b, int32_t bytes) {
    const uint8_t *x = a, *y = b;
    while (bytes && *x++ == *y++) {
        bytes--;
    }
    return bytes == 0;
}

static void guard(void *start, int32_t bytes) {
    __builtin_memset(start, GUARD, (size_t)bytes);
}

static bool guarded(const void *start) {
    const uint8_t *bytes = start;
    return bytes[0] == GUARD && same(bytes, bytes + 1, 255);
}

static bool outputs_agree(void) {
    return same(outputs[0], outputs[1], sizeof outputs[0]) &&
           same(sums[0], sums[1], sizeof sums[0]);
}

static bool multiply(void) {
    tts_product_t product = {.weights = weights, .work = work, .wide = between(0, 1)};
    product.fallback = between(0, 3) == 0;
    product.rows = CHANNELS(TTS_BLOCK_ROWS);
    product.columns = between(1, TTS_BLOCK_COLUMNS);
    product.stride = CHANNELS(72);
    product.runs = between(0, 1) ? 1 : between(2, 7);
    product.run_length = TTS_DEPTH_MULTIPLE * between(1, 400 / product.runs / TTS_DEPTH_MULTIPLE);
    product.run_stride = product.stride * between(1, 5);
    product.input = input + TTS_CHANNEL_MULTIPLE * between(0, 3);
    const int32_t depth = product.runs * product.run_length;
    fill(input, VALUES, INT16_MIN, INT16_MAX);
    if (product.wide) {
        const int32_t largest = tts_min(65535 / depth, INT16_MAX);
        fill(weights, product.rows * depth, -largest, largest);
        for (int32_t i = 0; TTS_WEIGHT_OFFSET && i < product.rows * depth; i++) {
            weights[i] = (int16_t)(weights[i] + 256 * TTS_WEIGHT_OFFSET);
        }
    } else {
        for (int32_t i = 0, style = between(0, 6); i < product.rows * depth; i++) {
            ((uint8_t *)weights)[i] = (uint8_t)(value(style, -127, 127) + TTS_WEIGHT_OFFSET);
        }
    }
    const int32_t padded =
        (product.columns + COLUMN_MULTIPLE - 1) / COLUMN_MULTIPLE * COLUMN_MULTIPLE;
    uint8_t *past_work = work + depth * tts_max(WORK_PER_DEPTH + WORK_PER_COLUMN * padded, 2);
    if (TTS_KEEPING_COLUMNS && product.columns >= TTS_KEEPING_COLUMNS && !product.wide) {
        past_work += 2 * TTS_TILE_ROWS * depth;
    }
    guard(past_work, 256);
    product.sums = sums[0];
    tts_prepare(&product);
    tts_multiply(&product);
    tts_multiply(&product); /* what was prepared serves every block of rows */
    bool agree = guarded(past_work) && guarded(sums[0] + padded * TTS_BLOCK_ROWS);
    product.sums = sums[1];
    portable_multiply(&product);
    for (int32_t at = 0; at < product.columns * TTS_BLOCK_ROWS; at += TTS_BLOCK_ROWS) {
        agree = agree && same(sums[0] + at, sums[1] + at, 4 * product.rows);
    }
    return agree;
}

static bool rescale(void) {
    const int32_t mode = between(0, 3);
    tts_rescale_t job = {.sums = words, .multipliers = weights, .biases = biases};
    job.rows = mode == 0 ? CHANNELS(200) : CHANNELS(TTS_BLOCK_ROWS);
    job.columns = mode == 0 ? 1 : between(1, TTS_BLOCK_COLUMNS);
    job.stride = job.rows + TTS_CHANNEL_MULTIPLE * between(0, 3);
    job.other = mode == 1 ? other : NULL;
    job.other_gain = mode == 1 ? value(between(0, 4), 1, INT16_MAX) : 0;
    job.wraps = mode == 2;
    job.shift = between(0, 24);
    fill_words(words, 1024, (1 << between(8, 29)) - 1);
    for (int32_t i = 0; mode != 1 && i < 1024; i += 7) {
        words[i] = between(0, 1) ? INT32_MAX : -INT32_MAX;
    }
    fill_words(biases, job.rows, 1 << between(0, 29));
    fill(weights, job.rows, -INT16_MAX, INT16_MAX);
    fill(other, job.columns * job.stride, INT16_MIN, INT16_MAX);
    const bool in_place = job.other && between(0, 1);
    for (int side = 0; in_place && side < 2; side++) {
        __builtin_memcpy(outputs[side], other, sizeof other);
    }
    job.output = outputs[0];
    job.other = in_place ? job.output : job.other;
    tts_rescale(&job);
    job.output = outputs[1];
    job.other = in_place ? job.output : job.other;
    portable_rescale(&job);
    return outputs_agree();
}

static bool depthwise(void) {
    const int32_t taps = between(0, 1) ? 7 : between(1, 11), channels = CHANNELS(100);
    const int32_t largest = tts_min(65535 / taps, INT16_MAX);
    fill(input, taps * channels, INT16_MIN, INT16_MAX);
    fill(weights, taps * channels, -largest, largest);
    tts_depthwise(sums[0], input, weights, taps, channels);
    portable_depthwise(sums[1], input, weights, taps, channels);
    return outputs_agree();
}

static bool norm(void) {
    const int32_t count = between(1, 600), stride = CHANNELS(200);
    const uint32_t gain = random_word() >> between(1, 20), offset = random_word();
    tts_moments_t tuned, plain;
    fill(input, 640, INT16_MIN, INT16_MAX);
    tts_moments(&tuned, input, count);
    portable_moments(&plain, input, count);
    tts_standardize(sums[0], input, stride, gain, offset);
    portable_standardize(sums[1], input, stride, gain, offset);
    return tuned.sum == plain.sum && tuned.squares == plain.squares && outputs_agree();
}

/* Either in place or not. */
static const int16_t *source(int side, int32_t count, bool in_place) {
    return in_place ? __builtin_memcpy(outputs[side], input, 2 * (size_t)count) : input;
}

static bool look_up(void) {
    const int32_t count = CHANNELS(300), shift = between(3, 9), entries = 65536 >> shift;
    const bool in_place = between(0, 1);
    fill(input, count, INT16_MIN, INT16_MAX);
    fill(weights, entries + 1, -16383, 16383);
    const int16_t *middle = weights + entries / 2;
    tts_look_up(outputs[0], source(0, count, in_place), count, middle, shift);
    portable_look_up(outputs[1], source(1, count, in_place), count, middle, shift);
    return outputs_agree();
}

static bool leaky(void) {
    const int32_t count = CHANNELS(300), slope = value(between(0, 5), 0, INT16_MAX);
    const bool in_place = between(0, 1);
    fill(input, count, INT16_MIN, INT16_MAX);
    tts_leaky(outputs[0], source(0, count, in_place), count, slope);
    portable_leaky(outputs[1], source(1, count, in_place), count, slope);
    return outputs_agree();
}

static bool add(void) {
    const int32_t count = CHANNELS(300);
    fill(input, count, INT16_MIN, INT16_MAX);
    fill(other, count, INT16_MIN, INT16_MAX);
    fill(weights, 2, 0, 32604);
    tts_add(outputs[0], input, other, count, weights[0], weights[1]);
    portable_add(outputs[1], input, other, count, weights[0], weights[1]);
    return outputs_agree();
}

/* A core may keep the points in an order of its own, so only the samples are compared. Bins past
 * the last are loud, so that a kernel that reads them differs. */
static bool inverse_stft(void) {
    tts_complex_t *tuned = (tts_complex_t *)sums[0], *plain = (tts_complex_t *)sums[1];
    fill(input, TTS_POINTS + 1, 0, 0);
    fill(input, TTS_BINS, between(0, 1) ? INT16_MIN : 0, between(0, 1) ? INT16_MAX : 9000);
    fill(other, TTS_POINTS + 1, INT16_MIN, INT16_MAX);
    fill_words(sums[0] + 1024, 3 * TTS_HOP, 1 << 28);
    __builtin_memcpy(sums[1] + 1024, sums[0] + 1024, 4 * 3 * TTS_HOP);
    tts_spectrum(tuned, input, other);
    portable_spectrum(plain, input, other);
    tts_first_pass(tuned);
    portable_first_pass(plain);
    tts_last_passes(tuned);
    portable_last_passes(plain);
    tts_overlap(sums[0], sums[0] + 1024);
    portable_overlap(sums[1], sums[1] + 1024);
    return same(sums[0], sums[1], 4 * TTS_HOP) &&
           same(sums[0] + 4 * TTS_HOP, sums[1] + 4 * TTS_HOP, 4 * (2048 - 4 * TTS_HOP));
}

static bool finish(void) {
    const int32_t count = between(1, 256), skip = between(0, 3), at = between(0, 3);
    const int32_t dc = between(-(1 << 28), 1 << 28), volume = value(between(0, 5), 0, 16384);
    fill_words(words, 260, (1 << between(16, 30)) - 1);
    return tts_finish(outputs[0] + at, words + skip, count, dc, volume) ==
               portable_finish(outputs[1] + at, words + skip, count, dc, volume) &&
           outputs_agree();
}

#if defined(__PIC__) && defined(__arm__)
/* With -msingle-pic-base, start-up code must put this in r9. */
static uint32_t offset_table_address(void) {
    uint32_t address;
    __asm__("ldr %0, 1f\n b 2f\n .p2align 2\n 1: .word machine_offset_table\n 2:" : "=l"(address));
    return address;
}
#endif

static void check(const char *name, bool (*agrees)(void)) {
    for (int round = 0; round < ROUNDS; round++) {
        guard(outputs, sizeof outputs);
        guard(sums, sizeof sums);
        if (!agrees()) {
            print(name);
            return;
        }
    }
}

int main(void) {
#if defined(__PIC__) && defined(__arm__)
    __asm__ volatile("mov r9, %0" ::"r"(offset_table_address()));
#endif
    machine_init();
    print(tts_self_test(work) ? TTS_KERNELS : "self-test");
#ifndef ONLY_SYNTHESIS
    check("multiply", multiply);
    check("rescale", rescale);
    check("depthwise", depthwise);
    check("norm", norm);
    check("look_up", look_up);
    check("leaky", leaky);
    check("add", add);
#endif
    check("inverse_stft", inverse_stft);
    check("finish", finish);
    return 0;
}

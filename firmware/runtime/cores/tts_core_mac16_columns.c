/* The other layers' kernels, as hardware loops. Most take two channels a turn and alternate between
 * them, since a load takes three cycles and a product two. `a` and `b` are the two values. */
#include "tts_kernels.h"

#ifdef TTS_CORE_MAC16

// clang-format off

#define TTS_LOAD_PAIR(first, second, from)                                                         \
    "l16si  %[" #first "], %[" #from "], 0\n"                                                      \
    "l16si  %[" #second "], %[" #from "], 2\n"                                                     \
    "addi   %[" #from "], %[" #from "], 4\n"

#define TTS_STORE_PAIR "s16i %[a], %[output], 0\n" "s16i %[b], %[output], 2\n"
#define TTS_APPEND_PAIR TTS_STORE_PAIR "addi %[output], %[output], 4\n"

/* One instruction on both values. */
#define TTS_BOTH(instruction, for_a, for_b)                                                        \
    #instruction " %[a], %[a], " for_a "\n" #instruction " %[b], %[b], " for_b "\n"

#define TTS_SHIFT_BY_SAR "sra %[a], %[a]\n" "sra %[b], %[b]\n"
#define TTS_SATURATE TTS_BOTH(clamps, "15", "15")

#define TTS_ADD_OTHER                                                                              \
    TTS_LOAD_PAIR(c, d, other)                                                                     \
    "mul16s %[c], %[c], %[gain]\n"                                                                 \
    "mul16s %[d], %[d], %[gain]\n"                                                                 \
    TTS_BOTH(add, "%[c]", "%[d]")

/* MULSH by a multiplier in the top half of a word is tts_scale. */
#define TTS_RESCALE_COLUMN(add_other)                                                              \
    __asm__ volatile(                                                                              \
        "ssr    %[a]\n"                                                                            \
        TTS_LOOP(b,                                                                                \
            "l32i   %[d], %[multiplier], 0\n"                                                      \
            "l32i   %[a], %[sum], 0\n"                                                             \
            "l32i   %[b], %[sum], 4\n"                                                             \
            "slli   %[c], %[d], 16\n"                                                              \
            "and    %[d], %[d], %[top]\n"                                                          \
            TTS_BOTH(mulsh, "%[c]", "%[d]")                                                        \
            "l32i   %[c], %[bias], 0\n"                                                            \
            "l32i   %[d], %[bias], 4\n"                                                            \
            "addi   %[multiplier], %[multiplier], 4\n"                                             \
            "addi   %[sum], %[sum], 8\n"                                                           \
            "addi   %[bias], %[bias], 8\n"                                                         \
            TTS_BOTH(add, "%[c]", "%[d]")                                                          \
            add_other TTS_SHIFT_BY_SAR TTS_SATURATE TTS_APPEND_PAIR)                               \
        : [sum] "+&r"(sum), [multiplier] "+&r"(multiplier), [bias] "+&r"(bias),                    \
          [other] "+&r"(other), [output] "+&r"(output), [a] "+&r"(a), [b] "+&r"(b),                \
          [c] "=&r"(c), [d] "=&r"(d)                                                               \
        : [top] "r"(0xFFFF0000), [gain] "r"(job->other_gain)                                       \
        : "memory")

static void tts_rescale_by_columns(const tts_rescale_t *job) {
    for (int32_t column = 0; column < job->columns; column++) {
        const int32_t *sum = job->sums + column * TTS_BLOCK_ROWS, *bias = job->biases;
        const int16_t *multiplier = job->multipliers, *other = job->other;
        int16_t *output = job->output + column * job->stride;
        int32_t a = job->shift, b = job->rows >> 1, c, d;
        if (other) {
            other += column * job->stride;
            TTS_RESCALE_COLUMN(TTS_ADD_OTHER);
        } else {
            TTS_RESCALE_COLUMN("");
        }
    }
}

/* From the last column back, because ADDI reaches -128 but not 128. */
#define TTS_RESCALE_ROWS(saturate)                                                                 \
    __asm__ volatile(                                                                              \
        "ssr    %[a]\n"                                                                            \
        TTS_LOOP(b,                                                                                \
            "l32i   %[a], %[sum], 0\n"                                                             \
            "l32i   %[b], %[sum], 4\n"                                                             \
            "addi   %[sum], %[sum], %[sum_step]\n"                                                 \
            "sub    %[output], %[output], %[stride]\n"                                             \
            TTS_BOTH(mulsh, "%[scale_a]", "%[scale_b]")                                            \
            TTS_BOTH(add, "%[bias_a]", "%[bias_b]")                                                \
            TTS_SHIFT_BY_SAR saturate TTS_STORE_PAIR)                                              \
        : [sum] "+&r"(sum), [output] "+&r"(output), [a] "+&r"(a), [b] "+&r"(b)                     \
        : [scale_a] "r"(multiplier[0] * 65536), [scale_b] "r"(multiplier[1] * 65536),              \
          [bias_a] "r"(bias[0]), [bias_b] "r"(bias[1]), [stride] "r"(stride_bytes),                \
          [sum_step] "i"(-4 * TTS_BLOCK_ROWS)                                                      \
        : "memory")

/* Keeps two rows' constants in registers for all the columns. */
TTS_INLINE void tts_rescale_by_rows(const tts_rescale_t *job, bool wraps) {
    const int32_t columns = job->columns, shift = job->shift, stride_bytes = 2 * job->stride;
    const int32_t *last = job->sums + (columns - 1) * TTS_BLOCK_ROWS, *end = last + job->rows;
    const int32_t *bias = job->biases;
    const int16_t *multiplier = job->multipliers;
    uintptr_t past = (uintptr_t)job->output + (uintptr_t)(columns * stride_bytes);
    for (; last != end; last += 2, bias += 2, multiplier += 2, past += 4) {
        const int32_t *sum = last;
        uintptr_t output = past;
        int32_t a = shift, b = columns;
        if (wraps) {
            TTS_RESCALE_ROWS("");
        } else {
            TTS_RESCALE_ROWS(TTS_SATURATE);
        }
    }
}

void tts_rescale(const tts_rescale_t *job) {
    if (job->wraps) {
        tts_rescale_by_rows(job, true);
    } else if (job->other || job->columns < 4) {
        tts_rescale_by_columns(job);
    } else {
        tts_rescale_by_rows(job, false);
    }
}

/* The first of two channels sums in a register, and the second in the accumulator. */
void tts_depthwise(int32_t *sums, const int16_t *input, const int16_t *weights, int32_t taps,
                   int32_t channels) {
    const int32_t *end = sums + channels;
    int32_t a, b, product, sum;
    __asm__ volatile(
        "1:\n"
        "movi   %[sum], 0\n"
        "wsr    %[sum], acclo\n"
        TTS_LOOP(taps,
            "l32i   %[a], %[input], 0\n"
            "l32i   %[b], %[weight], 0\n"
            "addx2  %[input], %[channels], %[input]\n"
            "addx2  %[weight], %[channels], %[weight]\n"
            "mul16s %[product], %[a], %[b]\n"
            "mula.aa.hh %[a], %[b]\n"
            "add    %[sum], %[sum], %[product]\n")
        "s32i   %[sum], %[sums], 0\n"
        "rsr    %[sum], acclo\n"
        "sub    %[input], %[input], %[back]\n"
        "sub    %[weight], %[weight], %[back]\n"
        "s32i   %[sum], %[sums], 4\n"
        "addi   %[sums], %[sums], 8\n"
        "bne    %[sums], %[end], 1b\n"
        : [sums] "+&r"(sums), [input] "+&r"(input), [weight] "+&r"(weights), [a] "=&r"(a),
          [b] "=&r"(b), [product] "=&r"(product), [sum] "=&r"(sum)
        : [taps] "r"(taps), [channels] "r"(channels), [back] "r"(2 * taps * channels - 4),
          [end] "r"(end)
        : TTS_MAC16_CLOBBERS);
}

void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count) {
    const int32_t most = 511; /* squares that the accumulator holds */
    int32_t sum = 0;
    uint64_t squares = 0;
    for (; count > 0; count -= most) {
        uint32_t low = 0, high;
        __asm__ volatile(
            "umul.aa.ll %[low], %[low]\n"
            TTS_LOOP(turns,
                "l16si  %[low], %[input], 0\n"
                "addi   %[input], %[input], 2\n"
                "add    %[sum], %[sum], %[low]\n"
                "mula.aa.ll %[low], %[low]\n")
            "rsr    %[low], acclo\n"
            "rsr    %[high], acchi\n"
            : [input] "+&r"(input), [sum] "+&r"(sum), [low] "+&r"(low), [high] "=&r"(high)
            : [turns] "r"(tts_min(count, most))
            : TTS_MAC16_CLOBBERS);
        squares += (uint64_t)high << 32 | low;
    }
    moments->sum = sum;
    moments->squares = squares;
}

void tts_standardize(int32_t *sums, const int16_t *input, int32_t count, uint32_t gain,
                     uint32_t offset) {
    int32_t a, b;
    __asm__ volatile(
        TTS_LOOP(turns,
            TTS_LOAD_PAIR(a, b, input)
            TTS_BOTH(mull, "%[gain]", "%[gain]")
            TTS_BOTH(sub, "%[offset]", "%[offset]")
            "s32i   %[a], %[sum], 0\n"
            "s32i   %[b], %[sum], 4\n"
            "addi   %[sum], %[sum], 8\n")
        : [input] "+&r"(input), [sum] "+&r"(sums), [a] "=&r"(a), [b] "=&r"(b)
        : [turns] "r"(count >> 1), [gain] "r"(gain), [offset] "r"(offset)
        : "memory");
}

void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    const int32_t spacing = (int32_t)1 << shift;
    int32_t a = shift, b = count >> 1, c, d, low_a, low_b;
    __asm__ volatile(
        "ssr    %[a]\n"
        TTS_LOOP(b,
            TTS_LOAD_PAIR(a, b, input)
            "sra    %[c], %[a]\n"
            "sra    %[d], %[b]\n"
            "addx2  %[c], %[c], %[middle]\n"
            "addx2  %[d], %[d], %[middle]\n"
            "l16si  %[low_a], %[c], 0\n"
            "l16si  %[c], %[c], 2\n"
            "l16si  %[low_b], %[d], 0\n"
            "l16si  %[d], %[d], 2\n"
            TTS_BOTH(and, "%[mask]", "%[mask]")
            "sub    %[c], %[c], %[low_a]\n"
            "sub    %[d], %[d], %[low_b]\n"
            TTS_BOTH(mull, "%[c]", "%[d]")
            TTS_BOTH(add, "%[half]", "%[half]")
            TTS_SHIFT_BY_SAR
            TTS_BOTH(add, "%[low_a]", "%[low_b]")
            TTS_APPEND_PAIR)
        : [input] "+&r"(input), [output] "+&r"(output), [a] "+&r"(a), [b] "+&r"(b), [c] "=&r"(c),
          [d] "=&r"(d), [low_a] "=&r"(low_a), [low_b] "=&r"(low_b)
        : [middle] "r"(middle), [mask] "r"(spacing - 1), [half] "r"(spacing >> 1)
        : "memory");
}

void tts_leaky(int16_t *output, const int16_t *input, int32_t count, int32_t slope) {
    int32_t a, b, c, d;
    __asm__ volatile(
        TTS_LOOP(turns,
            TTS_LOAD_PAIR(c, d, input)
            "mul16s %[a], %[c], %[slope]\n"
            "mul16s %[b], %[d], %[slope]\n"
            TTS_BOTH(addmi, "16384", "16384")
            TTS_BOTH(srai, "15", "15")
            TTS_BOTH(max, "%[c]", "%[d]")
            TTS_APPEND_PAIR)
        : [input] "+&r"(input), [output] "+&r"(output), [a] "=&r"(a), [b] "=&r"(b), [c] "=&r"(c),
          [d] "=&r"(d)
        : [turns] "r"(count >> 1), [slope] "r"(slope)
        : "memory");
}

void tts_add(int16_t *output, const int16_t *first, const int16_t *second, int32_t count,
             int32_t first_gain, int32_t second_gain) {
    int32_t a, b, c, d;
    __asm__ volatile(
        TTS_LOOP(turns,
            TTS_LOAD_PAIR(a, b, input)
            TTS_BOTH(mul16s, "%[first_gain]", "%[first_gain]")
            TTS_ADD_OTHER
            TTS_BOTH(addmi, "8192", "8192")
            TTS_BOTH(srai, "14", "14")
            TTS_SATURATE TTS_APPEND_PAIR)
        : [input] "+&r"(first), [other] "+&r"(second), [output] "+&r"(output), [a] "=&r"(a),
          [b] "=&r"(b), [c] "=&r"(c), [d] "=&r"(d)
        : [turns] "r"(count >> 1), [first_gain] "r"(first_gain), [gain] "r"(second_gain)
        : "memory");
}

// clang-format on

#endif

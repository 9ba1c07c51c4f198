/* The kernels around the dense ones, two channels at a time. */
#include "tts_kernels.h"

#ifdef TTS_CORE_DSP

TTS_INLINE int32_t tts_pack_pair(int32_t bottom, int32_t top) {
    int32_t pair;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(pair) : "r"(bottom), "r"(top));
    return pair;
}

/* What the assembly loads, in this order. Sizes are in bytes. */
typedef struct {
    const int32_t *sums; /* of the last column */
    const int16_t *multipliers;
    const int32_t *biases;
    int16_t *output;
    int32_t stride;
    int32_t shift_and_gain; /* in the bottom byte, which is all that ASR reads, and the top half */
    int32_t last_column;    /* its offset in the output */
    int32_t next_rows;      /* from the sums of column -1 to the next rows' in the last column */
    const int16_t *multipliers_end, *other;
} tts_block_t;

// clang-format off
/* Each works on two rows, whose sums are in r11 and r12. r7 holds their multipliers, and r8 and
 * r10 their biases. */
#define TTS_LOAD_CONSTANTS "ldr r7, [r1], #4;  ldrd r8, r10, [r2], #8                        \n"
#define TTS_SCALE_SUMS     "smlawb r11, r11, r7, r8;  smlawt r12, r12, r7, r10               \n"
#define TTS_ADD_OTHER      "ldr r1, [lr, r6];  smlabt r11, r1, r5, r11;  smlatt r12, r1, r5, r12 \n"
#define TTS_SHIFT_SUMS     "asr r11, r11, r5;  asr r12, r12, r5                              \n"
#define TTS_SATURATE_SUMS  "ssat r11, #16, r11;  ssat r12, #16, r12                          \n"
#define TTS_PACK_SUMS      "pkhbt r11, r11, r12, lsl #16                                     \n"

#define TTS_RESCALE(code) __asm__ volatile(                                                        \
    "push {r4-r8, r10, r11, lr};  ldm r0, {r0-r8, lr};  push {r6-r8}            \n"                \
    code                                                                                           \
    "add sp, #12;  pop {r4-r8, r10, r11, pc}                                    \n")

/* From the last column to the first, so that two rows' constants stay in registers. */
#define TTS_RESCALE_BLOCK(before_columns, ending, after_columns) TTS_RESCALE(                      \
    "1: " TTS_LOAD_CONSTANTS                                                                       \
    "   ldr r6, [sp];  " before_columns "                                       \n"                \
    "2: ldrd r11, r12, [r0], #-4 * " TTS_NUMERAL(TTS_BLOCK_ROWS) "              \n"                \
        TTS_SCALE_SUMS ending TTS_PACK_SUMS                                                        \
    "   str r11, [r3, r6];  subs r6, r6, r4;  bpl 2b;  " after_columns "        \n"                \
    "   ldrd r7, r8, [sp, #4];  add r0, r7;  adds r3, #4;  cmp r1, r8;  bne 1b  \n")

TTS_ASSEMBLY static void tts_rescale_adding(TTS_IN_REGISTER const tts_block_t *block) {
    TTS_RESCALE_BLOCK("push {r1}", TTS_ADD_OTHER TTS_SHIFT_SUMS TTS_SATURATE_SUMS,
                      "pop {r1};  add lr, lr, #4");
}

TTS_ASSEMBLY static void tts_rescale_wrapping(TTS_IN_REGISTER const tts_block_t *block) {
    TTS_RESCALE_BLOCK("", TTS_SHIFT_SUMS, "");
}

TTS_ASSEMBLY static void tts_rescale_plain(TTS_IN_REGISTER const tts_block_t *block) {
    TTS_RESCALE_BLOCK("", TTS_SHIFT_SUMS TTS_SATURATE_SUMS, "");
}

TTS_ASSEMBLY static void tts_rescale_column(TTS_IN_REGISTER const tts_block_t *block) {
    TTS_RESCALE("   mov r6, r8                                                  \n"
                "1: ldrd r11, r12, [r0], #8                                     \n"
                    TTS_LOAD_CONSTANTS TTS_SCALE_SUMS TTS_SHIFT_SUMS TTS_SATURATE_SUMS TTS_PACK_SUMS
                "   str r11, [r3], #4;  cmp r1, r6;  bne 1b                     \n");
}
// clang-format on

void tts_rescale(const tts_rescale_t *job) {
    const int32_t last = job->columns - 1;
    const tts_block_t block = {
        .sums = job->sums + last * TTS_BLOCK_ROWS,
        .multipliers = job->multipliers,
        .biases = job->biases,
        .output = job->output,
        .stride = 2 * job->stride,
        .shift_and_gain = tts_pack_pair(job->shift, job->other_gain),
        .last_column = 2 * job->stride * last,
        .next_rows = 4 * (job->columns * TTS_BLOCK_ROWS + 2),
        .multipliers_end = job->multipliers + job->rows,
        .other = job->other,
    };
    if (job->other) {
        tts_rescale_adding(&block);
    } else if (job->wraps) {
        tts_rescale_wrapping(&block);
    } else if (last) {
        tts_rescale_plain(&block);
    } else {
        tts_rescale_column(&block);
    }
}

TTS_INLINE void tts_add_tap(int32_t sums[2], const int16_t *input, const int16_t *weights) {
    const int32_t values = *(const tts_pair_t *)input, factors = *(const tts_pair_t *)weights;
    sums[0] = TTS_DSP3("smlabb", values, factors, sums[0]);
    sums[1] = TTS_DSP3("smlatt", values, factors, sums[1]);
}

TTS_INLINE void tts_depthwise_taps(int32_t *sums, const int16_t *input, const int16_t *weights,
                                   int32_t taps, int32_t channels, bool unrolled) {
    for (const int16_t *end = input + channels; input != end; input += 2, weights += 2) {
        int32_t pair[2] = {0, 0};
        if (unrolled) {
            TTS_UNROLLED(7)
            for (int32_t tap = 0; tap < taps; tap++) {
                tts_add_tap(pair, input + tap * channels, weights + tap * channels);
            }
        } else {
            for (int32_t at = 0; at < taps * channels; at += channels) {
                tts_add_tap(pair, input + at, weights + at);
            }
        }
        *sums++ = pair[0];
        *sums++ = pair[1];
    }
}

void tts_depthwise(int32_t *sums, const int16_t *input, const int16_t *weights, int32_t taps,
                   int32_t channels) {
    if (taps == 7) { /* as in every published voice */
        tts_depthwise_taps(sums, input, weights, 7, channels, true);
    } else {
        tts_depthwise_taps(sums, input, weights, taps, channels, false);
    }
}

void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count) {
    int32_t sum = count & 1 ? input[count - 1] : 0;
    int64_t squares = sum * sum;
    const tts_pair_t *pair = (const tts_pair_t *)input;
    for (const tts_pair_t *end = pair + count / 2; pair != end; pair++) {
        sum = TTS_DSP3("smlad", *pair, 0x10001, sum);
        __asm__("smlald %Q0, %R0, %1, %1" : "+r"(squares) : "r"(*pair));
    }
    moments->sum = sum;
    moments->squares = (uint64_t)squares;
}

void tts_standardize(int32_t *sums, const int16_t *input, int32_t count, uint32_t gain,
                     uint32_t offset) {
    int32_t a, b;
    __asm__ volatile(
        "1: ldrsh %[b], [%[input], #2];  ldrsh %[a], [%[input]], #4 \n"
        "   mla %[a], %[a], %[gain], %[addend]                      \n"
        "   mla %[b], %[b], %[gain], %[addend]                      \n"
        "   strd %[a], %[b], [%[sums]], #8                          \n"
        "   subs %[count], #2;  bne 1b"
        : [sums] "+&r"(sums), [input] "+&r"(input), [count] "+&r"(count), [a] "=&r"(a), [b] "=&r"(b)
        : [gain] "r"(gain), [addend] "r"(0 - offset)
        : "cc", "memory");
}

#ifdef TTS_TUNED_LOOK_UP
// clang-format off
/* One load, unaligned half the time, fetches both entries. The MLA makes a word of their weights,
 * spacing - fraction and fraction, and one SMLAD applies them. */
#define TTS_INTERPOLATE                                                                            \
    "ldrsh %[value], [%[input]], #2;  asr %[entries], %[value], %[shift]        \n"                \
    "ldr %[entries], [%[middle], %[entries], lsl #1];  and %[value], %[mask]    \n"                \
    "mla %[value], %[value], %[up_and_down], %[spacing]                         \n"                \
    "smlad %[value], %[entries], %[value], %[half]                              \n"                \
    "asr %[value], %[value], %[shift];  strh %[value], [%[output]], #2          \n"
// clang-format on

void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    const int32_t spacing = (int32_t)1 << shift;
    int32_t value, entries;
    __asm__ volatile(
        "1:" TTS_INTERPOLATE TTS_INTERPOLATE "subs %[count], #2;  bne 1b"
        : [output] "+&r"(output), [input] "+&r"(input), [count] "+&r"(count), [value] "=&r"(value),
          [entries] "=&r"(entries)
        : [middle] "r"(middle), [shift] "r"(shift), [mask] "r"(spacing - 1),
          [up_and_down] "r"(0x10000 - 1), [spacing] "r"(spacing), [half] "r"(spacing >> 1)
        : "cc", "memory");
}
#endif

void tts_leaky(int16_t *output, const int16_t *input, int32_t count, int32_t slope) {
    const tts_pair_t *pair = (const tts_pair_t *)input, *end = pair + count / 2;
    tts_pair_t *result = (tts_pair_t *)output;
    do {
        const int32_t values = *pair++;
        int32_t bottom = TTS_DSP3("smlabb", values, slope, 1 << 14);
        int32_t top = TTS_DSP3("smlatb", values, slope, 1 << 14) * 2;
        __asm__("pkhtb  %0, %1, %0, asr #15 \n"
                "ssub16 %1, %2, %0          \n"
                "sel    %0, %2, %0"
                : "+&r"(bottom), "+&r"(top)
                : "r"(values)
                : "cc");
        *result++ = bottom;
    } while (pair != end);
}

void tts_add(int16_t *output, const int16_t *first, const int16_t *second, int32_t count,
             int32_t first_gain, int32_t second_gain) {
    const int32_t both = tts_pack_pair(first_gain, second_gain);
    const int16_t *end = first + count;
    do {
        const int32_t sum = TTS_DSP3("smlad", tts_pack_pair(*first++, *second++), both, 1 << 13);
        *output++ = (int16_t)TTS_SHIFT_AND_SATURATE(sum, 14);
    } while (first != end);
}

#endif

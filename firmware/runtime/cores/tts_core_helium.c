/* The layers' loops over single values, with Helium. */
#include "tts_kernels.h"

#ifdef TTS_CORE_HELIUM
#include <arm_mve.h>

/* clang-format off */

/* One column of any length. With a factor in the top half of its lane, vmulh is tts_scale. */
TTS_INLINE void tts_rescale_column(const tts_rescale_t *job) {
    const int32_t *sums = job->sums, *biases = job->biases;
    const int16_t *multipliers = job->multipliers;
    int16_t *output = job->output;
    __asm__ volatile(
        TTS_REPEAT(fours,
            "vldrh.s32 q1, [%[multipliers]], #8\n"
            "vshl.i32 q1, q1, #16\n"
            "vldrw.32 q0, [%[sums]], #16\n"
            "vmulh.s32 q0, q0, q1\n"
            "vldrw.32 q1, [%[biases]], #16\n"
            "vadd.i32 q0, q0, q1\n"
            "vshl.s32 q0, %[shift]\n"
            "vqmovnb.s32 q0, q0\n"
            "vstrh.32 q0, [%[output]], #8\n")
        : [sums] "+&r"(sums), [biases] "+&r"(biases), [multipliers] "+&l"(multipliers),
          [output] "+&l"(output)
        : [fours] "r"(job->rows >> 2), [shift] "r"(-job->shift)
        : TTS_LOOP_CLOBBERS);
}

/* The endings of a rescaling, for the four rows in q0 that are `at` bytes into the output. */
#define TTS_WRAP(at) "vshl.s32 q0, %[shift]\n"
#define TTS_SATURATE(at) TTS_WRAP(at) "vqmovnb.s32 q0, q0\n"
#define TTS_ADD_OTHER(at)                                                                          \
    "vldrh.s32 q1, [%[other], #" #at "]\n" "vmla.s32 q0, q1, %[gain]\n" TTS_SATURATE(at)

#define TTS_FOUR_ROWS(ending, sums, half, at)                                                      \
    "vldrw.32 q0, " sums "\n"                                                                      \
    "vmulh.s32 q0, q0, %q[" #half "_factors]\n"                                                    \
    "vadd.i32 q0, q0, %q[" #half "_biases]\n"                                                      \
    ending(at)                                                                                     \
    "vstrh.32 q0, [%[output], #" #at "]\n"
#define TTS_LOW_ROWS(ending) TTS_FOUR_ROWS(ending, "[%[sums]], %[column]", low, 0)
#define TTS_BOTH_ROWS(ending) TTS_FOUR_ROWS(ending, "[%[sums], #16]", high, 8) TTS_LOW_ROWS(ending)

#define TTS_DOWN_COLUMNS(rows, more_outputs, more_inputs)                                          \
    __asm__ volatile(                                                                              \
        TTS_REPEAT(columns, rows "add %[output], %[stride]\n")                                     \
        : more_outputs [sums] "+&r"(sums), [output] "+&l"(output)                                  \
        : more_inputs [columns] "r"(job->columns), [stride] "r"(2 * job->stride),                  \
          [shift] "r"(-job->shift), [column] "i"(4 * TTS_BLOCK_ROWS),                              \
          [low_factors] "w"(low_factors), [low_biases] "w"(low_biases),                            \
          [high_factors] "w"(high_factors), [high_biases] "w"(high_biases)                         \
        : "lr", "q0", "q1", "memory")
#define TTS_OPERAND(...) __VA_ARGS__,

#define TTS_RESCALE_ROWS(rows)                                                                     \
    if (adds) {                                                                                    \
        TTS_DOWN_COLUMNS(rows(TTS_ADD_OTHER) "add %[other], %[stride]\n",                          \
                         TTS_OPERAND([other] "+&l"(other)),                                        \
                         TTS_OPERAND([gain] "r"(job->other_gain)));                                \
    } else if (wraps) {                                                                            \
        TTS_DOWN_COLUMNS(rows(TTS_WRAP), , );                                                      \
    } else {                                                                                       \
        TTS_DOWN_COLUMNS(rows(TTS_SATURATE), , );                                                  \
    }

/* Four or eight rows of each column, from `row` on. */
TTS_INLINE void tts_rescale_rows(const tts_rescale_t *job, int32_t row, bool eight, bool adds,
                                 bool wraps) {
    const int32_t high = eight ? row + 4 : row;
    const int32x4_t low_factors = vshlq_n_s32(vldrhq_s32(job->multipliers + row), 16);
    const int32x4_t high_factors = vshlq_n_s32(vldrhq_s32(job->multipliers + high), 16);
    const int32x4_t low_biases = vldrwq_s32(job->biases + row);
    const int32x4_t high_biases = vldrwq_s32(job->biases + high);
    const int32_t *sums = job->sums + row;
    const int16_t *other = adds ? job->other + row : NULL;
    int16_t *output = job->output + row;
    if (eight) {
        TTS_RESCALE_ROWS(TTS_BOTH_ROWS)
    } else {
        TTS_RESCALE_ROWS(TTS_LOW_ROWS)
    }
}

TTS_INLINE void tts_rescale_block(tts_rescale_t job, bool adds, bool wraps) {
    int32_t row = 0;
    for (; row + 8 <= job.rows; row += 8) {
        tts_rescale_rows(&job, row, true, adds, wraps);
    }
    if (row < job.rows) {
        tts_rescale_rows(&job, row, false, adds, wraps);
    }
}

void tts_rescale(const tts_rescale_t *job) {
    if (job->other) {
        tts_rescale_block(*job, true, false);
    } else if (job->wraps) {
        tts_rescale_block(*job, false, true);
    } else if (job->columns > 1) {
        tts_rescale_block(*job, false, false);
    } else {
        tts_rescale_column(job);
    }
}

void tts_depthwise(int32_t *sums, const int16_t *input, const int16_t *weights, int32_t taps,
                   int32_t channels) {
    int32_t channel = 0;
    for (; channel + 8 <= channels; channel += 8) {
        const int16_t *values = input + channel, *factors = weights + channel;
        __asm__ volatile(
            "vldrh.16 q2, [%[values]]\n"
            "vldrh.16 q3, [%[factors]]\n"
            "vmullb.s16 q0, q2, q3\n" /* even channels */
            "vmullt.s16 q1, q2, q3\n" /* odd channels */
            "wls lr, %[later_taps], 2f\n"
            "1: add %[values], %[stride]\n"
            "vldrh.16 q2, [%[values]]\n"
            "add %[factors], %[stride]\n"
            "vldrh.16 q3, [%[factors]]\n"
            "vmullb.s16 q4, q2, q3\n"
            "vadd.i32 q0, q0, q4\n"
            "vmullt.s16 q4, q2, q3\n"
            "vadd.i32 q1, q1, q4\n"
            "le lr, 1b\n"
            "2:\n"
            "vst20.32 {q0, q1}, [%[sums]]\n"
            "vst21.32 {q0, q1}, [%[sums]]!\n"
            : [values] "+&r"(values), [factors] "+&r"(factors), [sums] "+&r"(sums)
            : [later_taps] "r"(taps - 1), [stride] "r"(2 * channels)
            : "q4", TTS_LOOP_CLOBBERS);
    }
    if (channel < channels) { /* four are left */
        const int16_t *values = input + channel, *factors = weights + channel;
        __asm__ volatile(
            "vmov.i32 q0, #0\n"
            TTS_REPEAT(taps,
                "vldrh.s32 q2, [%[values]]\n"
                "add %[values], %[stride]\n"
                "vldrh.s32 q3, [%[factors]]\n"
                "vmul.i32 q2, q2, q3\n"
                "add %[factors], %[stride]\n"
                "vadd.i32 q0, q0, q2\n")
            "vstrw.32 q0, [%[sums]]\n"
            : [values] "+&l"(values), [factors] "+&l"(factors)
            : [taps] "r"(taps), [stride] "r"(2 * channels), [sums] "r"(sums)
            : TTS_LOOP_CLOBBERS);
    }
}

void tts_moments(tts_moments_t *moments, const int16_t *input, int32_t count) {
    /* The instructions want even registers, and an odd one for a top half. */
    register uint32_t low __asm__("r4") = 0, high __asm__("r3") = 0;
    register int32_t sum __asm__("r12") = 0;
    __asm__ volatile(
        TTS_BY_EIGHTS(count,
            "vldrh.16 q0, [%[input]], #16\n"
            "vmlaldava.s16 %[low], %[high], q0, q0\n"
            "vaddva.s16 %[sum], q0\n")
        : [input] "+&r"(input), [low] "+&r"(low), [high] "+&r"(high), [sum] "+&r"(sum)
        : [count] "r"(count)
        : TTS_LOOP_CLOBBERS);
    moments->sum = sum;
    moments->squares = (uint64_t)high << 32 | low;
}

void tts_standardize(int32_t *sums, const int16_t *input, int32_t count, uint32_t gain,
                     uint32_t offset) {
    __asm__ volatile(
        "vdup.32 q1, %[gain]\n"
        TTS_REPEAT(fours,
            "vldrh.s32 q0, [%[input]], #8\n"
            "vmlas.s32 q0, q1, %[addend]\n"
            "vstrw.32 q0, [%[sums]], #16\n")
        : [input] "+&l"(input), [sums] "+&r"(sums)
        : [fours] "r"(count >> 2), [gain] "r"(gain), [addend] "r"(0 - offset)
        : TTS_LOOP_CLOBBERS);
}

/* The rise from one entry to the next is within int16. */
void tts_look_up(int16_t *output, const int16_t *input, int32_t count, const int16_t *middle,
                 int32_t shift) {
    const int32_t below = 32768 >> shift; /* a gather's indices have no sign */
    __asm__ volatile(
        "vdup.16 q3, %[mask]\n"
        TTS_BY_EIGHTS(count,
            "vldrh.16 q0, [%[input]], #16\n"
            "vand q1, q0, q3\n"
            "vshl.s16 q0, %[to_index]\n"
            "vadd.i16 q0, q0, %[below]\n"
            "vldrh.u16 q2, [%[next], q0, uxtw #1]\n"
            "vshl.s16 q1, %[to_q15]\n"
            "vldrh.u16 q4, [%[table], q0, uxtw #1]\n"
            "vsub.i16 q2, q2, q4\n"
            "vqrdmulh.s16 q2, q2, q1\n"
            "vadd.i16 q2, q2, q4\n"
            "vstrh.16 q2, [%[output]], #16\n")
        : [input] "+&r"(input), [output] "+&r"(output)
        : [count] "r"(count), [table] "r"(middle - below), [next] "r"(middle - below + 1),
          [below] "r"(below), [mask] "r"((1 << shift) - 1), [to_index] "r"(-shift),
          [to_q15] "r"(15 - shift)
        : "q4", TTS_LOOP_CLOBBERS);
}

void tts_leaky(int16_t *output, const int16_t *input, int32_t count, int32_t slope) {
    __asm__ volatile(
        TTS_BY_EIGHTS(count,
            "vldrh.16 q0, [%[input]], #16\n"
            "vqrdmulh.s16 q1, q0, %[slope]\n"
            "vmax.s16 q0, q0, q1\n"
            "vstrh.16 q0, [%[output]], #16\n")
        : [input] "+&r"(input), [output] "+&r"(output)
        : [count] "r"(count), [slope] "r"(slope)
        : TTS_LOOP_CLOBBERS);
}

void tts_add(int16_t *output, const int16_t *first, const int16_t *second, int32_t count,
             int32_t first_gain, int32_t second_gain) {
    __asm__ volatile(
        "vdup.16 q4, %[first_gain]\n"
        "vdup.16 q5, %[second_gain]\n"
        TTS_BY_EIGHTS(count,
            "vldrh.16 q0, [%[first]], #16\n"
            "vmullb.s16 q2, q0, q4\n"
            "vldrh.16 q1, [%[second]], #16\n"
            "vmullb.s16 q3, q1, q5\n"
            "vadd.i32 q2, q2, q3\n"
            "vmullt.s16 q0, q0, q4\n"
            "vqrshrnb.s32 q2, q2, #14\n"
            "vmullt.s16 q1, q1, q5\n"
            "vadd.i32 q0, q0, q1\n"
            "vqrshrnt.s32 q2, q0, #14\n"
            "vstrh.16 q2, [%[output]], #16\n")
        : [first] "+&r"(first), [second] "+&r"(second), [output] "+&r"(output)
        : [count] "r"(count), [first_gain] "r"(first_gain), [second_gain] "r"(second_gain)
        : "q4", "q5", TTS_LOOP_CLOBBERS);
}

/* clang-format on */
#endif

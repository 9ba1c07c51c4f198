/* The kernels around the dense ones, for which compilers run out of low registers. To save them,
 * each loop counts one offset up to zero from the ends of its int16 arrays. */
#include "tts_kernels.h"

#ifdef TTS_CORE_THUMB1

typedef char tts_squares_are_at_8[__builtin_offsetof(tts_moments_t, squares) == 8 ? 1 : -1];

/* What the assembly loads, in this order. */
typedef struct {
    const int32_t *sums, *biases;
    const int16_t *multipliers_end;
    int16_t *output_end;
    int32_t offset, shift;
    const int16_t *other_end;
    int32_t other_gain;
} tts_column_t;

// clang-format off
#define TTS_RESCALE_COLUMN(add_other, check_range)                                                 \
    TTS_BODY("   ldm r0, {r0-r7};  mov r8, r5;  mov r12, r6;  mov r10, r7;  b 2f \n"               \
             "1: asrs r5, #31;  movs r6, #1;  lsls r6, #15;  subs r6, #1        \n" /* saturate */ \
             "   eors r5, r6;  b 3f                                             \n"                \
             "2: ldm r0!, {r5};  ldrsh r6, [r2, r4]                             \n"                \
             "   uxth r7, r5;  muls r7, r6;  asrs r7, #16                       \n"                \
             "   asrs r5, #16;  muls r5, r6;  adds r5, r7                       \n"                \
             "   ldm r1!, {r6};  adds r5, r6                                    \n"                \
                 add_other                                                                         \
             "   mov r6, r8;  asrs r5, r6                                       \n"                \
                 check_range                                                                       \
             "3: strh r5, [r3, r4];  adds r4, #2;  bne 2b                       \n")

#define TTS_ADD_OTHER                                                                              \
    "mov r6, r12;  ldrsh r6, [r6, r4];  mov r7, r10;  muls r6, r7;  adds r5, r6 \n"
#define TTS_CHECK_RANGE "sxth r6, r5;  cmp r6, r5;  bne 1b \n"
// clang-format on

TTS_ASSEMBLY static void tts_rescale_adding(TTS_IN_REGISTER const tts_column_t *column) {
    TTS_RESCALE_COLUMN(TTS_ADD_OTHER, TTS_CHECK_RANGE);
}

TTS_ASSEMBLY static void tts_rescale_wrapping(TTS_IN_REGISTER const tts_column_t *column) {
    TTS_RESCALE_COLUMN("", "");
}

TTS_ASSEMBLY static void tts_rescale_plain(TTS_IN_REGISTER const tts_column_t *column) {
    TTS_RESCALE_COLUMN("", TTS_CHECK_RANGE);
}

void tts_rescale(const tts_rescale_t *job) {
    tts_column_t column;
    column.biases = job->biases;
    column.multipliers_end = job->multipliers + job->rows;
    column.offset = -2 * job->rows;
    column.shift = job->shift;
    column.other_gain = job->other_gain;
    for (int32_t i = 0, end = job->rows; i < job->columns; i++, end += job->stride) {
        column.sums = job->sums + i * TTS_BLOCK_ROWS;
        column.output_end = job->output + end;
        if (job->other) {
            column.other_end = job->other + end;
            tts_rescale_adding(&column);
        } else if (job->wraps) {
            tts_rescale_wrapping(&column);
        } else {
            tts_rescale_plain(&column);
        }
    }
}

// clang-format off
/* r4: the shift, r8: a mask of that many bits, r12: half a step. */
TTS_ASSEMBLY void tts_look_up(TTS_IN_REGISTER int16_t *output, TTS_IN_REGISTER const int16_t *input,
                              TTS_IN_REGISTER int32_t count, TTS_IN_REGISTER const int16_t *middle,
                              TTS_IN_REGISTER int32_t shift) {
    TTS_BODY("   ldr r4, " TTS_FIFTH_ARGUMENT ";  movs r5, #1;  lsls r5, r4     \n"
             "   subs r6, r5, #1;  mov r8, r6;  lsrs r5, #1;  mov r12, r5       \n"
             "   lsls r2, #1;  adds r0, r2;  adds r1, r2;  negs r2, r2          \n"
             "1: ldrsh r5, [r1, r2];  mov r6, r8;  ands r6, r5                  \n"
             "   asrs r5, r4;  adds r5, r5                                      \n"
             "   ldrsh r7, [r3, r5];  adds r5, #2;  ldrsh r5, [r3, r5]          \n" /* entries */
             "   subs r5, r7;  muls r5, r6;  add r5, r12;  asrs r5, r4          \n" /* the rise */
             "   adds r5, r7;  strh r5, [r0, r2];  adds r2, #2;  bne 1b         \n");
}

/* r3: the sum, r4 and r5: the squares' 64 bits. Two squares fit 32, so they are added first. An
 * odd last value starts the sums. */
TTS_ASSEMBLY void tts_moments(TTS_IN_REGISTER tts_moments_t *moments,
                              TTS_IN_REGISTER const int16_t *input, TTS_IN_REGISTER int32_t count) {
    TTS_BODY("   lsrs r6, r2, #1;  lsls r6, #2;  adds r6, r1;  mov r12, r6      \n"
             "   lsls r6, r2, #1;  subs r6, #2;  ldrsh r3, [r1, r6]             \n"
             "   lsls r2, #31;  asrs r2, #31;  ands r3, r2                      \n"
             "   movs r4, r3;  muls r4, r3;  movs r5, #0;  movs r2, #0;  b 2f   \n"
             "1: ldm r1!, {r7};  sxth r6, r7;  asrs r7, #16                     \n"
             "   adds r3, r6;  adds r3, r7;  muls r6, r6;  muls r7, r7          \n"
             "   adds r6, r7;  adds r4, r6;  adcs r5, r2                        \n"
             "2: cmp r1, r12;  bne 1b                                           \n"
             "   str r3, [r0];  str r4, [r0, #8];  str r5, [r0, #12]            \n");
}

TTS_ASSEMBLY void tts_standardize(TTS_IN_REGISTER int32_t *sums,
                                  TTS_IN_REGISTER const int16_t *input,
                                  TTS_IN_REGISTER int32_t count, TTS_IN_REGISTER uint32_t gain,
                                  TTS_IN_REGISTER uint32_t offset) {
    TTS_BODY("   ldr r4, " TTS_FIFTH_ARGUMENT "                                 \n"
             "1: ldm r1!, {r6};  sxth r5, r6;  asrs r6, #16                     \n"
             "   muls r5, r3;  muls r6, r3;  subs r5, r4;  subs r6, r4          \n"
             "   stm r0!, {r5, r6};  subs r2, #2;  bne 1b                       \n");
}

/* Two channels a word. r8: the first tap's offset, r12: a tap's bytes, r10 and r11: the sums, lr:
 * their end. */
TTS_ASSEMBLY void tts_depthwise(TTS_IN_REGISTER int32_t *sums, TTS_IN_REGISTER const int16_t *input,
                                TTS_IN_REGISTER const int16_t *weights,
                                TTS_IN_REGISTER int32_t taps, TTS_IN_REGISTER int32_t channels) {
    TTS_BODY("   ldr r4, " TTS_FIFTH_ARGUMENT ";  lsls r5, r4, #2;  adds r5, r0;  mov lr, r5 \n"
             "   lsls r4, #1;  mov r12, r4;  muls r3, r4                        \n"
             "   adds r1, r3;  adds r2, r3;  negs r3, r3;  mov r8, r3           \n"
             "1: mov r3, r8;  movs r4, #0;  mov r10, r4;  mov r11, r4           \n"
             "2: ldr r4, [r1, r3];  ldr r5, [r2, r3]                            \n"
             "   sxth r6, r4;   sxth r7, r5;   muls r6, r7;  add r10, r6        \n"
             "   asrs r4, #16;  asrs r5, #16;  muls r4, r5;  add r11, r4        \n"
             "   mov r4, r12;  adds r3, r4;  bne 2b                             \n"
             "   mov r4, r10;  mov r5, r11;  stm r0!, {r4, r5}                  \n"
             "   adds r1, #4;  adds r2, #4;  cmp r0, lr;  bne 1b                \n");
}
// clang-format on

#endif

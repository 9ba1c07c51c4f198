/* The loops of the inverse STFT, in which compilers spill more than they compute. */
#include "tts_spectral.h"

#if defined(TTS_CORE_THUMB1) && defined(TTS_TUNED_RADIX4_PASS)

// clang-format off
/* Steps to the next point, and leaves it in r2 and r3, rotated by the next twiddle. Each part meets
 * the cosine (r6) and the sine (r7) in two halves, as in tts_scale. */
#define TTS_NEXT_ROTATED                                                                           \
    "add r0, r12;  ldm r1!, {r7};  sxth r6, r7;  asrs r7, #16                   \n"                \
    "ldr r4, [r0];  uxth r3, r4;  movs r2, r3                                   \n"                \
    "muls r2, r6;  asrs r2, #16;                 muls r3, r7;  asrs r3, #16     \n"                \
    "asrs r4, #16;  movs r5, r4                                                 \n"                \
    "muls r4, r6;  adds r2, r4;                  muls r5, r7;  adds r3, r5      \n"                \
    "ldrh r4, [r0, #4];  movs r5, r4                                            \n"                \
    "muls r4, r7;  asrs r4, #16;  subs r2, r4;   muls r5, r6;  asrs r5, #16;  adds r3, r5 \n"      \
    "ldr r4, [r0, #4];  asrs r4, #16                                            \n"                \
    "muls r7, r4;  subs r2, r7;                  muls r6, r4;  adds r3, r6      \n"

/* b, d = b - d, b + d */
#define TTS_STEP_AND_SUM(b, d)                                                                     \
    "mov r4, " b ";  subs r5, r4, " d ";  mov " b ", r5;  adds " d ", r4 \n"

/* Stores one part of all four results: a at r0, c at r6, and b and d r7 bytes after them. */
#define TTS_STORE_PART(c, odd_sum, odd_step, for_b, for_d)                                         \
    "ldr r4, [r0];  asrs r4, #1;  mov r5, " c ";  subs r5, r4, r5;  add r4, " c "\n"               \
    "adds r4, " odd_sum ";  adds " odd_sum ", " odd_sum "                       \n"                \
    "subs r2, r4, " odd_sum ";  str r2, [r6]                                    \n"                \
    "mov r2, " odd_step ";  " for_d " r5, r2;  str r5, [r6, r7]                 \n"                \
    "adds r2, r2;  " for_b " r5, r2;  str r5, [r0, r7];  stm r0!, {r4}          \n"

/* The butterflies of one group. r8 and r9 hold b, r10 and r11 c, r2 and r3 d. */
TTS_ASSEMBLY static void tts_join_group(TTS_IN_REGISTER tts_complex_t *group,
                                        TTS_IN_REGISTER const int16_t *twiddles,
                                        TTS_IN_REGISTER int32_t span) {
    TTS_BODY("mov r3, r9;  push {r3}                                            \n"
             "lsls r2, #3;  mov r12, r2;  adds r2, r0;  mov lr, r2              \n"
             "1:                                                                \n"
             TTS_NEXT_ROTATED "mov r8, r2;  mov r9, r3                              \n"
             TTS_NEXT_ROTATED "mov r10, r2;  mov r11, r3                            \n"
             TTS_NEXT_ROTATED
             TTS_STEP_AND_SUM("r8", "r2")
             TTS_STEP_AND_SUM("r9", "r3")
             "mov r7, r12;  subs r6, r0, r7;  subs r0, r6, r7;  subs r0, r7     \n"
             TTS_STORE_PART("r10", "r2", "r9", "subs", "adds") /* the odd step is turned by i */
             "adds r6, #4                                                       \n"
             TTS_STORE_PART("r11", "r3", "r8", "adds", "subs")
             "cmp r0, lr;  beq 2f;  b 1b                                        \n"
             "2: pop {r3};  mov r9, r3                                          \n");
}
// clang-format on

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        tts_join_group(group, twiddles, span);
    }
}

#endif

#ifdef TTS_CORE_THUMB1

// clang-format off
/* value = tts_scale(value, factor) */
#define TTS_SCALE_BY(value, factor, spare)                                                         \
    "uxth " spare ", " value ";  muls " spare ", " factor ";  asrs " spare ", #16 \n"              \
    "asrs " value ", #16;  muls " value ", " factor ";  adds " value ", " spare " \n"

/* r0: the frame, r1: pending samples, r2: the window, r3: the output, r4: the window's offset. */
#define TTS_WINDOW_ONE(step, add_pending)                                                          \
    "ldm r0!, {r5};  ldrsh r6, [r2, r4]                                         \n"                \
    TTS_SCALE_BY("r5", "r6", "r7") add_pending "stm r3!, {r5};  " step " r4, #2 \n"
#define TTS_ADD_PENDING "ldm r1!, {r7};  adds r5, r7 \n"

/* r4 counts to zero from a quarter's bytes of window, which are in r8, and r2 is at their end. */
#define TTS_QUARTER(step, start, add_pending)                                                      \
    "mov r4, r8;  " step " r2, r4;  " start "                                   \n"                \
    "1: " TTS_WINDOW_ONE(step, add_pending) TTS_WINDOW_ONE(step, add_pending) "bne 1b \n"
#define TTS_FORWARD(add_pending) TTS_QUARTER("adds", "negs r4, r4", add_pending)
#if TTS_WINDOW_STEP < 0
#define TTS_SECOND_HALF(add_pending) TTS_QUARTER("subs", "", add_pending)
#else
#define TTS_SECOND_HALF TTS_FORWARD
#endif

TTS_ASSEMBLY static void tts_overlap_with(TTS_IN_REGISTER int32_t *frame,
                                          TTS_IN_REGISTER int32_t *pending,
                                          TTS_IN_REGISTER const int16_t *window,
                                          TTS_IN_REGISTER int32_t quarter_bytes) {
    TTS_BODY("mov r8, r3;  mov r12, r1;  movs r3, r0                            \n"
             TTS_FORWARD(TTS_ADD_PENDING)
             "mov r3, r12                                                       \n"
             TTS_FORWARD(TTS_ADD_PENDING)
             TTS_SECOND_HALF(TTS_ADD_PENDING)
             TTS_SECOND_HALF(""));
}
// clang-format on

void tts_overlap(int32_t *frame, int32_t *pending) {
    tts_overlap_with(frame, pending, tts_window, 2 * TTS_HOP);
}

#ifdef TTS_TUNED_JOIN_BINS
/* The assembly copies this to the stack, and names its members by offset. */
typedef struct {
    const int16_t *low, *high; /* 0: the attenuations of the next two bins */
    int32_t angle;             /* 8: the last twiddle's offset in the sines */
    const uint16_t *order;     /* 12: the place of the low bin before */
    tts_complex_t *points;     /* 16 */
    tts_complex_t *last_point; /* 20 */
    const int16_t *last_heard; /* 24 */
    const int16_t *magnitudes, *sine, *cosine;
    int32_t to_phases; /* bytes */
} tts_bins_t;

// clang-format off
/* Makes the bin whose attenuation is at r0, in `re` and `im`. Takes r0, r1 and r7 as well.
 * r8: to_phases, r10: the magnitudes, r11: the sines, r12: the cosines. */
#define TTS_MAKE_BIN(re, im)                                                                       \
    "mov r1, r8;  ldrh " im ", [r0, r1];  movs r7, #0;  ldrsh r0, [r0, r7]      \n"                \
    "asrs r1, r0, #31;  bics r0, r1                                             \n"                \
    "lsls r1, r0, #22;  lsrs r1, #23;  lsls r1, #1;  add r1, r10;  ldrh r1, [r1] \n"               \
    "lsls " im ", #22;  sbcs " re ", " re ";  mvns " re ", " re ";  eors r1, " re " \n"            \
    "lsrs " im ", #21;  mov r7, r12;  ldrsh " re ", [r7, " im "]                \n"                \
    "mov r7, r11;  ldrsh " im ", [r7, " im "];  lsrs r0, #10                    \n"                \
    "muls " re ", r1;  muls " im ", r1;  asrs " re ", r0;  asrs " im ", r0      \n"

TTS_ASSEMBLY static void tts_join_bins_with(TTS_IN_REGISTER const tts_bins_t *bins) {
    TTS_BODY("   ldm r0!, {r1-r7};  push {r1-r7};  ldm r0!, {r4-r7}             \n"
             "   mov r10, r4;  mov r11, r5;  mov r12, r6;  mov r8, r7           \n"
             "1: ldr r0, [sp];  adds r1, r0, #2;  str r1, [sp]                  \n"
                 TTS_MAKE_BIN("r2", "r3")
             "   ldr r0, [sp, #4];  subs r1, r0, #2;  str r1, [sp, #4]          \n"
             "   .if " TTS_NUMERAL(TTS_BINS) " < 2 * " TTS_NUMERAL(TTS_HOP) "   \n"
             "   movs r4, #0;  movs r5, #0;  ldr r1, [sp, #24];  cmp r0, r1;  bhi 2f \n"
             "   .endif                                                         \n"
                 TTS_MAKE_BIN("r4", "r5")
             "2: adds r0, r2, r4;  subs r2, r4;  subs r1, r3, r5;  adds r3, r5  \n"
             "   asrs r0, #6;  asrs r1, #6;  push {r0, r1}                      \n" /* even */
             "   ldr r0, [sp, #8 + 8];  adds r0, #1024 / " TTS_NUMERAL(TTS_HOP) " \n"
             "   str r0, [sp, #8 + 8]                                           \n"
             "   mov r1, r12;  ldrsh r6, [r1, r0];  mov r1, r11;  ldrsh r7, [r1, r0] \n"
             "   uxth r0, r2;  movs r1, r0;  asrs r2, #16;  movs r4, r2         \n"
             "   muls r0, r6;  asrs r0, #16;  muls r2, r6;  adds r0, r2         \n"
             "   muls r1, r7;  asrs r1, #16;  muls r4, r7;  adds r1, r4         \n"
             "   uxth r2, r3;  movs r4, r2;  asrs r3, #16                       \n"
             "   muls r2, r7;  asrs r2, #16;  subs r0, r2;  muls r7, r3;  subs r0, r7 \n"
             "   muls r4, r6;  asrs r4, #16;  adds r1, r4;  muls r6, r3;  adds r1, r6 \n"
             "   asrs r0, #5;  asrs r1, #5;  pop {r2, r3}                       \n" /* odd / i */
             "   subs r4, r2, r1;  adds r5, r3, r0;  adds r2, r1;  subs r3, r0, r3 \n"
             "   ldr r0, [sp, #12];  ldrh r1, [r0];  ldrh r6, [r0, #2]          \n"
             "   adds r0, #2;  str r0, [sp, #12];  lsls r1, #3;  lsls r6, #3    \n"
             "   ldr r7, [sp, #16];  adds r7, r6;  stm r7!, {r4, r5}            \n"
             "   ldr r7, [sp, #20];  subs r7, r1;  stm r7!, {r2, r3}            \n"
             "   ldr r0, [sp];  ldr r1, [sp, #4];  cmp r0, r1;  bhi 3f;  b 1b   \n"
             "3: add sp, #28                                                    \n");
}
// clang-format on

void tts_join_bins(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    const tts_bins_t bins = {
        .low = attenuations + 1,
        .high = attenuations + TTS_POINTS - 1,
        .order = tts_point_order,
        .points = points,
        .last_point = points + TTS_POINTS - 1,
        .last_heard = attenuations + TTS_BINS - 1,
        .magnitudes = tts_magnitudes,
        .sine = tts_sine,
        .cosine = tts_sine + TTS_TURN / 4,
        .to_phases = 2 * (phases - attenuations),
        .angle = 0,
    };
    tts_join_bins_with(&bins);
}
#endif

#endif

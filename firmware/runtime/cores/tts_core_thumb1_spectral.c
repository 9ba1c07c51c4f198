/* The inverse FFT's main pass, in which compilers spill more than they compute. */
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

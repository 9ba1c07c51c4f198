/* The inverse FFT's main pass, which compilers cannot keep in registers. */
#include "tts_spectral.h"

#if defined(TTS_CORE_THUMB2) && defined(TTS_TUNED_RADIX4_PASS)

// clang-format off
/* Steps to the next point, and rotates it by the next twiddle. Each part meets the cosine (r12)
 * and the sine (lr) in two halves, as in tts_scale. */
#define TTS_NEXT_ROTATED(re, im)                                                                   \
    "add r0, r2;  ldr r4, [r0];  ldr lr, [r1], #4;  sxth r12, lr;  asr lr, #16  \n"                \
    "uxth r5, r4;  asrs r4, #16                                                 \n"                \
    "mul " re ", r5, r12;  asrs " re ", #16;  mla " re ", r4, r12, " re "       \n"                \
    "mul " im ", r5, lr;   asrs " im ", #16;  mla " im ", r4, lr, " im "        \n"                \
    "ldrsh r4, [r0, #6];  ldrh r5, [r0, #4]                                     \n"                \
    "mls " re ", r4, lr, " re ";   mul lr, r5;   sub " re ", " re ", lr, asr #16  \n"              \
    "mla " im ", r4, r12, " im ";  mul r12, r5;  add " im ", " im ", r12, asr #16 \n"

/* The butterflies of one group: r4 and r5 hold a, r6 and r7 b, r8 and r9 c, r10 and r11 d. */
TTS_ASSEMBLY static void tts_join_group(TTS_IN_REGISTER tts_complex_t *group,
                                        TTS_IN_REGISTER const int16_t *twiddles,
                                        TTS_IN_REGISTER int32_t span) {
    __asm__ volatile(
        "push {r3-r11, lr};  lsls r2, #3;  adds r3, r0, r2                      \n"
        "1:                                                                     \n"
        TTS_NEXT_ROTATED("r6", "r7")
        TTS_NEXT_ROTATED("r8", "r9")
        TTS_NEXT_ROTATED("r10", "r11")
        "subs r0, r2;  sub r12, r0, r2, lsl #1;  ldm r12, {r4, r5}              \n"
        "rsb lr, r8, r4, asr #1;  add r4, r8, r4, asr #1                        \n" /* a and c */
        "rsb r8, r9, r5, asr #1;  add r5, r9, r5, asr #1                        \n"
        "sub r9, r6, r10;  add r6, r10;  sub r10, r7, r11;  add r7, r11         \n" /* b and d */
        "add r11, lr, r10;  sub r10, lr, r10;  sub lr, r8, r9;  add r8, r9      \n"
        "add r9, r0, r2;   strd r11, lr, [r9]                                   \n"
        "add r9, r12, r2;  strd r10, r8, [r9]                                   \n"
        "sub r8, r4, r6;  sub r9, r5, r7;  strd r8, r9, [r0]                    \n"
        "add r4, r6;  add r5, r7;  mov r0, r12;  stm r0!, {r4, r5}              \n"
        "cmp r0, r3;  bne 1b;  pop {r3-r11, pc}");
}
// clang-format on

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        tts_join_group(group, twiddles, span);
    }
}

#endif

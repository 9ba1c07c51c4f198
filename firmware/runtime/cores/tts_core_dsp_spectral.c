/* The inverse FFT's main pass, whose fourteen registers compilers spill, and the overlap. */
#include "tts_spectral.h"

#if defined(TTS_CORE_DSP) && defined(TTS_TUNED_RADIX4_PASS)

// clang-format off
/* Steps to the next point, and rotates it by the next twiddle: cosine below, sine on top. */
#define TTS_NEXT_ROTATED(re, im)                                                                   \
    "add    r0, r1                       \n"                                                       \
    "ldrd   lr, " im ", [r0]             \n"                                                       \
    "ldr    r12, [r2], #4                \n"                                                       \
    "smulwt " re ", " im ", r12          \n"                                                       \
    "smulwb " im ", " im ", r12          \n"                                                       \
    "smlawt " im ", lr, r12, " im "      \n"                                                       \
    "smulwb lr, lr, r12                  \n"                                                       \
    "sub    " re ", lr, " re "           \n"

/* a, b = a + b, a - b, with no third register. */
#define TTS_SUM_AND_STEP(a, b, halved)                                                             \
    "add    " a ", " b ", " a halved "   \n"                                                       \
    "sub    " b ", " a ", " b ", lsl #1  \n"

#define TTS_STORE_AND_BACK(re, im)                                                                 \
    "strd   " re ", " im ", [r0]         \n"                                                       \
    "sub    r0, r1                       \n"

/* The butterflies of one group: r4 and r5 hold a, r6 and r7 b, r8 and r9 c, r10 and r11 d. */
TTS_ASSEMBLY static void tts_join_group(TTS_IN_REGISTER tts_complex_t *group,
                                        TTS_IN_REGISTER int32_t span_bytes,
                                        TTS_IN_REGISTER const int16_t *twiddles) {
    __asm__ volatile(
        "push   {r3-r11, lr}             \n"
        "add    r3, r0, r1               \n"
        "1:                              \n"
        "ldrd   r4, r5, [r0]             \n"
        TTS_NEXT_ROTATED("r6", "r7")
        TTS_NEXT_ROTATED("r8", "r9")
        TTS_NEXT_ROTATED("r10", "r11")
        TTS_SUM_AND_STEP("r4", "r8", ", asr #1")
        TTS_SUM_AND_STEP("r5", "r9", ", asr #1")
        TTS_SUM_AND_STEP("r6", "r10", "")
        TTS_SUM_AND_STEP("r7", "r11", "")
        TTS_SUM_AND_STEP("r4", "r6", "")
        TTS_SUM_AND_STEP("r5", "r7", "")
        TTS_SUM_AND_STEP("r8", "r11", "") /* the odd step is turned by i */
        TTS_SUM_AND_STEP("r9", "r10", "")
        TTS_STORE_AND_BACK("r8", "r10")
        TTS_STORE_AND_BACK("r6", "r7")
        TTS_STORE_AND_BACK("r11", "r9")
        "strd   r4, r5, [r0], #8         \n"
        "cmp    r0, r3                   \n"
        "bne    1b                       \n"
        "pop    {r3-r11, pc}             \n");
}
// clang-format on

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        tts_join_group(group, span * (int32_t)sizeof *points, twiddles);
    }
}

#endif

#if defined(TTS_CORE_DSP) && defined(TTS_TUNED_OVERLAP)

// clang-format off
/* Each windows two samples. One load fetches both of their factors, in either direction. */
#define TTS_ADD_PENDING(a, b, first, second, step)                                                 \
    "ldr lr, [r2], #" step ";  ldrd r8, r10, [r1], #8                           \n"                \
    "smlaw" first " " a ", " a ", lr, r8;  smlaw" second " " b ", " b ", lr, r10 \n"
#define TTS_ADD_NOTHING(a, b, first, second, step)                                                 \
    "ldr lr, [r2], #" step "                                                    \n"                \
    "smulw" first " " a ", " a ", lr;  smulw" second " " b ", " b ", lr         \n"

#define TTS_FORWARD(window_two)                                                                    \
    window_two("r4", "r5", "b", "t", "4") window_two("r6", "r7", "b", "t", "4")
#if TTS_WINDOW_STEP < 0
#define TTS_TURN_BACK "subs r2, #2 \n"
#define TTS_SECOND_HALF(window_two)                                                                \
    window_two("r4", "r5", "t", "b", "-4") window_two("r6", "r7", "t", "b", "-4")
#else
#define TTS_TURN_BACK
#define TTS_SECOND_HALF TTS_FORWARD
#endif

/* r0: the frame, r1: pending samples, r2: the window, r3: the output. */
#define TTS_QUARTER(window_four)                                                                   \
    "add r12, r0, #4 * " TTS_NUMERAL(TTS_HOP) "                                 \n"                \
    "1: ldm r0!, {r4-r7} \n" window_four "stm r3!, {r4-r7};  cmp r0, r12;  bne 1b \n"

TTS_ASSEMBLY static void tts_overlap_with(TTS_IN_REGISTER int32_t *frame,
                                          TTS_IN_REGISTER int32_t *pending,
                                          TTS_IN_REGISTER const int16_t *window) {
    __asm__ volatile(
        "push {r4-r8, r10, lr};  mov r3, r0                                     \n"
        TTS_QUARTER(TTS_FORWARD(TTS_ADD_PENDING))
        "sub r3, r1, #4 * " TTS_NUMERAL(TTS_HOP) "                              \n"
        TTS_QUARTER(TTS_FORWARD(TTS_ADD_PENDING))
        TTS_TURN_BACK
        TTS_QUARTER(TTS_SECOND_HALF(TTS_ADD_PENDING))
        TTS_QUARTER(TTS_SECOND_HALF(TTS_ADD_NOTHING))
        "pop {r4-r8, r10, pc}                                                   \n");
}
// clang-format on

void tts_overlap(int32_t *frame, int32_t *pending) {
    tts_overlap_with(frame, pending, tts_window);
}

#endif

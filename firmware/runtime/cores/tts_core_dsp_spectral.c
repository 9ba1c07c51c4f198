/* The loops of the inverse STFT. They need all fourteen registers, and compilers spill them. */
#include "tts_spectral.h"

#ifdef TTS_CORE_DSP

// clang-format off
/* a, b = a + b, a - b, with no third register. The variants first halve a, or double b. */
#define TTS_SUM_AND_STEP(a, b) "add " #a ", " #b ";  sub " #b ", " #a ", " #b ", lsl #1 \n"
#define TTS_SUM_AND_STEP_HALVING(a, b)                                                             \
    "add " #a ", " #b ", " #a ", asr #1;  sub " #b ", " #a ", " #b ", lsl #1    \n"
#define TTS_SUM_AND_STEP_DOUBLING(a, b)                                                            \
    "add " #a ", " #a ", " #b ", lsl #1;  sub " #b ", " #a ", " #b ", lsl #2    \n"

/* re, im = tts_half_rotated(lr, im). The twiddle's cosine is below its sine. */
#define TTS_HALF_ROTATED(re, im, twiddle)                                                   \
    "smulwt " #re ", " #im ", " #twiddle ";  smulwb " #im ", " #im ", " #twiddle "\n"           \
    "smlawt " #im ", lr, " #twiddle ", " #im ";  smulwb lr, lr, " #twiddle "    \n"                \
    "sub " #re ", lr, " #re "                                                \n"
// clang-format on

#ifdef TTS_TUNED_JOIN_BINS
/* What the assembly keeps in r0 to r7. */
typedef struct {
    const int16_t *low, *high; /* attenuations */
    int32_t to_phases;         /* bytes from an attenuation to its phase */
    const int16_t *magnitudes, *sine;
    const int16_t *turn; /* the last sine that the odd part was turned by */
    const uint16_t *order;
    tts_complex_t *points;
} tts_bins_t;

// clang-format off
#define TTS_TO_COSINE "#" TTS_NUMERAL(TTS_TURN) " / 2"
#define TTS_POINTS_TEXT "2 * " TTS_NUMERAL(TTS_HOP)

/* As tts_bin. r12 is the magnitude, and lr the octaves. */
#define TTS_NEXT_BIN(re, im, from, step)                                                           \
    "ldrh " #im ", [" #from ", r2];  ldrsh lr, [" #from "], #" #step "          \n"                \
    "usat lr, #15, lr;  ubfx r12, lr, #1, #9;  lsr lr, lr, #10                  \n"                \
    "ldrsh r12, [r3, r12, lsl #1];  sbfx " #re ", " #im ", #10, #1;  eor r12, " #re "\n"           \
    "ubfx " #im ", " #im ", #0, #10;  add " #im ", r4, " #im ", lsl #1          \n"                \
    "ldrsh " #re ", [" #im ", " TTS_TO_COSINE "];  ldrsh " #im ", [" #im "]     \n"                \
    "mul " #re ", r12, " #re ";  asr " #re ", " #re ", lr                       \n"                \
    "mul " #im ", r12, " #im ";  asr " #im ", " #im ", lr                       \n"

/* Joins the high bin in r10 and r11 with the next low one. The even part goes to r8 and r9, and the
 * odd part is turned into r10 and r12. */
#define TTS_JOIN_NEXT                                                                              \
    TTS_NEXT_BIN(r8, r9, r0, 2)                                                                    \
    "sub lr, r8, r10;  add r8, r10;  add r12, r9, r11;  sub r9, r11             \n"                \
    "ldrh r10, [r5, #" TTS_NUMERAL(TTS_TURN) " / (" TTS_POINTS_TEXT ")]!        \n"                \
    "ldrh r11, [r5, " TTS_TO_COSINE "];  pkhbt r11, r11, r10, lsl #16           \n"                \
    TTS_HALF_ROTATED(r10, r12, r11)                                                           \
    "asr r8, r8, #6;  sub r11, r8, r12, asr #5;  add r8, r8, r12, asr #5        \n"                \
    "asr r9, r9, #6;  add lr, r9, r10, asr #5;   rsb r9, r9, r10, asr #5        \n"                \
    "ldrh r10, [r6], #2;  ldrh r12, [r6]                                        \n"                \
    "add r12, r7, r12, lsl #3;  strd r11, lr, [r12]                             \n"                \
    "sub r10, r7, r10, lsl #3;  addw r10, r10, #8 * (" TTS_POINTS_TEXT " - 1)   \n"                \
    "strd r8, r9, [r10]                                                         \n"

TTS_ASSEMBLY static void tts_join_ends(TTS_IN_REGISTER const tts_bins_t *bins) {
    __asm__ volatile(
        "push {r4-r11, lr};  ldm r0, {r0-r7}                                    \n"
#if TTS_BINS < TTS_POINTS /* while the high bins are silent */
        "1: mov r10, #0;  mov r11, #0;  subs r1, #2                             \n"
        TTS_JOIN_NEXT
        "sub r10, r1, r0                                                        \n"
        "movw r11, #2 * (2 * " TTS_NUMERAL(TTS_BINS) " - " TTS_POINTS_TEXT ")   \n"
        "cmp r10, r11;  bge 1b                                                  \n"
#endif
        "2:" TTS_NEXT_BIN(r10, r11, r1, -2)
        TTS_JOIN_NEXT
        "cmp r0, r1;  bls 2b;  pop {r4-r11, pc}                                 \n");
}
// clang-format on

void tts_join_bins(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    const tts_bins_t bins = {
        .low = attenuations + 1,
        .high = attenuations + TTS_POINTS - 1,
        .to_phases = (int32_t)((uintptr_t)phases - (uintptr_t)attenuations),
        .magnitudes = tts_magnitudes,
        .sine = tts_sine,
        .turn = tts_sine,
        .order = tts_point_order,
        .points = points,
    };
    tts_join_ends(&bins);
}
#endif

#ifdef TTS_TUNED_FIRST_PASS
// clang-format off
#define TTS_GET(re, im, index) "ldrd " #re ", " #im ", [r0, #8 * " #index "] \n"
#define TTS_PUT(re, im, index) "strd " #re ", " #im ", [r0, #8 * " #index "] \n"

/* The sum of a point and the fourth after it, and their difference. */
#define TTS_GET_PAIR(sum_re, sum_im, step_re, step_im, index)                                      \
    TTS_GET(sum_re, sum_im, index) TTS_GET(step_re, step_im, (index + 4))                          \
    TTS_SUM_AND_STEP(sum_re, step_re) TTS_SUM_AND_STEP(sum_im, step_im)

/* Half of tts_diagonal, with the parts changing places. lr is the root of a half. */
#define TTS_HALF_DIAGONAL(re, im)                                                                  \
    TTS_SUM_AND_STEP(re, im) "smulwb " #re ", " #re ", lr;  smulwb " #im ", " #im ", lr \n"

/* The odd points are joined first. What the odd results need of them waits on the stack. A turn
 * by i takes no instruction: it only changes which parts are added. */
TTS_ASSEMBLY void tts_first_pass(TTS_IN_REGISTER tts_complex_t *points) {
    __asm__ volatile(
        "push {r4-r11, lr};  add r1, r0, #8 * 8 * 64                            \n"
        "1: movw lr, #23170                                                     \n"
        TTS_GET_PAIR(r2, r3, r4, r5, 1)  TTS_HALF_DIAGONAL(r4, r5)
        TTS_GET_PAIR(r6, r7, r8, r9, 3)  TTS_HALF_DIAGONAL(r8, r9)
        TTS_SUM_AND_STEP(r2, r6)   TTS_SUM_AND_STEP(r3, r7)
        TTS_SUM_AND_STEP(r4, r9)   TTS_SUM_AND_STEP(r5, r8)
        "push {r4, r5, r8, r9}                                                  \n"
        TTS_GET_PAIR(r4, r5, r8, r9, 0)
        TTS_GET_PAIR(r10, r11, r12, lr, 2)
        TTS_SUM_AND_STEP(r4, r10)  TTS_SUM_AND_STEP(r5, r11)
        TTS_SUM_AND_STEP(r4, r2)   TTS_SUM_AND_STEP(r5, r3)   TTS_PUT(r4, r5, 0)   TTS_PUT(r2, r3, 4)
        TTS_SUM_AND_STEP(r10, r7)  TTS_SUM_AND_STEP(r11, r6)  TTS_PUT(r7, r11, 2)  TTS_PUT(r10, r6, 6)
        "pop {r2-r5}                                                            \n"
        TTS_SUM_AND_STEP(r8, lr)   TTS_SUM_AND_STEP(r9, r12)
        TTS_SUM_AND_STEP_DOUBLING(lr, r4)  TTS_SUM_AND_STEP_DOUBLING(r9, r2)
        TTS_PUT(lr, r9, 1)  TTS_PUT(r4, r2, 5)
        TTS_SUM_AND_STEP_DOUBLING(r8, r5)  TTS_SUM_AND_STEP_DOUBLING(r12, r3)
        TTS_PUT(r5, r12, 3)  TTS_PUT(r8, r3, 7)
        "adds r0, #8 * 8;  cmp r0, r1;  bne 1b;  pop {r4-r11, pc}               \n");
}
// clang-format on
#endif

#ifdef TTS_TUNED_RADIX4_PASS
// clang-format off
/* The butterflies of one group: r4 and r5 hold a, r6 and r7 b, r8 and r9 c, r10 and r11 d. r0 steps
 * through the a's and r1 through the c's. With the span in the instructions, they reach the rest. */
#define TTS_JOIN_GROUP(span_bytes) __asm__ volatile(                                               \
    "   push {r4-r11, lr};  mov r2, r1                                          \n"                \
    "   add r1, r0, #2 * " span_bytes ";  add r3, r0, #" span_bytes "           \n"                \
    "1: ldm r2!, {r10-r12};  ldm r0!, {r4, r5}                                  \n"                \
    "   ldrd lr, r7, [r0, #" span_bytes " - 8]   \n" TTS_HALF_ROTATED(r6, r7, r10)             \
    "   ldrd lr, r9, [r1], #8                    \n" TTS_HALF_ROTATED(r8, r9, r11)             \
    "   ldrd lr, r11, [r1, #" span_bytes " - 8]  \n" TTS_HALF_ROTATED(r10, r11, r12)          \
        TTS_SUM_AND_STEP_HALVING(r4, r8)  TTS_SUM_AND_STEP_HALVING(r5, r9)                         \
        TTS_SUM_AND_STEP(r6, r10)  TTS_SUM_AND_STEP(r7, r11)                                       \
        TTS_SUM_AND_STEP(r4, r6)   TTS_SUM_AND_STEP(r5, r7)                                        \
        TTS_SUM_AND_STEP(r8, r11)  TTS_SUM_AND_STEP(r9, r10) /* the odd step is turned by i */     \
    "   strd r4, r5, [r0, #-8];  strd r11, r9, [r0, #" span_bytes " - 8]        \n"                \
    "   strd r6, r7, [r1, #-8];  strd r8, r10, [r1, #" span_bytes " - 8]        \n"                \
    "   cmp r0, r3;  bne 1b;  pop {r4-r11, pc}                                  \n")
// clang-format on

#define TTS_JOIN_GROUP_AS(name, span_bytes)                                                        \
    TTS_ASSEMBLY static void name(TTS_IN_REGISTER tts_complex_t *group,                            \
                                  TTS_IN_REGISTER const int16_t *twiddles) {                       \
        TTS_JOIN_GROUP(span_bytes);                                                                \
    }
TTS_JOIN_GROUP_AS(tts_join_small_group, TTS_NUMERAL(TTS_HOP) " / 4")
TTS_JOIN_GROUP_AS(tts_join_middle_group, TTS_NUMERAL(TTS_HOP))
TTS_JOIN_GROUP_AS(tts_join_whole, "4 * " TTS_NUMERAL(TTS_HOP))

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        if (span == TTS_FIRST_SPAN) {
            tts_join_small_group(group, twiddles);
        } else if (span == 4 * TTS_FIRST_SPAN) {
            tts_join_middle_group(group, twiddles);
        } else {
            tts_join_whole(group, twiddles);
        }
    }
}
#endif

#ifdef TTS_TUNED_OVERLAP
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

#endif

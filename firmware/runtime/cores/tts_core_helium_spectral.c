/* The inverse STFT with Helium. In the transform a vector holds two points, and vcadd adds or
 * subtracts i times its last operand. */
#include "tts_spectral.h"

#ifdef TTS_CORE_HELIUM
#include <arm_mve.h>

/* clang-format off */

#ifdef TTS_TUNED_JOIN_BINS
/* Turns four attenuations and phases into the parts of four bins, in the same registers. */
#define TTS_MAKE_BINS(re, im)                                                                      \
    "vqshlu.s32 " #re ", " #re ", #0\n" /* zero, if negative */                                    \
    "vshr.u32 q4, " #re ", #10\n"                                                                  \
    "vneg.s32 q4, q4\n"                                                                            \
    "vshl.i32 " #re ", " #re ", #22\n"                                                             \
    "vshr.u32 " #re ", " #re ", #23\n"                                                             \
    "vldrh.s32 q5, [%[magnitudes], " #re ", uxtw #1]\n"                                            \
    "vshl.i32 q6, " #im ", #21\n"                                                                  \
    "vshr.s32 q6, q6, #31\n" /* the second half of the turn */                                     \
    "veor q5, q5, q6\n"                                                                            \
    "vbic.i32 " #im ", #0x10000 - 1024\n"                                                          \
    "vldrh.s32 " #re ", [%[cosine], " #im ", uxtw #1]\n"                                           \
    "vmul.i32 " #re ", " #re ", q5\n"                                                              \
    "vldrh.s32 q6, [%[sine], " #im ", uxtw #1]\n"                                                  \
    "vmul.i32 " #im ", q6, q5\n"                                                                   \
    "vshl.s32 " #re ", " #re ", q4\n"                                                              \
    "vshl.s32 " #im ", " #im ", q4\n"
#define TTS_GATHER_BINS(re, im, indices)                                                           \
    "vldrh.s32 " #re ", [%[attenuations], " indices ", uxtw #1]\n"                                 \
    "vldrh.u32 " #im ", [%[phases], " indices ", uxtw #1]\n"                                       \
    TTS_MAKE_BINS(re, im)

/* The places are in q6. */
#define TTS_SCATTER(re, im)                                                                        \
    "vshl.i32 q6, q6, #3\n"                                                                        \
    "vadd.i32 q6, q6, %[points]\n"                                                                 \
    "vstrw.32 " #re ", [q6]\n"                                                                     \
    "vstrw.32 " #im ", [q6, #4]\n"

/* Joins the high bins in q2 and q3 with the next four low ones. The even part goes to q0 and q1,
 * and the odd part is turned into q2 and q3. With a factor in the top half of its lane, vmulh is
 * tts_scale. */
#define TTS_JOIN_FOUR                                                                              \
    "sub %[to_high], #4\n"                                                                         \
    "vldrh.s32 q0, [%[attenuations]], #8\n"                                                        \
    "vldrh.u32 q1, [%[phases]], #8\n"                                                              \
    TTS_MAKE_BINS(q0, q1)                                                                          \
    "vidup.u32 q7, %[angle], %[angle_step]\n"                                                      \
    "vsub.i32 q4, q0, q2\n"                                                                        \
    "vldrh.u32 q6, [%[cosine], q7, uxtw #1]\n"                                                     \
    "vadd.i32 q0, q0, q2\n"                                                                        \
    "vshl.i32 q6, q6, #16\n"                                                                       \
    "vmulh.s32 q2, q4, q6\n"                                                                       \
    "vadd.i32 q5, q1, q3\n"                                                                        \
    "vsub.i32 q1, q1, q3\n"                                                                        \
    "vmulh.s32 q3, q5, q6\n"                                                                       \
    "vldrh.u32 q6, [%[sine], q7, uxtw #1]\n"                                                       \
    "vshl.i32 q6, q6, #16\n"                                                                       \
    "vmulh.s32 q5, q5, q6\n"                                                                       \
    "vsub.i32 q2, q2, q5\n"                                                                        \
    "vmulh.s32 q4, q4, q6\n"                                                                       \
    "vadd.i32 q3, q3, q4\n"                                                                        \
    "vshr.s32 q0, q0, #6\n"                                                                        \
    "vshr.s32 q1, q1, #6\n"                                                                        \
    "vshr.s32 q2, q2, #5\n"                                                                        \
    "vshr.s32 q3, q3, #5\n"                                                                        \
    "vsub.i32 q4, q0, q3\n"                                                                        \
    "vldrh.u32 q6, [%[order]], #8\n"                                                               \
    "vadd.i32 q5, q1, q2\n"                                                                        \
    TTS_SCATTER(q4, q5)                                                                            \
    "vadd.i32 q4, q0, q3\n"                                                                        \
    "vldrh.u32 q6, [%[order], #-10]\n"                                                             \
    "vmov.i32 q0, %[last_point]\n"                                                                 \
    "vsub.i32 q6, q0, q6\n"                                                                        \
    "vsub.i32 q5, q2, q1\n"                                                                        \
    TTS_SCATTER(q4, q5)

/* Turns of the loop in which the high bins are silent. */
#define TTS_SILENT_TURNS (TTS_BINS < TTS_POINTS ? (TTS_POINTS - TTS_BINS) / 4 : 0)

/* Takes four bins from each end at a time, with real and imaginary parts in separate vectors. */
void tts_join_bins(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    /* Widening loads need low registers and vddup an even one, and at -O0 GCC finds too few. */
    register tts_complex_t *output __asm__("r0") = points;
    register const int16_t *low_attenuations __asm__("r1") = attenuations + 1;
    register const int16_t *low_phases __asm__("r2") = phases + 1;
    register const uint16_t *order __asm__("r3") = tts_point_order + 1;
    register int32_t to_high __asm__("r4") = TTS_POINTS - 2;
    register const int16_t *magnitudes __asm__("r5") = tts_magnitudes;
    register const int16_t *sine __asm__("r6") = tts_sine;
    register const int16_t *cosine __asm__("r8") = tts_sine + TTS_TURN / 4;
    register int32_t angle __asm__("r12") = TTS_TURN / (2 * TTS_POINTS);
    __asm__ volatile(
#if TTS_SILENT_TURNS
        "mov lr, %[silent]\n"
        TTS_REPEAT_LR(
            "vmov.i32 q2, #0\n"
            "vmov.i32 q3, #0\n"
            "sub %[to_high], #4\n"
            TTS_JOIN_FOUR)
#endif
        "mov lr, %[heard]\n"
        TTS_REPEAT_LR(
            "vddup.u32 q4, %[to_high], #1\n"
            TTS_GATHER_BINS(q2, q3, "q4")
            TTS_JOIN_FOUR)
        : [attenuations] "+&r"(low_attenuations), [phases] "+&r"(low_phases), [order] "+&r"(order),
          [to_high] "+&r"(to_high), [angle] "+&r"(angle)
        : [points] "r"(output), [magnitudes] "r"(magnitudes), [sine] "r"(sine),
          [cosine] "r"(cosine), [silent] "i"(TTS_SILENT_TURNS),
          [heard] "i"(TTS_POINTS / 8 - TTS_SILENT_TURNS),
          [angle_step] "i"(TTS_TURN / (2 * TTS_POINTS)), [last_point] "i"(TTS_POINTS - 1)
        : "q4", "q5", "q6", "q7", TTS_LOOP_CLOBBERS);
}
#endif

/* Point `index` of two neighbouring transforms. */
#define TTS_GET(q, index) "vldrd.u64 " #q ", [q7, #8 * " #index "]\n"
#define TTS_PUT(q, index) "vstrd.u64 " #q ", [q7, #8 * " #index "]\n"

/* The sum of a point and the fourth after it, and their difference turned by an eighth. */
#define TTS_SUM_AND_DIAGONAL(sum, diagonal, index)                                                 \
    TTS_GET(q5, index) TTS_GET(q6, (index + 4))                                                    \
    "vadd.i32 " #sum ", q5, q6\n"                                                                  \
    "vsub.i32 q5, q5, q6\n"                                                                        \
    "vcadd.i32 q6, q5, q5, #90\n"                                                                  \
    "vqdmulh.s32 q6, q6, %[root_half]\n"                                                           \
    "vadd.i32 " #diagonal ", q6, q6\n"

/* Joins points 0 and 4 into q4, and 2 and 6 into q5. */
#define TTS_EVEN_POINTS(join)                                                                      \
    TTS_GET(q4, 0) TTS_GET(q5, 4) join " q4, q4, q5\n"                                             \
    TTS_GET(q5, 2) TTS_GET(q6, 6) join " q5, q5, q6\n"

/* Ends a butterfly, whose even sum and step are in q6 and q4. */
#define TTS_PUT_BUTTERFLY(odd_sum, odd_step, index)                                                \
    "vadd.i32 q5, q6, " #odd_sum "\n" TTS_PUT(q5, index)                                           \
    "vsub.i32 q5, q6, " #odd_sum "\n" TTS_PUT(q5, (index + 2 * %c[gap]))                           \
    "vcadd.i32 q5, q4, " #odd_step ", #90\n" TTS_PUT(q5, (index + %c[gap]))                        \
    "vcadd.i32 q5, q4, " #odd_step ", #270\n" TTS_PUT(q5, (index + 3 * %c[gap]))

/* Of eight points, the odd ones are joined first, into q0 to q3. That frees their places for the
 * odd results, and the even points are read twice, for want of registers. */
void tts_first_pass(tts_complex_t *points) {
    __asm__ volatile(
        "vmov q7[2], q7[0], %[first], %[second]\n"
#if TTS_FIRST_SPAN == 4
        TTS_REPEAT(pairs,
            TTS_GET(q2, 0) TTS_GET(q3, 2) "vadd.i32 q6, q2, q3\n" "vsub.i32 q4, q2, q3\n"
            TTS_GET(q2, 1) TTS_GET(q3, 3) "vadd.i32 q0, q2, q3\n" "vsub.i32 q1, q2, q3\n"
            TTS_PUT_BUTTERFLY(q0, q1, 0)
            "vadd.i32 q7, q7, %[pair_bytes]\n")
#else
        TTS_REPEAT(pairs,
            TTS_SUM_AND_DIAGONAL(q1, q3, 1)
            TTS_SUM_AND_DIAGONAL(q2, q4, 3)
            "vadd.i32 q0, q1, q2\n"
            "vsub.i32 q1, q1, q2\n"
            "vcadd.i32 q2, q3, q4, #90\n"
            "vcadd.i32 q3, q3, q4, #270\n"
            TTS_EVEN_POINTS("vsub.i32")
            "vcadd.i32 q6, q4, q5, #90\n"
            "vcadd.i32 q4, q4, q5, #270\n"
            TTS_PUT_BUTTERFLY(q2, q3, 1)
            TTS_EVEN_POINTS("vadd.i32")
            "vadd.i32 q6, q4, q5\n"
            "vsub.i32 q4, q4, q5\n"
            TTS_PUT_BUTTERFLY(q0, q1, 0)
            "vadd.i32 q7, q7, %[pair_bytes]\n")
#endif
        :
        : [first] "r"(points), [second] "r"(points + TTS_FIRST_SPAN), [pairs] "r"(64 / 2),
          [pair_bytes] "r"(2 * TTS_FIRST_SPAN * sizeof *points), [root_half] "r"(23170 << 15),
          [gap] "i"(TTS_FIRST_SPAN / 4)
        : "q4", "q5", "q6", "q7", TTS_LOOP_CLOBBERS);
}

/* q7 holds the address of each point's twiddles twice, once for each part. The first load of a
 * turn moves it on by two points. */
#define TTS_HALF_ROTATED(q, point, twiddle)                                                        \
    "vldrw.u32 q5, " twiddle "\n"                                                                  \
    "vshllb.s16 q4, q5, #16\n"                                                                     \
    "vldrw.32 " #q ", [%[" #point "]]\n"                                                           \
    "vmulh.s32 q4, q4, " #q "\n"                                                                   \
    "vshllt.s16 q5, q5, #16\n"                                                                     \
    "vmulh.s32 q5, q5, " #q "\n"                                                                   \
    "vcadd.i32 " #q ", q4, q5, #90\n"

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    const uint32x4_t before = (uintptr_t)twiddles - 24 + (uint32x4_t){0, 0, 12, 12};
    for (tts_complex_t *a = points; a != points + TTS_POINTS;) {
        tts_complex_t *b = a + span, *c = b + span, *d = c + span;
        __asm__ volatile(
            "vmov q7, %q[before]\n"
            TTS_REPEAT(pairs,
                TTS_HALF_ROTATED(q1, b, "[q7, #24]!")
                TTS_HALF_ROTATED(q2, c, "[q7, #4]")
                TTS_HALF_ROTATED(q3, d, "[q7, #8]")
                "vldrw.32 q0, [%[a]]\n"
                "vshr.s32 q0, q0, #1\n"
                "vadd.i32 q4, q0, q2\n"
                "vadd.i32 q5, q1, q3\n"
                "vsub.i32 q0, q0, q2\n"
                "vadd.i32 q2, q4, q5\n"
                "vstrw.32 q2, [%[a]], #16\n"
                "vsub.i32 q2, q4, q5\n"
                "vsub.i32 q1, q1, q3\n"
                "vstrw.32 q2, [%[c]], #16\n"
                "vcadd.i32 q2, q0, q1, #90\n"
                "vstrw.32 q2, [%[b]], #16\n"
                "vcadd.i32 q2, q0, q1, #270\n"
                "vstrw.32 q2, [%[d]], #16\n")
            : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d)
            : [pairs] "r"(span >> 1), [before] "w"(before)
            : "q4", "q5", "q7", TTS_LOOP_CLOBBERS);
        a = d;
    }
}

#define TTS_RISING "vldrh.u32 q1, [%[window]], #8\n"
#if TTS_WINDOW_STEP < 0
#define TTS_FALLING "vddup.u32 q2, %[back], #1\n" "vldrh.u32 q1, [%[start], q2, uxtw #1]\n"
#else
#define TTS_FALLING TTS_RISING
#endif
#define TTS_WINDOWED                                                                               \
    "vshl.i32 q1, q1, #16\n"                                                                       \
    "vldrw.32 q0, [%[frame]], #16\n"                                                               \
    "vmulh.s32 q0, q0, q1\n"
#define TTS_ADD_PENDING                                                                            \
    "vldrw.32 q1, [%[pending]], #16\n"                                                             \
    "vadd.i32 q0, q0, q1\n"
#define TTS_STORE "vstrw.32 q0, [%[output]], #16\n"

void tts_overlap(int32_t *frame, int32_t *pending) {
    const int16_t *window = tts_window;
    int32_t *output = frame;
    register int32_t back __asm__("r12") = 2 * TTS_HOP; /* vddup needs an even register */
    __asm__ volatile(
        TTS_REPEAT(turns, TTS_RISING TTS_WINDOWED TTS_ADD_PENDING TTS_STORE)
        "sub %[output], %[pending], %[quarter_bytes]\n"
        TTS_REPEAT(turns, TTS_RISING TTS_WINDOWED TTS_ADD_PENDING TTS_STORE)
        TTS_REPEAT(turns, TTS_FALLING TTS_WINDOWED TTS_ADD_PENDING TTS_STORE)
        TTS_REPEAT(turns, TTS_FALLING TTS_WINDOWED TTS_STORE)
        : [window] "+&l"(window), [frame] "+&r"(frame), [pending] "+&r"(pending),
          [output] "+&r"(output), [back] "+&r"(back)
        : [turns] "r"(TTS_HOP / 4), [start] "r"(tts_window), [quarter_bytes] "i"(4 * TTS_HOP)
        : TTS_LOOP_CLOBBERS);
}

#define TTS_FINISH_SAMPLE(value)                                                                   \
    "ssat %[" #value "], #26, %[" #value "]\n"                                                     \
    "rsb %[" #value "], %[dc], %[" #value "], lsl #4\n"                                            \
    "smlawb %[dc], %[" #value "], %[leak], %[dc]\n"                                                \
    "smlawb %[" #value "], %[" #value "], %[volume], %[half]\n"                                    \
    "ssat %[" #value "], #16, %[" #value "], asr #8\n"                                             \
    "strh %[" #value "], [%[pcm]], #2\n"

/* Each sample depends on the one before, so this has no use for vectors. An odd one goes first. */
int32_t tts_finish(int16_t *pcm, const int32_t *samples, int32_t count, int32_t dc,
                   int32_t volume) {
    int32_t first, second;
    __asm__ volatile(
        "lsrs lr, %[count], #1\n"
        "bcc 0f\n"
        "ldr %[first], [%[samples]], #4\n"
        TTS_FINISH_SAMPLE(first)
        "0: wls lr, lr, 2f\n"
        "1: ldrd %[first], %[second], [%[samples]], #8\n"
        TTS_FINISH_SAMPLE(first)
        TTS_FINISH_SAMPLE(second)
        "le lr, 1b\n"
        "2:\n"
        : [first] "=&r"(first), [second] "=&r"(second), [samples] "+&r"(samples), [pcm] "+&r"(pcm),
          [dc] "+&r"(dc)
        : [count] "r"(count), [leak] "r"(TTS_DC_LEAK), [volume] "r"(volume), [half] "r"(128)
        : "lr", "cc", "memory");
    return dc;
}

/* clang-format on */
#endif

/* The inverse STFT with Helium. In the transform a vector holds two points, and vcadd adds or
 * subtracts i times its last operand. */
#include "tts_spectral.h"

#ifdef TTS_CORE_HELIUM
#include <arm_mve.h>

/* clang-format off */

/* Turns four attenuations and phases into the parts of four bins, in the same registers. With a
 * factor in the top half of its lane, vmulh is tts_scale. */
#define TTS_BINS(re, im)                                                                           \
    "vqshlu.s32 " #re ", " #re ", #0\n" /* zero, if negative */                                    \
    "vshr.u32 q4, " #re ", #10\n"                                                                  \
    "vbic.i32 " #re ", #0x10000 - 1024\n"                                                          \
    "vldrh.u32 q5, [%[magnitudes], " #re ", uxtw #1]\n"                                            \
    "vmov.i32 q6, #10\n"                                                                           \
    "vsub.i32 q4, q6, q4\n"                                                                        \
    "vbic.i32 " #im ", #0x10000 - 2048\n"                                                          \
    "vldrh.u32 " #re ", [%[cosine], " #im ", uxtw #1]\n"                                           \
    "vshl.u32 q5, q5, q4\n"                                                                        \
    "vldrh.u32 q4, [%[sine], " #im ", uxtw #1]\n"                                                  \
    "vshl.i32 " #re ", " #re ", #16\n"                                                             \
    "vmulh.s32 " #re ", " #re ", q5\n"                                                             \
    "vshl.i32 q4, q4, #16\n"                                                                       \
    "vmulh.s32 " #im ", q4, q5\n"
#define TTS_GATHER_BINS(re, im, indices)                                                           \
    "vldrh.s32 " #re ", [%[attenuations], " indices ", uxtw #1]\n"                                 \
    "vldrh.u32 " #im ", [%[phases], " indices ", uxtw #1]\n"                                       \
    TTS_BINS(re, im)

/* The places are in q6. */
#define TTS_SCATTER(re, im)                                                                        \
    "vshl.i32 q6, q6, #3\n"                                                                        \
    "vadd.i32 q6, q6, %[points]\n"                                                                 \
    "vstrw.32 " #re ", [q6]\n"                                                                     \
    "vstrw.32 " #im ", [q6, #4]\n"

/* The first and the last bin are real, and share a point. */
TTS_INLINE tts_complex_t tts_end_point(const int16_t *attenuations, const int16_t *phases) {
    int32_t first, last;
    __asm__(
        TTS_GATHER_BINS(q0, q1, "%q[ends]")
        "vmov %[first], %[last], d0\n"
        : [first] "=r"(first), [last] "=r"(last)
        : [attenuations] "r"(attenuations), [phases] "r"(phases), [magnitudes] "r"(tts_magnitudes),
          [sine] "r"(tts_sine), [cosine] "r"(tts_sine + TTS_TURN / 4),
          [ends] "w"((uint32x4_t){0, TTS_POINTS})
        : "q0", "q1", "q4", "q5", "q6", "memory");
    return (tts_complex_t){(first + last) >> 1, (first - last) >> 1};
}

/* Takes four bins from each end at a time, with real and imaginary parts in separate vectors. */
void tts_spectrum(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    points[0] = tts_end_point(attenuations, phases);
    /* Widening loads need low registers and vddup an even one, and at -O0 GCC finds too few. */
    register tts_complex_t *output __asm__("r0") = points;
    register const int16_t *low_attenuations __asm__("r1") = attenuations + 1;
    register const int16_t *low_phases __asm__("r2") = phases + 1;
    register const uint16_t *order __asm__("r3") = tts_point_order + 1;
    register int32_t to_high __asm__("r4") = TTS_POINTS - 2;
    register const int16_t *twiddle __asm__("r5") = tts_sine + 2;
    register const uint16_t *magnitudes __asm__("r6") = tts_magnitudes;
    register const int16_t *sine __asm__("r8") = tts_sine;
    register const int16_t *cosine __asm__("r10") = tts_sine + TTS_TURN / 4;
    register int32_t spare __asm__("r12") = TTS_POINTS / 8; /* the count, then an address */
    __asm__ volatile(
        TTS_REPEAT(spare,
            "vddup.u32 q4, %[to_high], #1\n"
            "sub %[to_high], #4\n"
            TTS_GATHER_BINS(q2, q3, "q4")
            "vldrh.s32 q0, [%[attenuations]], #8\n"
            "vldrh.u32 q1, [%[phases]], #8\n"
            TTS_BINS(q0, q1)
            /* The even part goes to q0 and q1, and the odd part is turned into q2 and q3. */
            "vsub.i32 q4, q0, q2\n"
            "add %[spare], %[twiddle], #2 * 2048 / 4\n"
            "vldrw.32 q6, [%[spare]]\n"
            "vhadd.s32 q0, q0, q2\n"
            "vshl.i32 q6, q6, #16\n"
            "vmulh.s32 q2, q4, q6\n"
            "vadd.i32 q5, q1, q3\n"
            "vhsub.s32 q1, q1, q3\n"
            "vmulh.s32 q3, q5, q6\n"
            "vldrw.32 q6, [%[twiddle]], #16\n"
            "vshl.i32 q6, q6, #16\n"
            "vmulh.s32 q5, q5, q6\n"
            "vsub.i32 q2, q2, q5\n"
            "vmulh.s32 q4, q4, q6\n"
            "vadd.i32 q3, q3, q4\n"
            "vsub.i32 q4, q0, q3\n"
            "vldrh.u32 q6, [%[order]], #8\n"
            "vadd.i32 q5, q1, q2\n"
            TTS_SCATTER(q4, q5)
            /* The order only moves bits, so point 511 - n goes to 511 less the place of n. */
            "vadd.i32 q4, q0, q3\n"
            "vldrh.u32 q6, [%[order], #-10]\n"
            "vmov.i32 q0, #511\n"
            "vsub.i32 q6, q0, q6\n"
            "vsub.i32 q5, q2, q1\n"
            TTS_SCATTER(q4, q5))
        : [attenuations] "+&r"(low_attenuations), [phases] "+&r"(low_phases), [order] "+&r"(order),
          [to_high] "+&r"(to_high), [twiddle] "+&r"(twiddle), [spare] "+&r"(spare)
        : [points] "r"(output), [magnitudes] "r"(magnitudes), [sine] "r"(sine), [cosine] "r"(cosine)
        : "q4", "q5", "q6", TTS_LOOP_CLOBBERS);
}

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
    "vsub.i32 q5, q6, " #odd_sum "\n" TTS_PUT(q5, (index + 4))                                     \
    "vcadd.i32 q5, q4, " #odd_step ", #90\n" TTS_PUT(q5, (index + 2))                              \
    "vcadd.i32 q5, q4, " #odd_step ", #270\n" TTS_PUT(q5, (index + 6))

/* The odd points are joined first, into q0 to q3. That frees their places for the odd results, and
 * the even points are read twice, for want of registers. */
void tts_first_pass(tts_complex_t *points) {
    __asm__ volatile(
        "vmov q7[2], q7[0], %[first], %[second]\n"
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
        :
        : [first] "r"(points), [second] "r"(points + 8), [pairs] "r"(TTS_POINTS / 16),
          [pair_bytes] "r"(16 * sizeof *points), [root_half] "r"(23170 << 15)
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

#define TTS_WINDOWED                                                                               \
    "vldrh.s32 q1, [%[window]], #8\n"                                                              \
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
    __asm__ volatile(
        TTS_REPEAT(quarter, TTS_WINDOWED TTS_ADD_PENDING TTS_STORE)
        "sub %[output], %[pending], #4 * 256\n"
        TTS_REPEAT(half, TTS_WINDOWED TTS_ADD_PENDING TTS_STORE)
        TTS_REPEAT(quarter, TTS_WINDOWED TTS_STORE)
        : [window] "+&l"(window), [frame] "+&r"(frame), [pending] "+&r"(pending),
          [output] "+&r"(output)
        : [quarter] "r"(256 / 4), [half] "r"(512 / 4)
        : TTS_LOOP_CLOBBERS);
}

/* Each sample depends on the one before, so this has no use for vectors. */
int32_t tts_finish(int16_t *pcm, const int32_t *samples, int32_t count, int32_t dc,
                   int32_t volume) {
    int32_t value;
    __asm__ volatile(
        TTS_REPEAT(count,
            "ldr %[value], [%[samples]], #4\n"
            "ssat %[value], #26, %[value]\n"
            "rsb %[value], %[dc], %[value], lsl #4\n"
            "smlawb %[dc], %[value], %[leak], %[dc]\n"
            "smlawb %[value], %[value], %[volume], %[half]\n"
            "ssat %[value], #16, %[value], asr #8\n"
            "strh %[value], [%[pcm]], #2\n")
        : [value] "=&r"(value), [samples] "+&r"(samples), [pcm] "+&r"(pcm), [dc] "+&r"(dc)
        : [count] "r"(count), [leak] "r"(TTS_DC_LEAK), [volume] "r"(volume), [half] "r"(128)
        : "lr", "cc", "memory");
    return dc;
}

/* clang-format on */
#endif

/* The inverse STFT as hardware loops. A compiler does not fit the butterfly into the registers. */
#include "tts_spectral.h"

#ifdef TTS_CORE_MAC16

// clang-format off

#define TTS_OP(instruction, to, x, y) #instruction " %[" #to "], %[" #x "], %[" #y "]\n"

/* Rotates the point whose address is in `im` by the twiddle at `at`. MULSH by a factor in the top
 * half of a word is tts_scale. */
#define TTS_LOAD_ROTATED(re, im, at)                                                               \
    "l16si  %[r], %[twiddle], " #at "\n"                                                           \
    "l16si  %[s], %[twiddle], " #at " + 2\n"                                                       \
    "l32i   %[t], %[" #im "], 0\n"                                                                 \
    "l32i   %[" #im "], %[" #im "], 4\n"                                                           \
    "slli   %[r], %[r], 16\n"                                                                      \
    "slli   %[s], %[s], 16\n"                                                                      \
    TTS_OP(mulsh, re, t, r) TTS_OP(mulsh, t, t, s)                                                 \
    TTS_OP(mulsh, s, im, s) TTS_OP(mulsh, im, im, r)                                               \
    TTS_OP(sub, re, re, s) TTS_OP(add, im, im, t)

/* Stores one output at the address in `at`. */
#define TTS_STORE(at, re_op, re_x, re_y, im_op, im_x, im_y)                                        \
    TTS_OP(re_op, t, re_x, re_y) "s32i %[t], %[" #at "], 0\n"                                      \
    TTS_OP(im_op, t, im_x, im_y) "s32i %[t], %[" #at "], 4\n"

void tts_radix4_pass(tts_complex_t *points, int32_t span, const int16_t *twiddles) {
    for (tts_complex_t *group = points; group != points + TTS_POINTS; group += 4 * span) {
        const int16_t *twiddle = twiddles;
        tts_complex_t *p = group;
        int32_t sum_re, sum_im, step_re, step_im, re, im, r, s, t;
        __asm__ volatile(
            TTS_LOOP(span,
                /* The odd sum and step, of the second and fourth points. */
                TTS_OP(addx8, step_im, span, p)
                TTS_OP(addx8, im, span, step_im) TTS_OP(addx8, im, span, im)
                TTS_LOAD_ROTATED(step_re, step_im, 0)
                TTS_LOAD_ROTATED(re, im, 8)
                TTS_OP(add, sum_re, step_re, re) TTS_OP(add, sum_im, step_im, im)
                TTS_OP(sub, step_re, step_re, re) TTS_OP(sub, step_im, step_im, im)
                /* The even sum in (r, s) and step in (re, im), of the first and third. */
                TTS_OP(addx8, im, span, p) TTS_OP(addx8, im, span, im)
                TTS_LOAD_ROTATED(re, im, 4)
                "l32i   %[t], %[p], 0\n"
                "l32i   %[s], %[p], 4\n"
                "addi   %[twiddle], %[twiddle], 12\n"
                "srai   %[t], %[t], 1\n"
                TTS_OP(add, r, t, re) TTS_OP(sub, re, t, re)
                "srai   %[t], %[s], 1\n"
                TTS_OP(add, s, t, im) TTS_OP(sub, im, t, im)
                TTS_STORE(p, add, r, sum_re, add, s, sum_im)
                TTS_OP(sub, sum_re, r, sum_re) TTS_OP(sub, sum_im, s, sum_im)
                TTS_OP(addx8, r, span, p)
                TTS_STORE(r, sub, re, step_im, add, im, step_re)
                TTS_OP(addx8, r, span, r)
                "s32i   %[sum_re], %[r], 0\n"
                "s32i   %[sum_im], %[r], 4\n"
                TTS_OP(addx8, r, span, r)
                TTS_STORE(r, add, re, step_im, sub, im, step_re)
                "addi   %[p], %[p], 8\n")
            : [p] "+&r"(p), [twiddle] "+&r"(twiddle), [sum_re] "=&r"(sum_re),
              [sum_im] "=&r"(sum_im), [step_re] "=&r"(step_re), [step_im] "=&r"(step_im),
              [re] "=&r"(re), [im] "=&r"(im), [r] "=&r"(r), [s] "=&r"(s), [t] "=&r"(t)
            : [span] "r"(span)
            : "memory");
    }
}

#ifdef TTS_TUNED_JOIN_BINS
/* What the loop loads as it needs it, for want of registers. It names the members by offset. */
typedef struct {
    const int16_t *magnitudes, *sine; /* 0, 4 */
    int32_t to_phases;                /* 8: bytes */
    tts_complex_t *points, *last;     /* 12, 16 */
    const int16_t *last_heard;        /* 20: an attenuation */
} tts_bins_t;

/* Makes the bin whose attenuation is at `from`. */
#define TTS_MAKE_BIN(re, im, from)                                                                 \
    "l32i   %[" #im "], %[bins], 8\n"                                                              \
    "l16si  %[t], %[" #from "], 0\n"                                                               \
    "movi   %[s], 0\n"                                                                             \
    TTS_OP(add, im, im, from)                                                                      \
    "l16ui  %[" #im "], %[" #im "], 0\n"                                                           \
    "l32i   %[" #re "], %[bins], 0\n"                                                              \
    TTS_OP(max, t, t, s)                                                                           \
    "extui  %[s], %[t], 1, 9\n"                                                                    \
    TTS_OP(addx2, s, s, re)                                                                        \
    "l16si  %[s], %[s], 0\n"                                                                       \
    "srli   %[t], %[t], 10\n"                                                                      \
    "ssr    %[t]\n"                                                                                \
    "l32i   %[" #re "], %[bins], 4\n"                                                              \
    "slli   %[t], %[" #im "], 21\n"                                                                \
    "extui  %[" #im "], %[" #im "], 0, 10\n"                                                       \
    TTS_OP(addx2, im, im, re)                                                                      \
    "addmi  %[" #re "], %[" #im "], 1024\n" /* a quarter turn on */                                \
    "l16si  %[" #re "], %[" #re "], 0\n"                                                           \
    "l16si  %[" #im "], %[" #im "], 0\n"                                                           \
    "srai   %[t], %[t], 31\n" /* the second half of the turn */                                    \
    TTS_OP(xor, s, s, t) TTS_OP(mull, re, re, s) TTS_OP(mull, im, im, s)                           \
    "sra    %[" #re "], %[" #re "]\n"                                                              \
    "sra    %[" #im "], %[" #im "]\n"

#if TTS_BINS < TTS_POINTS
#define TTS_UNLESS_SILENT                                                                          \
    "l32i   %[t], %[bins], 20\n"                                                                   \
    "movi   %[re], 0\n"                                                                            \
    "movi   %[im], 0\n"                                                                            \
    "bltu   %[t], %[high], 2f\n"
#else
#define TTS_UNLESS_SILENT
#endif

/* The low bin goes to (even_re, even_im) and the high one to (re, im). Those then become the even
 * part, and the odd part over i. The loop is too long for a hardware loop. */
void tts_join_bins(tts_complex_t *points, const int16_t *attenuations, const int16_t *phases) {
    const tts_bins_t bins = {
        .magnitudes = tts_magnitudes,
        .sine = tts_sine,
        .to_phases = 2 * (phases - attenuations),
        .points = points,
        .last = points + TTS_POINTS - 1,
        .last_heard = attenuations + TTS_BINS - 1,
    };
    const int16_t *low = attenuations, *high = attenuations + TTS_POINTS, *twiddle = tts_sine;
    const uint16_t *order = tts_point_order;
    do {
        int32_t even_re, even_im, re, im, s, t, sine;
        low++, high--, twiddle += TTS_TURN / (2 * TTS_POINTS);
        __asm__ volatile(
            TTS_MAKE_BIN(even_re, even_im, low)
            TTS_UNLESS_SILENT
            TTS_MAKE_BIN(re, im, high)
            "2:\n"
            TTS_OP(sub, s, even_re, re) TTS_OP(add, even_re, even_re, re)
            TTS_OP(add, t, even_im, im) TTS_OP(sub, even_im, even_im, im)
            "addmi  %[im], %[twiddle], 1024\n"
            "l16si  %[im], %[im], 0\n"
            "srai   %[even_re], %[even_re], 6\n"
            "srai   %[even_im], %[even_im], 6\n"
            "slli   %[im], %[im], 16\n"
            TTS_OP(mulsh, re, s, im) TTS_OP(mulsh, im, t, im)
            "l16si  %[sine], %[twiddle], 0\n"
            "slli   %[sine], %[sine], 16\n"
            TTS_OP(mulsh, t, t, sine) TTS_OP(mulsh, s, s, sine)
            TTS_OP(sub, re, re, t) TTS_OP(add, im, im, s)
            "l16ui  %[s], %[order], 2\n"
            "l32i   %[t], %[bins], 12\n"
            "srai   %[re], %[re], 5\n"
            "srai   %[im], %[im], 5\n"
            TTS_OP(addx8, s, s, t)
            TTS_STORE(s, sub, even_re, im, add, even_im, re)
            "l16ui  %[s], %[order], 0\n"
            "l32i   %[t], %[bins], 16\n"
            "slli   %[s], %[s], 3\n"
            TTS_OP(sub, s, t, s)
            TTS_STORE(s, add, even_re, im, sub, re, even_im)
            : [even_re] "=&r"(even_re), [even_im] "=&r"(even_im), [re] "=&r"(re), [im] "=&r"(im),
              [s] "=&r"(s), [t] "=&r"(t), [sine] "=&r"(sine)
            : [bins] "r"(&bins), [low] "r"(low), [high] "r"(high), [twiddle] "r"(twiddle),
              [order] "r"(order)
            : "memory");
        order++;
    } while (low != high);
}
#endif

/* Windows sample `at` of the turn's four, and leaves it in t. */
#define TTS_WINDOWED(at)                                                                           \
    "l16si  %[s], %[window], %[lowest] + " #at " * %[step]\n"                                      \
    "l32i   %[t], %[frame], 4 * " #at "\n"                                                         \
    "slli   %[s], %[s], 16\n"
#define TTS_ADD_PENDING(at)                                                                        \
    TTS_WINDOWED(at)                                                                               \
    "l32i   %[r], %[pending], 4 * " #at "\n"                                                       \
    TTS_OP(mulsh, t, t, s) TTS_OP(add, t, t, r)                                                    \
    "s32i   %[t], %[output], 4 * " #at "\n"
#define TTS_ADD_NOTHING(at)                                                                        \
    TTS_WINDOWED(at) TTS_OP(mulsh, t, t, s) "s32i %[t], %[output], 4 * " #at "\n"

/* Loads take no negative offsets, so `window` points at the lowest of a turn's four factors. */
#define TTS_QUARTER(sample, direction)                                                             \
    __asm__ volatile(                                                                              \
        TTS_LOOP(turns,                                                                            \
            sample(0) sample(1) sample(2) sample(3)                                                \
            "addi   %[window], %[window], 4 * %[step]\n"                                           \
            "addi   %[frame], %[frame], 16\n"                                                      \
            "addi   %[pending], %[pending], 16\n"                                                  \
            "addi   %[output], %[output], 16\n")                                                   \
        : [window] "+&r"(window), [frame] "+&r"(frame), [pending] "+&r"(next_pending),             \
          [output] "+&r"(output), [r] "=&r"(r), [s] "=&r"(s), [t] "=&r"(t)                         \
        : [turns] "r"(TTS_HOP / 4), [step] "i"(2 * (direction)),                                   \
          [lowest] "i"((direction) < 0 ? 6 : 0)                                                    \
        : "memory")

void tts_overlap(int32_t *frame, int32_t *pending) {
    const int16_t *window = tts_window;
    int32_t *output = frame, *next_pending = pending, r, s, t;
    TTS_QUARTER(TTS_ADD_PENDING, 1);
    output = pending;
    TTS_QUARTER(TTS_ADD_PENDING, 1);
    window -= TTS_WINDOW_STEP < 0 ? 3 : 0;
    TTS_QUARTER(TTS_ADD_PENDING, TTS_WINDOW_STEP);
    TTS_QUARTER(TTS_ADD_NOTHING, TTS_WINDOW_STEP);
}

int32_t tts_finish(int16_t *pcm, const int32_t *samples, int32_t count, int32_t dc,
                   int32_t volume) {
    int32_t s, t;
    __asm__ volatile(
        TTS_LOOP(count,
            "l32i   %[s], %[sample], 0\n"
            "addi   %[sample], %[sample], 4\n"
            TTS_OP(max, s, s, lowest) TTS_OP(min, s, s, highest)
            "slli   %[s], %[s], 4\n"
            TTS_OP(sub, s, s, dc) TTS_OP(mulsh, t, s, leak) TTS_OP(mulsh, s, s, volume)
            TTS_OP(add, dc, dc, t) TTS_OP(add, s, s, half)
            "srai   %[s], %[s], 8\n"
            "clamps %[s], %[s], 15\n"
            "s16i   %[s], %[pcm], 0\n"
            "addi   %[pcm], %[pcm], 2\n")
        : [sample] "+&r"(samples), [pcm] "+&r"(pcm), [dc] "+&r"(dc), [s] "=&r"(s), [t] "=&r"(t)
        : [count] "r"(count), [lowest] "r"(-(1 << 25)), [highest] "r"((1 << 25) - 1),
          [leak] "r"(TTS_DC_LEAK * 65536), [volume] "r"(volume * 65536), [half] "r"(128)
        : "memory");
    return dc;
}

// clang-format on

#endif

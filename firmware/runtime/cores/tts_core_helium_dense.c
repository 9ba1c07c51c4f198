/* Dense layers with Helium: four rows by two columns at a time, eight products an instruction. */
#include "tts_kernels.h"

#ifdef TTS_CORE_HELIUM

#define TTS_UNROLL 8
#define TTS_STEP_CODE_BYTES (14 * 4)
/* Weights are read again for each pair of columns, so they go in portions that stay cached. */
#define TTS_CACHED_BYTES 8192

/* clang-format off */

/* Lays a dilated layer's runs end to end, for two columns at a time. Others are read in place. */
void tts_prepare(const tts_product_t *shared) {
    if (shared->runs == 1) {
        return;
    }
    const tts_product_t product = *shared; /* no store can change a copy */
    const int32_t depth = product.runs * product.run_length;
    int16_t *to_second = product.work;
    for (int32_t column = 0; column < product.columns; column += 2) {
        const int16_t *first = product.input + column * product.stride;
        const int16_t *second = first + product.stride;
        int16_t *to_first = to_second;
        int32_t runs = product.runs;
        to_second += depth;
        __asm__ volatile(
            "0:\n"
            TTS_REPEAT(vectors,
                "vldrh.16 q0, [%[first]], #16\n"
                "vstrh.16 q0, [%[to_first]], #16\n"
                "vldrh.16 q0, [%[second]], #16\n"
                "vstrh.16 q0, [%[to_second]], #16\n")
            "add %[first], %[gap]\n"
            "add %[second], %[gap]\n"
            "subs %[runs], #1\n"
            "bne 0b\n"
            : [first] "+&r"(first), [second] "+&r"(second), [to_first] "+&r"(to_first),
              [to_second] "+&r"(to_second), [runs] "+&r"(runs)
            : [vectors] "r"(product.run_length >> 3),
              [gap] "r"(2 * (product.run_stride - product.run_length))
            : "cc", TTS_LOOP_CLOBBERS);
    }
}

/* The assembly keeps a copy of this on the stack, and names its members by offset. */
typedef struct {
    int32_t *sums_end;              /* 0: of the pair's first column */
    const int16_t *first, *second;  /* the pair's inputs */
    int32_t sums_bytes, pair_bytes; /* of one column; from one pair's inputs to the next's */
    int32_t pairs;
    const void *weights;            /* 24 */
    int32_t skipped_bytes;          /* 28: of the unrolled steps; the copy is where to enter them */
    const int16_t *first_end;       /* 32: stays in r7 */
    int32_t *sums;                  /* stays in r11 */
} tts_portion_t;

#define TTS_NARROW(q) "vldrb.s16 " #q ", [r1], #8\n"
#define TTS_WIDE(q) "vldrh.16 " #q ", [r1], #16\n"

/* Eight of the depth. Sums can only be in even registers, and take all eight. Loads alternate with
 * multiplies, which they overlap; to that end the first row's weights are loaded a step ahead. */
#define TTS_STEP(multiply, LOAD)                                                                   \
    "vldrh.16 q0, [r3], #16\n"                                                                     \
    multiply " r0, q2, q0\n"                                                                       \
    "vldrh.16 q1, [r5], #16\n"                                                                     \
    multiply " r8, q2, q1\n"                                                                       \
    LOAD(q3)                                                                                       \
    multiply " r2, q3, q0\n"                                                                       \
    LOAD(q2)                                                                                       \
    multiply " r10, q3, q1\n"                                                                      \
    multiply " r4, q2, q0\n"                                                                       \
    LOAD(q3)                                                                                       \
    multiply " r12, q2, q1\n"                                                                      \
    multiply " r6, q3, q0\n"                                                                       \
    LOAD(q2)                                                                                       \
    multiply " lr, q3, q1\n"

/* The first step starts the sums. A jump into the unrolled steps then leaves a whole number of
 * turns. r7 and r11 are saved here, since either may be the frame pointer. */
#define TTS_MULTIPLY_PORTION(LOAD)                                                                 \
    __asm__ volatile(                                                                              \
        "push {r7, r11}\n"                                                                         \
        "ldrd r7, r11, [r0, #32]\n"                                                                \
        "ldm r0, {r0, r3, r5, r6, r8, r10, r12, lr}\n"                                             \
        "adr.w r1, 2f\n"                                                                           \
        "add lr, r1\n"                                                                             \
        "orr lr, lr, #1\n" /* a Thumb address */                                                   \
        "push {r0, r3, r5, r6, r8, r10, r12, lr}\n"                                                \
        "0:\n" /* each pair of columns */                                                          \
        "ldr r1, [sp, #24]\n"                                                                      \
        LOAD(q2)                                                                                   \
        ".p2align 2\n"                                                                             \
        "1:\n" /* each four rows */                                                                \
        TTS_STEP("vmladav.s16", LOAD)                                                              \
        "ldr pc, [sp, #28]\n"                                                                      \
        "2:\n"                                                                                     \
        ".rept %c[unroll]\n"                                                                       \
        TTS_STEP("vmladava.s16", LOAD)                                                             \
        ".endr\n"                                                                                  \
        "cmp r3, r7\n"                                                                             \
        "bne 2b\n"                                                                                 \
        "strd r8, r10, [r11, %[column]]\n"                                                         \
        "strd r12, lr, [r11, %[column] + 8]\n"                                                     \
        "stm r11!, {r0, r2, r4, r6}\n"                                                             \
        "ldm sp, {r0, r3, r5}\n"                                                                   \
        "cmp r11, r0\n"                                                                            \
        "bne 1b\n"                                                                                 \
        "pop {r0, r3, r5, r6, r8, r10}\n"                                                          \
        "add r0, %[column] * 2\n"                                                                  \
        "sub r11, r0, r6\n"                                                                        \
        "add r3, r8\n"                                                                             \
        "add r5, r8\n"                                                                             \
        "add r7, r8\n"                                                                             \
        "subs r10, #1\n"                                                                           \
        "push {r0, r3, r5, r6, r8, r10}\n"                                                         \
        "bne 0b\n"                                                                                 \
        "add sp, #32\n"                                                                            \
        "pop {r7, r11}\n"                                                                          \
        : "+r"(address)                                                                            \
        : [unroll] "i"(TTS_UNROLL), [column] "i"(4 * TTS_BLOCK_ROWS)                               \
        : "r1", "r2", "r3", "r4", "r5", "r6", "r8", "r10", "r12", "cc", TTS_LOOP_CLOBBERS)
/* clang-format on */

/* Compilers do not count what .rept repeats, so a caller's literals could fall out of reach. */
__attribute__((noinline)) void tts_multiply(const tts_product_t *product) {
    const int32_t depth = product->runs * product->run_length, later_steps = (depth >> 3) - 1;
    const int32_t row_bytes = depth << product->wide;
    const int32_t most_rows = tts_max(TTS_CACHED_BYTES / row_bytes & -TTS_TILE_ROWS, TTS_TILE_ROWS);
    const int32_t stride = product->runs == 1 ? product->stride : depth;
    tts_portion_t portion;
    portion.first = product->runs == 1 ? product->input : product->work;
    portion.second = portion.first + stride;
    portion.first_end = portion.first + depth;
    portion.pair_bytes = 4 * stride;
    portion.pairs = (product->columns + 1) >> 1;
    portion.skipped_bytes =
        TTS_STEP_CODE_BYTES * (later_steps ? -later_steps & (TTS_UNROLL - 1) : TTS_UNROLL);
    for (int32_t row = 0; row < product->rows; row += most_rows) {
        const int32_t rows = tts_min(product->rows - row, most_rows);
        const bool wide = product->wide;
        portion.weights = (const int8_t *)product->weights + row * row_bytes;
        portion.sums = product->sums + row;
        portion.sums_end = portion.sums + rows;
        portion.sums_bytes = 4 * rows;
        register tts_portion_t *address __asm__("r0") = &portion;
        if (wide) {
            TTS_MULTIPLY_PORTION(TTS_WIDE);
        } else {
            TTS_MULTIPLY_PORTION(TTS_NARROW);
        }
    }
}

#endif

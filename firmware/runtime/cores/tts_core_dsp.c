/* Dense layers with SMLAD, which does two 16-bit products at once. */
#include "tts_kernels.h"

#ifdef TTS_CORE_DSP

TTS_INLINE tts_pair_t *tts_store_words(tts_pair_t *to, int32_t first, int32_t second) {
    __asm__ volatile("strd %1, %2, [%0], #8" : "+r"(to) : "r"(first), "r"(second));
    return to;
}

/* Interleaves each four columns a pair at a time, so that the loop below needs one pointer. */
void tts_prepare(const tts_product_t *product) {
    tts_pair_t *packed = product->work;
    const int32_t stride = product->stride / 2;
    for (int32_t column = 0; column < product->columns; column += TTS_TILE_COLUMNS) {
        for (int32_t run = 0; run < product->runs; run++) {
            const int16_t *start = product->input + run * product->run_stride;
            const tts_pair_t *pair = (const tts_pair_t *)start + column * stride;
            const tts_pair_t *end = pair + product->run_length / 2;
            do {
                packed = tts_store_words(packed, pair[0], pair[stride]);
                packed = tts_store_words(packed, pair[2 * stride], pair[3 * stride]);
            } while (++pair != end);
        }
    }
    __asm__ volatile("" ::: "memory"); /* what `store` wrote */
}

/* What the assembly reads, in this order. */
typedef struct {
    const void *weights, *weights_end;
    int32_t tile_bytes; /* of two rows */
    const void *packed, *packed_end;
    int32_t *sums;
    int32_t skipped; /* steps of the unrolled loop, on its first turn */
} tts_tiles_t;

#define TTS_UNROLLED 16

/* Tiles of two rows by four columns use all fourteen registers: r0 to r7 sums, r8 and r9 the rows'
 * weights, r10 and r11 inputs, r12 and lr pointers. So the loops' bounds live on the stack, after
 * eight zeros for the sums to start from. */
// clang-format off
#define TTS_ZEROS      "sp"
#define TTS_WEIGHTS    "[sp, #32]"
#define TTS_LAST       "[sp, #36]"
#define TTS_TILE_BYTES "[sp, #40]"
#define TTS_PACKED     "[sp, #44]"
#define TTS_PACKED_END "[sp, #48]"
#define TTS_SUMS       "[sp, #52]"
#define TTS_ENTRY      "[sp, #56]"
#define TTS_TILE_END   "[sp, #60]"
#define TTS_NEXT_SUMS  "[sp, #64]"
#define TTS_COLUMN     "(4 * " TTS_NUMERAL(TTS_BLOCK_ROWS) ")"

#define TTS_MULTIPLY_TILES(load_weights, step_bytes) __asm__ volatile(                             \
    "   push   {r3-r11, lr}                     \n"                                                \
    "   sub    sp, #72                          \n"                                                \
    "   ldm    r0, {r1-r7}                      \n"                                                \
    "   adr    r0, 3f                           \n"                                                \
    "   mov    r8, #" #step_bytes "             \n"                                                \
    "   mla    r7, r7, r8, r0                   \n"                                                \
    "   adds   r7, #1                           \n" /* a Thumb address */                          \
    "   add    r0, sp, #32                      \n"                                                \
    "   stm    r0, {r1-r7}                      \n"                                                \
    "   movs   r0, #0                           \n"                                                \
    "   .irp   at, 0, 8, 16, 24                 \n"                                                \
    "   strd   r0, r0, [sp, #\\at]              \n"                                                \
    "   .endr                                   \n"                                                \
    "1: add    r3, r1                           \n" /* two rows: r1 weights, r6 sums */            \
    "   strd   r3, r6, " TTS_TILE_END "             \n"                                            \
    "   mov    r12, r1                          \n"                                                \
    "   ldr    lr, " TTS_PACKED "                   \n"                                            \
    "2: ldm    " TTS_ZEROS ", {r0-r7}               \n" /* four columns */                         \
    "   ldr    pc, " TTS_ENTRY "                    \n"                                            \
    "   .p2align 2                              \n"                                                \
    "3: .rept  " TTS_NUMERAL(TTS_UNROLLED) "             \n" /* two inputs a step */               \
        load_weights                                                                               \
    "   ldrd   r10, r11, [lr], #8               \n"                                                \
    "   smlad  r0, r8, r10, r0                  \n"                                                \
    "   smlad  r1, r9, r10, r1                  \n"                                                \
    "   smlad  r2, r8, r11, r2                  \n"                                                \
    "   smlad  r3, r9, r11, r3                  \n"                                                \
    "   ldrd   r10, r11, [lr], #8               \n"                                                \
    "   smlad  r4, r8, r10, r4                  \n"                                                \
    "   smlad  r5, r9, r10, r5                  \n"                                                \
    "   smlad  r6, r8, r11, r6                  \n"                                                \
    "   smlad  r7, r9, r11, r7                  \n"                                                \
    "   .endr                                   \n"                                                \
    "   ldrd   r8, r9, " TTS_TILE_END "             \n"                                            \
    "   cmp    r12, r8                          \n"                                                \
    "   bne    3b                               \n"                                                \
    "   strd   r0, r1, [r9], #" TTS_COLUMN "        \n"                                            \
    "   strd   r2, r3, [r9], #" TTS_COLUMN "        \n"                                            \
    "   strd   r4, r5, [r9], #" TTS_COLUMN "        \n"                                            \
    "   strd   r6, r7, [r9], #" TTS_COLUMN "        \n"                                            \
    "   str    r9, " TTS_NEXT_SUMS "                \n"                                            \
    "   ldr    r12, " TTS_WEIGHTS "                 \n"                                            \
    "   ldr    r0, " TTS_PACKED_END "               \n"                                            \
    "   cmp    lr, r0                           \n"                                                \
    "   bne    2b                               \n"                                                \
    "   mov    r1, r8                           \n"                                                \
    "   str    r1, " TTS_WEIGHTS "                  \n"                                            \
    "   ldr    r6, " TTS_SUMS "                     \n"                                            \
    "   adds   r6, #8                           \n"                                                \
    "   str    r6, " TTS_SUMS "                     \n"                                            \
    "   ldr    r2, " TTS_LAST "                     \n"                                            \
    "   ldr    r3, " TTS_TILE_BYTES "               \n"                                            \
    "   cmp    r1, r2                           \n"                                                \
    "   bne    1b                               \n"                                                \
    "   add    sp, #72                          \n"                                                \
    "   pop    {r3-r11, pc}                     \n")

/* The two rows' bytes alternate, which is how SXTB16 takes a word apart. */
TTS_ASSEMBLY static void tts_multiply_narrow(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES("ldr    r9, [r12], #4  \n"
                   "sxtb16 r8, r9         \n"
                   "sxtb16 r9, r9, ror #8 \n", 52);
}

TTS_ASSEMBLY static void tts_multiply_wide(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES("ldrd   r8, r9, [r12], #8 \n", 44);
}
// clang-format on

void tts_multiply(const tts_product_t *product) {
    const int32_t depth = product->runs * product->run_length;
    const int32_t row_bytes = product->wide ? 2 * depth : depth;
    const int32_t columns = (product->columns + 3) & ~3;
    const tts_tiles_t tiles = {
        .weights = product->weights,
        .weights_end = (const uint8_t *)product->weights + product->rows * row_bytes,
        .tile_bytes = 2 * row_bytes,
        .packed = product->work,
        .packed_end = (const int16_t *)product->work + columns * depth,
        .sums = product->sums,
        .skipped = -(depth / 2) & (TTS_UNROLLED - 1),
    };
    if (product->wide) {
        tts_multiply_wide(&tiles);
    } else {
        tts_multiply_narrow(&tiles);
    }
}

#endif

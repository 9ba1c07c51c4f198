/* Dense layers with SMLAD, which does two 16-bit products at once. Columns go four at a time. One
 * or two that are left over go through a smaller kernel, which short passes rely on. */
#include "tts_kernels.h"

#ifdef TTS_CORE_DSP

/* How many of the columns, padding included, go four at a time. */
TTS_INLINE int32_t tts_in_fours(int32_t columns) {
    return (columns + 1) & ~3;
}

TTS_INLINE tts_pair_t *tts_store_words(tts_pair_t *to, int32_t first, int32_t second) {
    __asm__ volatile("strd %1, %2, [%0], #8" : "+r"(to) : "r"(first), "r"(second));
    return to;
}

/* Interleaves two or four columns a word at a time, so that the loop below needs one pointer. */
TTS_INLINE tts_pair_t *tts_interleave(tts_pair_t *packed, const tts_product_t *product,
                                      int32_t column, int32_t count) {
    const int32_t stride = product->stride / 2;
    for (int32_t run = 0; run < product->runs; run++) {
        const int16_t *start = product->input + run * product->run_stride;
        const tts_pair_t *pair = (const tts_pair_t *)start + column * stride;
        const tts_pair_t *end = pair + product->run_length / 2;
        do {
            packed = tts_store_words(packed, pair[0], pair[stride]);
            if (count == 4) {
                packed = tts_store_words(packed, pair[2 * stride], pair[3 * stride]);
            }
        } while (++pair != end);
    }
    return packed;
}

void tts_prepare(const tts_product_t *product) {
    tts_pair_t *packed = product->work;
    const int32_t fours = tts_in_fours(product->columns);
    for (int32_t column = 0; column < fours; column += 4) {
        packed = tts_interleave(packed, product, column, 4);
    }
    if (fours < product->columns) {
        tts_interleave(packed, product, fours, 2);
    }
    __asm__ volatile("" ::: "memory"); /* what tts_store_words wrote */
}

/* What the assembly reads, in this order. */
typedef struct {
    int32_t *sums;
    const void *weights_end;
    int32_t tile_bytes; /* of two rows */
    const int16_t *packed;
    const void *weights;
    const int16_t *packed_end;
    int32_t later_steps; /* in a row, after its first. A step is two weights */
} tts_tiles_t;

/* A tile of two rows by four columns uses all fourteen registers: r0 to r7 sums, r8 and r11 the
 * rows' weights, r9 and r10 inputs, r12 and lr pointers. So the loops' bounds live on the stack. */
// clang-format off
#define TTS_TILE_END_AND_SUMS "[sp, #16]"
#define TTS_NEXT_SUMS         "[sp, #20]"
#define TTS_TILE_START        "[sp, #24]"
#define TTS_PACKED_END        "[sp, #28]"
#define TTS_LOOP_ENTRY        "[sp, #32]"

/* The two rows' bytes alternate, which is how SXTB16 takes a word apart. */
#define TTS_LOAD_NARROW "ldr r11, [r12], #4;  sxtb16 r8, r11;  sxtb16 r11, r11, ror #8 \n"
#define TTS_LOAD_WIDE   "ldrd r8, r11, [r12], #8 \n"

#define TTS_START_SUM(sum, weights, inputs)  "smuad " #sum ", " #weights ", " #inputs "\n"
#define TTS_ADD_TO_SUM(sum, weights, inputs) "smlad " #sum ", " #weights ", " #inputs ", " #sum "\n"

#ifdef TTS_KEEP_R9
#define TTS_COLUMN_PAIR(product, a, b, c, d)                                                       \
    "ldr r10, [lr], #4 \n" product(a, r8, r10) product(b, r11, r10)                                \
    "ldr r10, [lr], #4 \n" product(c, r8, r10) product(d, r11, r10)
#else
#define TTS_COLUMN_PAIR(product, a, b, c, d)                                                       \
    "ldrd r9, r10, [lr], #8 \n"                                                                    \
    product(a, r8, r9) product(b, r11, r9) product(c, r8, r10) product(d, r11, r10)
#endif
#define TTS_TWO_COLUMNS(product)  TTS_COLUMN_PAIR(product, r0, r1, r2, r3)
#define TTS_FOUR_COLUMNS(product) TTS_TWO_COLUMNS(product) TTS_COLUMN_PAIR(product, r4, r5, r6, r7)

#define TTS_STORE_SUMS(a, b) "strd " #a ", " #b ", [r10], #4 * " TTS_NUMERAL(TTS_BLOCK_ROWS) "\n"
#define TTS_STORE_TWO  TTS_STORE_SUMS(r0, r1) TTS_STORE_SUMS(r2, r3)
#define TTS_STORE_FOUR TTS_STORE_TWO TTS_STORE_SUMS(r4, r5) TTS_STORE_SUMS(r6, r7)

/* The first step starts the sums. A jump into the unrolled steps then leaves a whole number of
 * turns, or skips them all if there are no later steps. */
#define TTS_MULTIPLY_TILES(load_weights, columns, store, log2_unrolled) __asm__ volatile(          \
    "   push {r4-r11, lr};  sub sp, #36;  ldm r0, {r1-r7}                       \n"                \
    "   negs r7, r7;  ite eq;  moveq r7, #1 << " #log2_unrolled "               \n"                \
    "   andne r7, r7, #(1 << " #log2_unrolled ") - 1                            \n" /* to skip */  \
    "   adr.w r0, 3f;  adr.w r8, 4f;  sub r8, r0;  mul r7, r7, r8               \n"                \
    "   add r7, r0, r7, lsr #" #log2_unrolled ";  adds r7, #1                   \n" /* Thumb */    \
    "   stm sp, {r1-r4};  strd r6, r7, " TTS_PACKED_END "                       \n"                \
    "   mov r12, r5;  mov lr, r4                                                \n"                \
    "1: add r3, r12;  strd r3, r1, " TTS_TILE_END_AND_SUMS "                    \n" /* two rows */ \
    "   str r12, " TTS_TILE_START "                                             \n"                \
    "2: " load_weights columns(TTS_START_SUM)                                       /* a tile */   \
    "   ldr pc, " TTS_LOOP_ENTRY "                                              \n"                \
    "   .p2align 2                                                              \n"                \
    "3: .rept 1 << " #log2_unrolled "                                           \n"                \
        load_weights columns(TTS_ADD_TO_SUM)                                                       \
    "   .endr                                                                   \n"                \
    "4: ldrd r8, r10, " TTS_TILE_END_AND_SUMS ";  cmp r12, r8;  bne 3b          \n"                \
        store                                                                                      \
    "   str r10, " TTS_NEXT_SUMS "                                              \n"                \
    "   ldrd r12, r0, " TTS_TILE_START ";  cmp lr, r0;  bne 2b                  \n"                \
    "   ldm sp, {r1-r3, lr};  adds r1, #8;  str r1, [sp]                        \n"                \
    "   mov r12, r8;  cmp r8, r2;  bne 1b                                       \n"                \
    "   add sp, #36;  pop {r4-r11, pc}                                          \n")
// clang-format on

TTS_ASSEMBLY static void tts_multiply_narrow(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES(TTS_LOAD_NARROW, TTS_FOUR_COLUMNS, TTS_STORE_FOUR, 4);
}

TTS_ASSEMBLY static void tts_multiply_wide(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES(TTS_LOAD_WIDE, TTS_FOUR_COLUMNS, TTS_STORE_FOUR, 3);
}

TTS_ASSEMBLY static void tts_multiply_two_narrow(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES(TTS_LOAD_NARROW, TTS_TWO_COLUMNS, TTS_STORE_TWO, 3);
}

TTS_ASSEMBLY static void tts_multiply_two_wide(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES(TTS_LOAD_WIDE, TTS_TWO_COLUMNS, TTS_STORE_TWO, 1);
}

void tts_multiply(const tts_product_t *product) {
    const int32_t depth = product->runs * product->run_length;
    const int32_t row_bytes = depth << product->wide, fours = tts_in_fours(product->columns);
    tts_tiles_t tiles = {
        .sums = product->sums,
        .weights_end = (const uint8_t *)product->weights + product->rows * row_bytes,
        .tile_bytes = 2 * row_bytes,
        .packed = product->work,
        .weights = product->weights,
        .packed_end = (const int16_t *)product->work + fours * depth,
        .later_steps = (depth >> 1) - 1,
    };
    if (fours && product->wide) {
        tts_multiply_wide(&tiles);
    } else if (fours) {
        tts_multiply_narrow(&tiles);
    }
    if (fours < product->columns) {
        tiles.sums += fours * TTS_BLOCK_ROWS;
        tiles.packed = tiles.packed_end;
        tiles.packed_end += 2 * depth;
        if (product->wide) {
            tts_multiply_two_wide(&tiles);
        } else {
            tts_multiply_two_narrow(&tiles);
        }
    }
}

#endif

/* Dense layers with SMLAD, which does two 16-bit products at once. Columns go four at a time. One
 * or two that are left over go through a smaller kernel, which short passes rely on.
 *
 * Widening int8 weights takes three of a step's thirteen instructions. With many columns, it is
 * done once and the result kept, which also reads each weight from flash only once. */
#include "tts_kernels.h"

#ifdef TTS_CORE_DSP

/* How many of the columns, padding included, go four at a time. */
TTS_INLINE int32_t tts_in_fours(int32_t columns) {
    return (columns + 1) & ~3;
}

/* Whether the first four columns keep the weights that they widen, for the others to use. */
TTS_INLINE bool tts_keeps_weights(const tts_product_t *product) {
    return TTS_KEEPING_COLUMNS && product->columns >= TTS_KEEPING_COLUMNS && !product->wide;
}

// clang-format off
/* Copies `count` words from each of two columns, in pairs that lie `step` words apart. */
#define TTS_INTERLEAVE(step) __asm__ volatile(                                                     \
    "   lsrs %[count], %[count], #1;  bcc 0f                                    \n"                \
    "   ldr %[a], [%[first]], #4;  ldr %[b], [%[second]], #4                    \n"                \
    "   strd %[a], %[b], [%[to]], #4 * " #step "                                \n"                \
    "0: beq 2f                                                                  \n"                \
    "1: ldrd %[a], %[c], [%[first]], #8;  ldrd %[b], %[d], [%[second]], #8      \n"                \
    "   strd %[a], %[b], [%[to]], #4 * " #step "                                \n"                \
    "   strd %[c], %[d], [%[to]], #4 * " #step "                                \n"                \
    "   subs %[count], #1;  bne 1b                                              \n"                \
    "2:"                                                                                           \
    : [to] "+&r"(to), [first] "+&r"(first), [second] "+&r"(second), [count] "+&r"(count),          \
      [a] "=&r"(a), [b] "=&r"(b), [c] "=&r"(c), [d] "=&r"(d)                                       \
    :                                                                                              \
    : "cc", "memory")
// clang-format on

static void tts_interleave(tts_pair_t *to, const tts_product_t *product, int32_t column,
                           int32_t step) {
    for (int32_t run = 0; run < product->runs; run++) {
        const int16_t *first =
            product->input + column * product->stride + run * product->run_stride;
        const int16_t *second = first + product->stride;
        int32_t count = product->run_length >> 1, a, b, c, d;
        if (step == 4) {
            TTS_INTERLEAVE(4);
        } else if (TTS_KEEPING_COLUMNS && step == 6) {
            TTS_INTERLEAVE(6);
        } else {
            TTS_INTERLEAVE(2);
        }
    }
}

/* Interleaves each tile's columns a word at a time, so that the loops below need one pointer for
 * them. In the first tile, each four words may follow a gap for two words of kept weights. */
void tts_prepare(const tts_product_t *product) {
    const int32_t words = product->runs * product->run_length >> 1;
    const int32_t fours = tts_in_fours(product->columns);
    tts_pair_t *packed = product->work;
    int32_t gap = tts_keeps_weights(product) ? 2 : 0;
    for (int32_t column = 0; column < fours; column += 4, gap = 0) {
        tts_interleave(packed + gap, product, column, gap + 4);
        tts_interleave(packed + gap + 2, product, column + 2, gap + 4);
        packed += (gap + 4) * words;
    }
    if (fours < product->columns) {
        tts_interleave(packed, product, fours, 2);
    }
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
#define TTS_KEEPING_ENTRY     "[sp, #36]"
#define TTS_NEXT_WEIGHTS      "[sp, #40]"

/* The two rows' bytes alternate, which is how SXTB16 takes a word apart. */
#define TTS_LOAD_NARROW "ldr r11, [r12], #4;  sxtb16 r8, r11;  sxtb16 r11, r11, ror #8 \n"
#define TTS_LOAD_WIDE   "ldrd r8, r11, [r12], #8 \n"
/* No register is left to point at the kept weights, which is why they lie among the inputs. */
#define TTS_LOAD_AND_KEEP TTS_LOAD_NARROW "strd r8, r11, [lr], #8 \n"
#define TTS_LOAD_KEPT     "ldrd r8, r11, [r12], #24 \n"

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

/* Leaves tts_tiles_t in r1 to r7, and its first four members on the stack too. */
#define TTS_ENTER                                                                                  \
    "   push {r4-r11, lr};  sub sp, #44;  ldm r0, {r1-r7};  stm sp, {r1-r4}     \n"                \
    "   str r6, " TTS_PACKED_END ";  mov r12, r5;  mov lr, r4                   \n"
#define TTS_LEAVE "add sp, #44;  pop {r4-r11, pc} \n"

/* A tile's first step starts the sums. A jump into the unrolled steps then leaves a whole number of
 * turns, or skips them all if there are no later steps. This finds where the jump goes. */
#define TTS_FIND_ENTRY(entry, steps, end, log2_unrolled)                                           \
    "   negs r6, r7;  ite eq;  moveq r6, #1 << " #log2_unrolled "               \n"                \
    "   andne r6, r6, #(1 << " #log2_unrolled ") - 1                            \n" /* to skip */  \
    "   adr.w r0, " #steps "f;  adr.w r8, " #end "f;  sub r8, r0;  mul r6, r6, r8 \n"              \
    "   add r6, r0, r6, lsr #" #log2_unrolled ";  adds r6, #1;  str r6, " entry "\n" /* Thumb */

#define TTS_TILE(load_weights, columns, store, entry, steps, end, log2_unrolled)                   \
        load_weights columns(TTS_START_SUM)                                                        \
    "   ldr pc, " entry "                                                       \n"                \
    "   .p2align 2                                                              \n"                \
    #steps ": .rept 1 << " #log2_unrolled "                                     \n"                \
        load_weights columns(TTS_ADD_TO_SUM)                                                       \
    "   .endr                                                                   \n"                \
    #end ": ldrd r8, r10, " TTS_TILE_END_AND_SUMS ";  cmp r12, r8;  bne " #steps "b \n"            \
        store                                                                                      \
    "   str r10, " TTS_NEXT_SUMS "                                              \n"

/* The tiles of two rows, from the columns at lr to the last. */
#define TTS_TILES(load_weights, columns, store, log2_unrolled)                                     \
    "2: " TTS_TILE(load_weights, columns, store, TTS_LOOP_ENTRY, 3, 4, log2_unrolled)              \
    "   ldrd r12, r0, " TTS_TILE_START ";  cmp lr, r0;  bne 2b                  \n"

#define TTS_START_ROWS "1: add r3, r12;  strd r3, r1, " TTS_TILE_END_AND_SUMS " \n"
/* r12 must be at the next rows' weights. */
#define TTS_NEXT_ROWS "ldm sp, {r1-r3, lr};  adds r1, #8;  str r1, [sp];  cmp r12, r2;  bne 1b \n"

#define TTS_MULTIPLY_TILES(load_weights, columns, store, log2_unrolled) __asm__ volatile(          \
    TTS_ENTER                                                                                      \
    TTS_FIND_ENTRY(TTS_LOOP_ENTRY, 3, 4, log2_unrolled)                                            \
    TTS_START_ROWS                                                                                 \
    "str r12, " TTS_TILE_START "\n"                                                                \
    TTS_TILES(load_weights, columns, store, log2_unrolled)                                         \
    "mov r12, r8 \n"                                                                               \
    TTS_NEXT_ROWS                                                                                  \
    TTS_LEAVE)

#if TTS_KEEPING_COLUMNS
TTS_ASSEMBLY static void tts_multiply_keeping(TTS_IN_REGISTER const tts_tiles_t *tiles) {
    __asm__ volatile(
        TTS_ENTER
        TTS_FIND_ENTRY(TTS_LOOP_ENTRY, 3, 4, 4)
        TTS_FIND_ENTRY(TTS_KEEPING_ENTRY, 5, 6, 3)
        "str lr, " TTS_TILE_START "\n"
        TTS_START_ROWS
        TTS_TILE(TTS_LOAD_AND_KEEP, TTS_FOUR_COLUMNS, TTS_STORE_FOUR, TTS_KEEPING_ENTRY, 5, 6, 3)
        "str r12, " TTS_NEXT_WEIGHTS ";  str lr, " TTS_TILE_END_AND_SUMS "\n"
        "ldr r12, " TTS_TILE_START "\n"
        TTS_TILES(TTS_LOAD_KEPT, TTS_FOUR_COLUMNS, TTS_STORE_FOUR, 4)
        "ldr r12, " TTS_NEXT_WEIGHTS "\n"
        TTS_NEXT_ROWS
        TTS_LEAVE);
}
#else
#define tts_multiply_keeping(tiles) ((void)0)
#endif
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
    if (tts_keeps_weights(product)) {
        tiles.packed_end += 2 * depth;
        tts_multiply_keeping(&tiles);
    } else if (fours && product->wide) {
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

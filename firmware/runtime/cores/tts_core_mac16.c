/* Dense layers with MAC16: one instruction for each product, loads included.
 *
 * Two rows at a time are widened to int16 in the workspace, and each then meets every column. A
 * widened row is rotated: its first weight comes last. Words of weights and words of inputs then
 * run out on alternate instructions, which leaves each load the three cycles that it takes. */
#include "tts_kernels.h"

#ifdef TTS_CORE_MAC16

/* With PIE, this is only the fallback. */
#ifdef TTS_CORE_PIE
void tts_mac16_multiply(const tts_product_t *product);
#else
#define tts_mac16_multiply tts_multiply
#endif

/* int8 weights widen into the top byte. The 40-bit accumulator has room for that. */
#define TTS_NARROW_SHIFT 8
#define TTS_COLUMN_BYTES (4 * TTS_BLOCK_ROWS) /* of sums */

// clang-format off

/* A word holds two weights of each row, interleaved. SAR is 16, to step one weight on. */
#define TTS_SPLIT_WORD(last, next)                                                                 \
    "src    %[" #last "], %[" #next "], %[" #last "]\n"                                            \
    "slli   %[even], %[" #last "], 8\n"                                                            \
    "and    %[even], %[even], %[mask]\n"                                                           \
    "and    %[odd], %[" #last "], %[mask]\n"

/* Widens and rotates both rows of an int8 tile. */
TTS_INLINE void tts_split_rows(int16_t *rows, const int8_t *tile, int32_t depth) {
    int16_t *first = rows, *second = rows + depth;
    const int8_t *from = tile;
    uint32_t a, b, even, odd;
    __asm__ volatile(
        "ssai   16\n"
        "l32i   %[a], %[from], 0\n"
        "l32i   %[b], %[from], 4\n"
        TTS_LOOP(turns,
            TTS_SPLIT_WORD(a, b)
            "l32i   %[a], %[from], 8\n"
            "s32i   %[even], %[first], 0\n"
            "s32i   %[odd], %[second], 0\n"
            TTS_SPLIT_WORD(b, a)
            "l32i   %[b], %[from], 12\n"
            "s32i   %[even], %[first], 4\n"
            "s32i   %[odd], %[second], 4\n"
            "addi   %[from], %[from], 8\n"
            "addi   %[first], %[first], 8\n"
            "addi   %[second], %[second], 8\n")
        : [from] "+&r"(from), [first] "+&r"(first), [second] "+&r"(second), [a] "=&r"(a),
          [b] "=&r"(b), [even] "=&r"(even), [odd] "=&r"(odd)
        : [turns] "r"(depth >> 2), [mask] "r"(0xFF00FF00)
        : "memory");
    first[-1] = (int16_t)(tile[0] * (1 << TTS_NARROW_SHIFT));
    second[-1] = (int16_t)(tile[1] * (1 << TTS_NARROW_SHIFT));
}

#define TTS_GATHER(load, widen, from)                                                              \
    __asm__ volatile(                                                                              \
        TTS_LOOP(turns,                                                                            \
            load " %[a], %[source], %[step]\n"                                                     \
            "addi   %[source], %[source], %[step]\n"                                               \
            "addi   %[row], %[row], 2\n"                                                           \
            widen                                                                                  \
            "s16i   %[a], %[row], 0\n")                                                            \
        : [source] "+&r"(from), [row] "+&r"(before), [a] "=&r"(a)                                  \
        : [turns] "r"(depth - 1), [step] "i"(TTS_TILE_ROWS * sizeof *from)                         \
        : "memory")

/* The same for one row, a weight at a time, from any tiles of depth 1. */
TTS_INLINE void tts_gather_row(int16_t *row, const void *weights, int32_t index, int32_t depth,
                           bool wide) {
    const int32_t within = index % TTS_TILE_ROWS, first = (index - within) * depth + within;
    uintptr_t before = (uintptr_t)row - 2, a;
    if (wide) {
        const int16_t *from = (const int16_t *)weights + first;
        row[depth - 1] = *from;
        TTS_GATHER("l16ui", "", from);
    } else {
        const int8_t *from = (const int8_t *)weights + first;
        row[depth - 1] = (int16_t)(*from * (1 << TTS_NARROW_SHIFT));
        TTS_GATHER("l8ui", "slli %[a], %[a], 8\n", from);
    }
}

/* Four products. m0 and m1 hold inputs, and m2 and m3 weights. The last three loads are for the
 * next four, so `hop` can send them elsewhere. */
#define TTS_FOUR_PRODUCTS(hop)                                                                     \
    "mula.dd.lh.ldinc m3, %[weight], m0, m3\n"                                                     \
    hop                                                                                            \
    "mula.dd.hl.ldinc m0, %[input], m0, m2\n"                                                      \
    "mula.dd.lh.ldinc m2, %[weight], m1, m2\n"                                                     \
    "mula.dd.hl.ldinc m1, %[input], m1, m3\n"

#define TTS_RUN(hop) TTS_LOOP(turns, TTS_FOUR_PRODUCTS("")) TTS_FOUR_PRODUCTS(hop)

#define TTS_EARLIER_RUNS                                                                           \
    "addi   %[low], %[runs], -1\n"                                                                 \
    "2:\n"                                                                                         \
    TTS_RUN("add %[input], %[input], %[run_hop]\n")                                                \
    "addi   %[low], %[low], -1\n"                                                                  \
    "bnez   %[low], 2b\n"

/* `low` brings the sums' right shift. Each column's last loads start the next column. */
#define TTS_ROW_TIMES_COLUMNS(earlier_runs, ...)                                                   \
    __asm__ volatile(                                                                              \
        "ssr    %[low]\n"                                                                          \
        "ldinc  m3, %[weight]\n"                                                                   \
        "mov    %[weight], %[start]\n"                                                             \
        "ldinc  m0, %[input]\n"                                                                    \
        "ldinc  m2, %[weight]\n"                                                                   \
        "ldinc  m1, %[input]\n"                                                                    \
        "1:\n"                                                                                     \
        "umul.aa.hh %[sum_step], %[sum_step]\n" /* zero */                                         \
        earlier_runs                                                                               \
        TTS_RUN("add %[input], %[input], %[column_hop]\n"                                          \
            "mov %[weight], %[start]\n")                                                           \
        "add    %[sum], %[sum], %[sum_step]\n"                                                     \
        "rsr    %[low], acclo\n"                                                                   \
        "rsr    %[high], acchi\n"                                                                  \
        "src    %[low], %[high], %[low]\n"                                                         \
        "s32i   %[low], %[sum], 0\n"                                                               \
        "bne    %[sum], %[last], 1b\n"                                                             \
        : [input] "+&r"(input), [weight] "+&r"(weight), [sum] "+&r"(sum), [low] "+&r"(low),        \
          [high] "=&r"(high)                                                                       \
        : [start] "r"(start), [last] "r"(last), [sum_step] "r"(TTS_COLUMN_BYTES),                  \
          [turns] "r"((length >> 2) - 1), __VA_ARGS__                                              \
        : TTS_MAC16_CLOBBERS)

// clang-format on

/* LDINC adds 4 before it loads, so addresses start a word early. Sums start a column early. */
TTS_INLINE void tts_multiply_row(const tts_product_t *product, const int16_t *row, int32_t index,
                                 bool dilated, bool wide) {
    const int32_t runs = dilated ? product->runs : 1, length = product->run_length;
    const uintptr_t start = (uintptr_t)row - 4;
    uintptr_t weight = (uintptr_t)(row + runs * length) - 8, input = (uintptr_t)product->input - 4;
    uintptr_t sum = (uintptr_t)(product->sums + index) - TTS_COLUMN_BYTES;
    const uintptr_t last = sum + (uintptr_t)product->columns * TTS_COLUMN_BYTES;
    int32_t low = wide ? 0 : TTS_NARROW_SHIFT, high;
    if (dilated) {
        const int32_t run_stride = product->run_stride;
        TTS_ROW_TIMES_COLUMNS(
            TTS_EARLIER_RUNS, [runs] "r"(runs), [run_hop] "r"(2 * (run_stride - length)),
            [column_hop] "r"(2 * (product->stride - (runs - 1) * run_stride - length)));
    } else {
        TTS_ROW_TIMES_COLUMNS("", [column_hop] "r"(2 * (product->stride - length)));
    }
}

TTS_INLINE void tts_multiply_rows(const tts_product_t *shared, bool dilated, bool wide) {
    const tts_product_t product = *shared; /* which the assembly is then known not to change */
    const int32_t depth = (dilated ? product.runs : 1) * product.run_length;
    int16_t *rows = product.work;
    for (int32_t index = 0; index < product.rows; index += 2) {
        if (wide || TTS_TILE_ROWS != 2) {
            tts_gather_row(rows, product.weights, index, depth, wide);
            tts_gather_row(rows + depth, product.weights, index + 1, depth, wide);
        } else {
            tts_split_rows(rows, (const int8_t *)product.weights + index * depth, depth);
        }
        tts_multiply_row(&product, rows, index, dilated, wide);
        tts_multiply_row(&product, rows + depth, index + 1, dilated, wide);
    }
}

void tts_mac16_multiply(const tts_product_t *product) {
    if (product->runs > 1) {
        tts_multiply_rows(product, true, product->wide);
    } else if (product->wide) {
        tts_multiply_rows(product, false, true);
    } else {
        tts_multiply_rows(product, false, false);
    }
}

#endif

/* Dense layers with PIE. One instruction multiplies the weights of eight rows by one input, adds
 * each product to its own 40-bit lane of QACC, and loads later weights. */
#include "tts_kernels.h"

#ifdef TTS_CORE_PIE

void tts_mac16_multiply(const tts_product_t *product);

// clang-format off

/* Zips each int8 with its sign. A turn takes four steps of depth, in two halves that hide each
 * other's loads. */
TTS_INLINE void tts_widen_tile(void *to, const int8_t *from, int32_t depth) {
    __asm__ volatile(
        "ee.zero.q      q4\n"
        TTS_LOOP(turns,
            "ee.vld.128.ip  q0, %[from], 16\n"
            "ee.vld.128.ip  q2, %[from], 16\n"
            "ee.vcmp.lt.s8  q1, q0, q4\n"
            "ee.vcmp.lt.s8  q3, q2, q4\n"
            "ee.vzip.8      q0, q1\n"
            "ee.vzip.8      q2, q3\n"
            "ee.vst.128.ip  q0, %[to], 16\n"
            "ee.vst.128.ip  q1, %[to], 16\n"
            "ee.vst.128.ip  q2, %[to], 16\n"
            "ee.vst.128.ip  q3, %[to], 16\n")
        : [from] "+&r"(from), [to] "+&r"(to)
        : [turns] "r"(depth >> 2)
        : "memory");
}

/* q4 holds eight inputs. Weights go round q0 to q3, loaded two steps ahead. */
#define TTS_STEP(lane, now, later)                                                                 \
    "ee.vsmulas.s16.qacc.ld.incp " #later ", %[weight], " #now ", q4, " #lane "\n"

/* The last three loads are for the next eight steps, so `hop` can send them elsewhere. */
#define TTS_EIGHT_STEPS(hop)                                                                       \
    TTS_STEP(0, q0, q2) TTS_STEP(1, q1, q3) TTS_STEP(2, q2, q0) TTS_STEP(3, q3, q1)                \
    TTS_STEP(4, q0, q2) TTS_STEP(5, q1, q3) hop TTS_STEP(6, q2, q0) TTS_STEP(7, q3, q1)            \
    "ee.vld.128.ip  q4, %[input], 16\n"

#define TTS_RUN(hop) TTS_LOOP(turns, TTS_EIGHT_STEPS("")) TTS_EIGHT_STEPS(hop)

/* Four lanes fill five words, so each starts a byte further into its word than the last. */
#define TTS_STORE_LANE(half, word, low, high, bits, at)                                            \
    "rur.qacc_" #half "_" #word " %[" #high "]\n"                                                  \
    "ssai   " #bits "\n"                                                                           \
    "src    %[" #low "], %[" #high "], %[" #low "]\n"                                              \
    "s32i   %[" #low "], %[sum], " #at "\n"

#define TTS_STORE_LANES(half, first, second, third, fourth)                                        \
    "rur.qacc_" #half "_0 %[b]\n"                                                                  \
    "rur.qacc_" #half "_1 %[a]\n"                                                                  \
    "s32i   %[b], %[sum], " #first "\n"                                                            \
    TTS_STORE_LANE(half, 2, a, b, 8, second)                                                       \
    TTS_STORE_LANE(half, 3, b, a, 16, third)                                                       \
    TTS_STORE_LANE(half, 4, a, b, 24, fourth)

TTS_INLINE void tts_multiply_tile(const tts_product_t *product, const void *tile, int32_t *sum) {
    const int32_t earlier = product->runs - 1, length = product->run_length;
    const int32_t run_hop = product->run_stride - length;
    const int32_t column_hop = product->stride - earlier * product->run_stride - length;
    const int16_t *input = product->input;
    const void *weight = tile;
    int32_t columns = product->columns, a, b;
    __asm__ volatile(
        "ee.vld.128.ip  q0, %[weight], 16\n"
        "ee.vld.128.ip  q1, %[weight], 16\n"
        "ee.vld.128.ip  q4, %[input], 16\n"
        "1:\n"
        "ee.zero.qacc\n"
        "beqz   %[earlier], 3f\n"
        "mov    %[a], %[earlier]\n"
        "2:\n"
        TTS_RUN("addx2 %[input], %[run_hop], %[input]\n")
        "addi   %[a], %[a], -1\n"
        "bnez   %[a], 2b\n"
        "3:\n"
        TTS_RUN("addx2 %[input], %[column_hop], %[input]\n"
            "mov %[weight], %[tile]\n")
        "addi   %[columns], %[columns], -1\n"
        TTS_STORE_LANES(l, 0, 4, 8, 12)
        TTS_STORE_LANES(h, 16, 20, 24, 28)
        "movi   %[a], %[column_bytes]\n"
        "add    %[sum], %[sum], %[a]\n"
        "bnez   %[columns], 1b\n"
        : [input] "+&r"(input), [weight] "+&r"(weight), [sum] "+&r"(sum), [columns] "+&r"(columns),
          [a] "=&r"(a), [b] "=&r"(b)
        : [tile] "r"(tile), [earlier] "r"(earlier), [turns] "r"((length >> 3) - 1),
          [run_hop] "r"(run_hop), [column_hop] "r"(column_hop),
          [column_bytes] "i"(4 * TTS_BLOCK_ROWS)
        : "memory");
}

// clang-format on

void tts_multiply(const tts_product_t *product) {
    if (product->fallback) {
        tts_mac16_multiply(product);
        return;
    }
    const int32_t depth = product->runs * product->run_length;
    for (int32_t row = 0; row < product->rows; row += TTS_TILE_ROWS) {
        const void *tile = product->work;
        if (product->wide) {
            tile = (const int16_t *)product->weights + row * depth;
        } else {
            tts_widen_tile(product->work, (const int8_t *)product->weights + row * depth, depth);
        }
        tts_multiply_tile(product, tile, product->sums + row);
    }
}

#endif

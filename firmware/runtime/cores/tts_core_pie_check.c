/* Checks the vector product against plain C, on the chip itself. Between them the cases run every
 * vector instruction in tts_core_pie.c, with both signs and with sums that fill 32 bits. */
#include "tts_kernels.h"

#ifdef TTS_CORE_PIE

#define TTS_DEPTH 16
#define TTS_COLUMNS 2

/* Scattered values, which serve as inputs and as weights. Like real weights, they are in flash. */
#define TTS_SCATTER(i) (int16_t)(((i) + 3) * ((i) + 7) * 24421 % 20000 - 10000)
#define TTS_FOUR(i) TTS_SCATTER(i), TTS_SCATTER(i + 1), TTS_SCATTER(i + 2), TTS_SCATTER(i + 3)
#define TTS_SIXTEEN(i) TTS_FOUR(i), TTS_FOUR(i + 4), TTS_FOUR(i + 8), TTS_FOUR(i + 12)
#define TTS_SIXTY_FOUR(i)                                                                          \
    TTS_SIXTEEN(i), TTS_SIXTEEN(i + 16), TTS_SIXTEEN(i + 32), TTS_SIXTEEN(i + 48)
static const int16_t tts_test_values[TTS_TILE_ROWS * TTS_DEPTH] TTS_ALIGNED = {TTS_SIXTY_FOUR(0),
                                                                               TTS_SIXTY_FOUR(64)};

static int32_t tts_plain_sum(const tts_product_t *product, int32_t row, int32_t column) {
    int32_t sum = 0, at = row;
    for (int32_t run = 0; run < product->runs; run++) {
        const int16_t *input =
            tts_test_values + column * product->stride + run * product->run_stride;
        for (int32_t i = 0; i < product->run_length; i++, at += TTS_TILE_ROWS) {
            sum += input[i] *
                   (product->wide ? tts_test_values[at] : ((const int8_t *)tts_test_values)[at]);
        }
    }
    return sum;
}

/* On the stack, these would make tts_init the deepest of all calls. */
typedef struct {
    int16_t work[TTS_TILE_ROWS * TTS_DEPTH];
    int32_t sums[(TTS_COLUMNS - 1) * TTS_BLOCK_ROWS + TTS_TILE_ROWS];
} tts_scratch_t;
typedef char tts_scratch_fits_the_arena[sizeof(tts_scratch_t) + 16 <= TTS_ARENA_BYTES ? 1 : -1];

static bool tts_product_agrees(tts_scratch_t *scratch, bool wide, int32_t runs) {
    int32_t *sums = scratch->sums;
    const tts_product_t product = {
        .weights = tts_test_values,
        .input = tts_test_values,
        .sums = sums,
        .work = scratch->work,
        .rows = TTS_TILE_ROWS,
        .columns = TTS_COLUMNS,
        .stride = 24,
        .runs = runs,
        .run_length = TTS_DEPTH / runs,
        .run_stride = 48,
        .wide = wide,
    };
    tts_multiply(&product);
    for (int32_t column = 0; column < TTS_COLUMNS; column++) {
        for (int32_t row = 0; row < TTS_TILE_ROWS; row++) {
            if (sums[column * TTS_BLOCK_ROWS + row] != tts_plain_sum(&product, row, column)) {
                return false;
            }
        }
    }
    return true;
}

bool tts_self_test(void *scratch) {
    return tts_product_agrees(scratch, false, 1) && tts_product_agrees(scratch, true, 2);
}

#endif

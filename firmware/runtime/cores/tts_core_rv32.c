/* Dense layers in tiles of four rows by four columns, which fill the registers. One or two columns
 * that are left over go through a smaller kernel, which short passes rely on. */
#include "tts_kernels.h"

#ifdef TTS_CORE_RV32

/* The work on one tile's columns. Sizes are in bytes. */
typedef struct {
    const void *weights;
    const int16_t *input, *input_end; /* the first column's first run, and its last one's end */
    int32_t *sums, *sums_end;         /* of the first column */
    int32_t stride, run_gap, run_weights;
    int32_t later_steps; /* in a run, after its first */
    /* The assembly sets these. The pointers move back by as much as the entry skips. */
    const void *entry;
    int32_t input_back, weights_back;
} tts_tiles_t;

#define TTS_OFFSET(member) [member] "i"(__builtin_offsetof(tts_tiles_t, member))
#define TTS_SUMS "s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, a4, a5, a6, a7"

/* a0 to a3: the rows' weights, t0: their address, ra: their run's end, t1: an input, t2: a product,
 * t3 to t6: the columns' addresses. The stack holds s0, which may be the frame pointer, and the
 * tiles. Each input is loaded early, to avoid a stall.
 *
 * After its first step, each run enters the unrolled loop part way through, so that any length ends
 * with it. */
// clang-format off
#define TTS_MULTIPLY_TILES(load, log2_bytes, columns, log2_unrolled)                               \
    register tts_tiles_t *a0 __asm__("a0") = tiles;                                                \
    __asm__ volatile(                                                                              \
    ".macro tts_start_sums a, b, c, d, next\n"                                                     \
    "   mul \\a, t1, a0;  mul \\b, t1, a1;  mul \\c, t1, a2;  mul \\d, t1, a3\n"                   \
    "   lh t1, \\next\n"                                                                           \
    ".endm\n"                                                                                      \
    ".macro tts_add_to_sums a, b, c, d, next\n"                                                    \
    "   mul t2, t1, a0;  add \\a, \\a, t2\n"                                                       \
    "   mul t2, t1, a1;  add \\b, \\b, t2\n"                                                       \
    "   mul t2, t1, a2;  add \\c, \\c, t2\n"                                                       \
    "   mul t2, t1, a3;  lh t1, \\next;  add \\d, \\d, t2\n"                                       \
    ".endm\n"                                                                                      \
    ".macro tts_depth_step column, at\n"                                                           \
    "   " load " a0, (4 * \\at + 0) << %[size](t0)\n"                                              \
    "   " load " a1, (4 * \\at + 1) << %[size](t0)\n"                                              \
    "   " load " a2, (4 * \\at + 2) << %[size](t0)\n"                                              \
    "   " load " a3, (4 * \\at + 3) << %[size](t0)\n"                                              \
    "   \\column s0, s1, s2, s3, 2*\\at(t4)\n"                                                     \
    "   .if %[width] == 4\n"                                                                       \
    "   \\column s4, s5, s6, s7, 2*\\at(t5)\n"                                                     \
    "   \\column s8, s9, s10, s11, 2*\\at(t6)\n"                                                   \
    "   \\column a4, a5, a6, a7, 2*\\at+2(t3)\n"                                                   \
    "   .else\n"                                                                                   \
    "   \\column s4, s5, s6, s7, 2*\\at+2(t3)\n"                                                   \
    "   .endif\n"                                                                                  \
    ".endm\n"                                                                                      \
    ".macro tts_first_step column\n"                                                               \
    "   lw a1, %[stride](a0);  lw ra, %[run_weights](a0);  lh t1, 0(t3)\n"                         \
    "   add t4, t3, a1;  add t5, t4, a1;  add t6, t5, a1;  add ra, ra, t0\n"                       \
    "   tts_depth_step \\column, 0\n"                                                              \
    ".endm\n"                                                                                      \
    "   addi sp, sp, -16;  sw s0, 0(sp);  sw a0, 4(sp)\n"                                          \
    "   lw a3, %[later_steps](a0);  neg a3, a3\n"                                                  \
    "   andi a3, a3, (1 << %[log2_steps]) - 1\n" /* to skip */                                     \
    "   lla a1, 3f;  lla a2, 4f;  sub a2, a2, a1;  mul a2, a2, a3\n"                               \
    "   srli a2, a2, %[log2_steps];  add a1, a1, a2;  sw a1, %[entry](a0)\n"                       \
    "   addi a3, a3, -1;  slli a1, a3, 1;  sw a1, %[input_back](a0)\n"                             \
    "   slli a1, a3, 2 + %[size];  sw a1, %[weights_back](a0)\n"                                   \
    "   lw t0, %[weights](a0);  j 1f\n"                                                            \
    "0: lw a1, %[run_gap](a0);  add t3, t3, a1\n" /* a run */                                      \
    "   tts_first_step tts_add_to_sums;  j 2f\n"                                                   \
    "1: lw t3, %[input](a0);  tts_first_step tts_start_sums\n" /* a tile */                        \
    "2: lw a0, 4(sp);  lw a1, %[input_back](a0);  lw a2, %[weights_back](a0)\n"                    \
    "   lw a3, %[entry](a0)\n"                                                                     \
    "   .irp at, t3, t4, t5, t6;  sub \\at, \\at, a1;  .endr\n"                                    \
    "   sub t0, t0, a2;  jr a3\n"                                                                  \
    "3: .set .L.tts_at, 0\n"                                                                       \
    "   .rept 1 << %[log2_steps]\n"                                                                \
    "   tts_depth_step tts_add_to_sums, .L.tts_at\n"                                               \
    "   .set .L.tts_at, .L.tts_at + 1\n"                                                           \
    "   .endr\n"                                                                                   \
    "4: addi t0, t0, (4 * .L.tts_at) << %[size]\n"                                                 \
    "   .irp at, t3, t4, t5, t6;  addi \\at, \\at, 2 * .L.tts_at;  .endr\n"                        \
    "   bne t0, ra, 3b\n"                                                                          \
    "   lw a0, 4(sp);  lw a1, %[input_end](a0);  lw a2, %[sums](a0)\n"                             \
    "   bne t3, a1, 0b\n"                                                                          \
    "   .set .L.tts_at, 0\n"                                                                       \
    "   .irp sum, " TTS_SUMS "\n"                                                                  \
    "   .if .L.tts_at < 4 * %[width]\n"                                                            \
    "   sw \\sum, 4 * (.L.tts_at / 4 * %[rows] + (.L.tts_at & 3))(a2)\n"                           \
    "   .endif\n"                                                                                  \
    "   .set .L.tts_at, .L.tts_at + 1\n"                                                           \
    "   .endr\n"                                                                                   \
    "   lw a1, %[sums_end](a0);  addi a2, a2, 16;  sw a2, %[sums](a0)\n"                           \
    "   bne a1, a2, 1b\n"                                                                          \
    "   lw s0, 0(sp);  addi sp, sp, 16\n"                                                          \
    ".purgem tts_start_sums;  .purgem tts_add_to_sums\n"                                           \
    ".purgem tts_depth_step;  .purgem tts_first_step"                                              \
    :                                                                                              \
    : "r"(a0), [size] "i"(log2_bytes), [log2_steps] "i"(log2_unrolled), [width] "i"(columns),      \
      [rows] "i"(TTS_BLOCK_ROWS), TTS_OFFSET(weights), TTS_OFFSET(input), TTS_OFFSET(input_end),   \
      TTS_OFFSET(sums), TTS_OFFSET(sums_end), TTS_OFFSET(stride), TTS_OFFSET(run_gap),             \
      TTS_OFFSET(run_weights), TTS_OFFSET(later_steps), TTS_OFFSET(input_back),                    \
      TTS_OFFSET(weights_back), TTS_OFFSET(entry)                                                  \
    : "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a1", "a2", "a3", "a4", "a5", "a6", "a7",    \
      "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "memory")
// clang-format on

static __attribute__((noinline)) void tts_multiply_narrow(tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES("lb", 0, 4, 5);
}

static __attribute__((noinline)) void tts_multiply_wide(tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES("lh", 1, 4, 3);
}

static __attribute__((noinline)) void tts_multiply_two_narrow(tts_tiles_t *tiles) {
    TTS_MULTIPLY_TILES("lb", 0, 2, 3);
}

void tts_multiply(const tts_product_t *product) {
    const int32_t length = product->run_length;
    const int32_t span = (product->runs - 1) * product->run_stride + length;
    tts_tiles_t tiles;
    tiles.weights = product->weights;
    tiles.stride = 2 * product->stride;
    tiles.run_gap = 2 * (product->run_stride - length);
    tiles.run_weights = length * (product->wide ? 8 : 4);
    tiles.later_steps = length - 1;
    for (int32_t column = 0; column < product->columns; column += 4) {
        tiles.input = product->input + column * product->stride;
        tiles.input_end = tiles.input + span;
        tiles.sums = product->sums + column * TTS_BLOCK_ROWS;
        tiles.sums_end = tiles.sums + product->rows;
        if (product->wide) {
            tts_multiply_wide(&tiles);
        } else if (product->columns - column <= 2) {
            tts_multiply_two_narrow(&tiles);
        } else {
            tts_multiply_narrow(&tiles);
        }
    }
}

#endif

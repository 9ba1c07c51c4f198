/* Dense layers in tiles of two rows by four columns, which use all fourteen registers. */
#include "tts_kernels.h"

#ifdef TTS_CORE_THUMB2

void tts_widen(int32_t *words, const int16_t *input, int32_t stride, int32_t count,
               uint32_t totals[4]) {
    const int16_t *end = input + count;
    (void)totals;
    __asm__ volatile("1: ldrsh r5, [%[input], %[one], lsl #1]   \n"
                     "   ldrsh r6, [%[input], %[one], lsl #2]   \n"
                     "   ldrsh r8, [%[input], %[three], lsl #1] \n"
                     "   ldrsh r4, [%[input]], #2               \n"
                     "   stm %[words]!, {r4, r5, r6, r8}        \n"
                     "   cmp %[input], %[end];  bne 1b"
                     : [words] "+&r"(words), [input] "+&r"(input)
                     : [one] "r"(stride), [three] "r"(3 * stride), [end] "r"(end)
                     : "r4", "r5", "r6", "r8", "cc", "memory");
}

// clang-format off
#ifdef TTS_KEEP_R9
#define TTS_R9_OR_R3 "r3"
#define TTS_COLUMN_PAIR(a, b, c, d)                                                                \
    "ldm r0!, {r2};  mla " a ", r2, r12, " a ";  mla " b ", r2, lr, " b "       \n"                \
    "ldm r0!, {r2};  mla " c ", r2, r12, " c ";  mla " d ", r2, lr, " d "       \n"
#else
#define TTS_R9_OR_R3 "r9"
#define TTS_COLUMN_PAIR(a, b, c, d)                                                                \
    "ldm r0!, {r2, r3}                                                          \n"                \
    "mla " a ", r2, r12, " a ";  mla " b ", r2, lr, " b "                       \n"                \
    "mla " c ", r3, r12, " c ";  mla " d ", r3, lr, " d "                       \n"
#endif

#define TTS_STORE_SUMS(a, b, column)                                                               \
    "strd " a ", " b ", [r2, #" #column " * 4 * " TTS_NUMERAL(TTS_BLOCK_ROWS) "] \n"

/* r0: words, r1: weights, r2 and r3: two inputs, r4 to r11: sums, r12 and lr: two weights. The
 * stack holds the panel and the words' end. */
#define TTS_MULTIPLY_TILES(load, weight_bytes) __asm__ volatile(                                   \
    "   push {r0, r2-r11, lr};  ldr r12, [r0, #32]                              \n"                \
    "1: sub r1, r12;  ldm r0, {r0, r2, r4-r7}                                   \n" /* a tile */   \
    "   mov r8, r4;  mov " TTS_R9_OR_R3 ", r4;  mov r10, r4;  mov r11, r4       \n" /* zeros */    \
    "   add pc, r2;  nop.n                                                      \n"                \
    "2: .set .L.tts_at, 0                                                       \n"                \
    "   .rept " TTS_NUMERAL(TTS_PANEL_STEPS) "                                  \n"                \
    "   " load " r12, [r1, #.L.tts_at]                                          \n"                \
    "   " load " lr, [r1, #.L.tts_at + " #weight_bytes "]                       \n"                \
        TTS_COLUMN_PAIR("r4", "r5", "r6", "r7")                                                    \
        TTS_COLUMN_PAIR("r8", TTS_R9_OR_R3, "r10", "r11")                                          \
    "   .set .L.tts_at, .L.tts_at + 2 * " #weight_bytes "                       \n"                \
    "   .endr                                                                   \n"                \
    "   ldr r2, [sp, #4];  adds r1, #.L.tts_at;  cmp r0, r2;  bne 2b            \n"                \
    "   ldr r0, [sp];  ldrd r2, lr, [r0, #24];  ldr r12, [r0, #32]              \n"                \
        TTS_STORE_SUMS("r6", "r7", 1)                                                              \
        TTS_STORE_SUMS("r8", TTS_R9_OR_R3, 2)                                                      \
        TTS_STORE_SUMS("r10", "r11", 3)                                                            \
    "   stm r2!, {r4, r5};  str r2, [r0, #24];  cmp r2, lr;  bne 1b             \n"                \
    "   pop {r0, r2-r11, pc}                                                    \n")
// clang-format on

TTS_ASSEMBLY void tts_multiply_narrow(TTS_IN_REGISTER tts_panel_t *panel,
                                      TTS_IN_REGISTER const void *weights,
                                      TTS_IN_REGISTER const int32_t *words_end) {
    TTS_MULTIPLY_TILES("ldrsb", 1);
}

TTS_ASSEMBLY void tts_multiply_wide(TTS_IN_REGISTER tts_panel_t *panel,
                                    TTS_IN_REGISTER const void *weights,
                                    TTS_IN_REGISTER const int32_t *words_end) {
    TTS_MULTIPLY_TILES("ldrsh", 2);
}

#endif

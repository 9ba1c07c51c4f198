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

/* r0: words, r1: weights, r2 and r3: two inputs, r4 to r11: sums, r12 and lr: two weights. The
 * stack holds the panel, the words' end, and r7, which as the frame pointer cannot be a clobber. */
// clang-format off
#define TTS_MULTIPLY_TILES(load, weight_bytes)                                                     \
    register tts_panel_t *r0 __asm__("r0") = panel;                                                \
    register const void *r1 __asm__("r1") = weights;                                               \
    register const int32_t *r2 __asm__("r2") = words_end;                                          \
    __asm__ volatile(                                                                              \
        "   push {r0, r2, r7};  ldr r12, [r0, #32]                              \n"                \
        "1: sub r1, r12;  ldm r0, {r0, r3-r7}                                   \n" /* a tile */   \
        "   mov r8, r4;  mov r9, r4;  mov r10, r4;  mov r11, r4                 \n" /* zeros */    \
        "   add pc, r3;  nop.n                                                  \n"                \
        "2: .set .L.tts_at, 0                                                   \n"                \
        "   .rept %c[steps]                                                     \n"                \
        "   " load " r12, [r1, #.L.tts_at]                                      \n"                \
        "   " load " lr, [r1, #.L.tts_at + " #weight_bytes "]                   \n"                \
        "   ldm r0!, {r2, r3}                                                   \n"                \
        "   mla r4, r2, r12, r4;    mla r5, r2, lr, r5                          \n"                \
        "   mla r6, r3, r12, r6;    mla r7, r3, lr, r7                          \n"                \
        "   ldm r0!, {r2, r3}                                                   \n"                \
        "   mla r8, r2, r12, r8;    mla r9, r2, lr, r9                          \n"                \
        "   mla r10, r3, r12, r10;  mla r11, r3, lr, r11                        \n"                \
        "   .set .L.tts_at, .L.tts_at + 2 * " #weight_bytes "                   \n"                \
        "   .endr                                                               \n"                \
        "   ldr r2, [sp, #4];  adds r1, #.L.tts_at;  cmp r0, r2;  bne 2b        \n"                \
        "   ldr r0, [sp];  ldrd r2, r3, [r0, #24];  ldr r12, [r0, #32]          \n"                \
        "   strd r6, r7, [r2, #4 * %c[rows]]                                    \n"                \
        "   strd r8, r9, [r2, #8 * %c[rows]]                                    \n"                \
        "   strd r10, r11, [r2, #12 * %c[rows]]                                 \n"                \
        "   stm r2!, {r4, r5};  str r2, [r0, #24];  cmp r2, r3;  bne 1b         \n"                \
        "   pop {r0, r2, r7}"                                                                      \
        : "+r"(r1)                                                                                 \
        : "r"(r0), "r"(r2), [steps] "i"(TTS_PANEL_STEPS), [rows] "i"(TTS_BLOCK_ROWS)               \
        : "r3", "r4", "r5", "r6", "r8", "r9", "r10", "r11", "r12", "lr", "cc", "memory")
// clang-format on

void tts_multiply_narrow(tts_panel_t *panel, const void *weights, const int32_t *words_end) {
    TTS_MULTIPLY_TILES("ldrsb", 1);
}

void tts_multiply_wide(tts_panel_t *panel, const void *weights, const int32_t *words_end) {
    TTS_MULTIPLY_TILES("ldrsh", 2);
}

#endif

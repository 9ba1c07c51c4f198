/* Dense layers, one row by four columns at a time. A multiply overwrites an operand, so each
 * product needs a fresh one, and LDM is the cheapest source. */
#include "tts_kernels.h"

#ifdef TTS_CORE_THUMB1

// clang-format off
/* r3 counts up to zero from the columns' ends, which are in r1, r4, r5 and r2. */
TTS_ASSEMBLY void tts_widen(TTS_IN_REGISTER int32_t *words, TTS_IN_REGISTER const int16_t *input,
                            TTS_IN_REGISTER int32_t stride, TTS_IN_REGISTER int32_t count,
                            TTS_IN_REGISTER uint32_t totals[4]) {
    TTS_BODY("   ldr r4, " TTS_FIFTH_ARGUMENT ";  ldm r4, {r4-r7}               \n"
             "   mov r8, r4;  mov r12, r5;  mov r10, r6;  mov r11, r7           \n"
             "   lsls r3, #1;  adds r1, r3;  negs r3, r3                        \n"
             "   lsls r2, #1;  adds r4, r1, r2;  adds r5, r4, r2;  adds r2, r5  \n"
             "1: ldrsh r6, [r1, r3];  ldrsh r7, [r4, r3]                        \n"
             "   add r8, r6;  add r12, r7;  stm r0!, {r6, r7}                   \n"
             "   ldrsh r6, [r5, r3];  ldrsh r7, [r2, r3]                        \n"
             "   add r10, r6;  add r11, r7;  stm r0!, {r6, r7}                  \n"
             "   adds r3, #2;  bne 1b                                           \n"
             "   mov r4, r8;  mov r5, r12;  mov r6, r10;  mov r7, r11           \n"
             "   ldr r0, " TTS_FIFTH_ARGUMENT ";  stm r0!, {r4-r7}              \n");
}

/* r0: the panel, r1: weights, r2: words, lr: their end, r3: a weight, r8, r10 to r12: sums. */
#define TTS_MULTIPLY_ROWS(load_weight, weight_bytes)                                               \
    TTS_BODY("   mov lr, r2;  ldr r4, [r0, #32]                                 \n"                \
             "1: subs r1, r4;  ldm r0!, {r2-r7}                                 \n" /* a row */    \
             "   mov r8, r4;  mov r12, r5;  mov r10, r6;  mov r11, r7           \n"                \
             "   add pc, r3;  nop                                               \n"                \
             "2: .set .L.tts_at, 0                                              \n"                \
             "   .rept " TTS_NUMERAL(TTS_PANEL_STEPS) "                         \n"                \
                 load_weight "                                                  \n"                \
             "   ldm r2!, {r4-r7}                                               \n"                \
             "   muls r4, r3;  muls r5, r3;  muls r6, r3;  muls r7, r3          \n"                \
             "   add r8, r4;   add r12, r5;   add r10, r6;  add r11, r7         \n"                \
             "   .set .L.tts_at, .L.tts_at + " #weight_bytes "                  \n"                \
             "   .endr                                                          \n"                \
             "   adds r1, #.L.tts_at;  cmp r2, lr;  beq 3f;  b 2b               \n"                \
             "3: ldm r0!, {r2-r4};  subs r0, #36                                \n" /* its sums */ \
             "   movs r5, #" TTS_NUMERAL(TTS_BLOCK_ROWS) ";  lsls r5, #2        \n"                \
             "   adds r6, r2, r5                                                \n"                \
             "   mov r7, r8;   stm r2!, {r7};  str r2, [r0, #24]                \n"                \
             "   mov r7, r12;   str r7, [r6]                                    \n"                \
             "   mov r7, r10;  str r7, [r6, r5];  adds r5, r5                   \n"                \
             "   mov r7, r11;  str r7, [r6, r5]                                 \n"                \
             "   cmp r2, r3;  beq 4f;  b 1b                                     \n"                \
             "4:                                                                \n")
// clang-format on

/* Only unsigned loads take a constant offset, so weights are stored with an offset added. */
TTS_ASSEMBLY void tts_multiply_narrow(TTS_IN_REGISTER tts_panel_t *panel,
                                      TTS_IN_REGISTER const void *weights,
                                      TTS_IN_REGISTER const int32_t *words_end) {
    TTS_MULTIPLY_ROWS("ldrb r3, [r1, #.L.tts_at]", 1);
}

TTS_ASSEMBLY void tts_multiply_wide(TTS_IN_REGISTER tts_panel_t *panel,
                                    TTS_IN_REGISTER const void *weights,
                                    TTS_IN_REGISTER const int32_t *words_end) {
    TTS_MULTIPLY_ROWS("ldrh r3, [r1, #.L.tts_at]", 2);
}

#endif

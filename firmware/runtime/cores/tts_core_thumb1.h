/* Cortex-M0, M0+ and M23. */
#ifndef TTS_CORE_THUMB1_H
#define TTS_CORE_THUMB1_H

#if defined(__thumb__) && !defined(__thumb2__) && defined(__ARMEL__) && __ARM_ARCH >= 6
#define TTS_CORE_THUMB1
#define TTS_KERNELS "thumb1"
#define TTS_TUNED_SATURATE
#define TTS_TUNED_RESCALE
#define TTS_TUNED_DEPTHWISE
#define TTS_TUNED_MOMENTS
#define TTS_TUNED_STANDARDIZE
#define TTS_TUNED_LOOK_UP
#define TTS_TUNED_OVERLAP
#if TTS_BINS > TTS_HOP /* it skips only high bins */
#define TTS_TUNED_JOIN_BINS
#endif
#define TTS_PANEL_STEPS 32
#define TTS_PANEL_STEP_BYTES 20
#include "tts_core_arm.h"
#ifndef TTS_KEEP_R9
#define TTS_TUNED_RADIX4_PASS
#endif
#include "tts_core_panel.h"

TTS_INLINE int32_t tts_saturate(int32_t value) {
    return __builtin_expect((int16_t)value == value, 1) ? value : (value >> 31) ^ INT16_MAX;
}

#define TTS_FIFTH_ARGUMENT "[sp, #36]"
// clang-format off
/* Saves and restores the registers that a function must keep, except r9. */
#define TTS_BODY(code) __asm__ volatile(                                                           \
    ".syntax unified                                                                     \n"       \
    "push {r4-r7, lr};  mov r4, r8;  mov r6, r10;  mov r7, r11;  push {r4-r7}             \n"      \
    code                                                                                           \
    "pop {r4-r7};  mov r8, r4;  mov r10, r6;  mov r11, r7;  pop {r4-r7, pc}")
// clang-format on

#endif
#endif

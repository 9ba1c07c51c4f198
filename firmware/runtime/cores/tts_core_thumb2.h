/* Cortex-M3, and later cores when compiled without the DSP extension. */
#ifndef TTS_CORE_THUMB2_H
#define TTS_CORE_THUMB2_H

#if defined(__thumb2__) && defined(__ARMEL__)
#define TTS_CORE_THUMB2
#define TTS_KERNELS "thumb2"
#define TTS_TUNED_SCALE_ADD
#define TTS_TUNED_RESCALE
#define TTS_TUNED_DEPTHWISE
#define TTS_TUNED_MOMENTS
#define TTS_TUNED_STANDARDIZE
#define TTS_TUNED_LOOK_UP
#define TTS_SCALAR_LOOPS
#define TTS_PANEL_STEPS 16
#include "tts_core_arm.h"
#ifndef TTS_KEEP_R9
#define TTS_TUNED_RADIX4_PASS
#define TTS_PANEL_STEP_BYTES 44
#else
#define TTS_PANEL_STEP_BYTES 48
#endif
#include "tts_core_panel.h"

/* SMULL would take fewer instructions, but up to five cycles on the Cortex-M3. */
TTS_INLINE int32_t tts_scale_add(int32_t value, int32_t factor, int32_t addend) {
    int32_t sum = addend + (((value & 0xFFFF) * factor) >> 16);
    __asm__("mla %0, %1, %2, %0" : "+r"(sum) : "r"(value >> 16), "r"(factor));
    return sum;
}

#endif
#endif

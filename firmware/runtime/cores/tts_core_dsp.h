/* Cortex-M4, M7 and M33: the DSP extension. */
#ifndef TTS_CORE_DSP_H
#define TTS_CORE_DSP_H

#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__) &&          \
    !defined(__ARM_BIG_ENDIAN)
#define TTS_CORE_DSP
#define TTS_KERNELS "dsp"
#define TTS_TUNED_SCALE
#define TTS_TUNED_SCALE_ADD
#define TTS_TUNED_PREPARE
#define TTS_TUNED_MULTIPLY
#define TTS_TUNED_RESCALE
#define TTS_TUNED_DEPTHWISE
#define TTS_TUNED_MOMENTS
#define TTS_TUNED_STANDARDIZE
#define TTS_TUNED_LEAKY
#define TTS_TUNED_ADD
#ifdef __ARM_FEATURE_UNALIGNED
#define TTS_TUNED_LOOK_UP
#define TTS_TUNED_OVERLAP
#endif
#include "tts_core_arm.h"
#ifndef TTS_KEEP_R9
#define TTS_TUNED_RADIX4_PASS
#if TTS_BINS > TTS_HOP /* it skips only high bins */
#define TTS_TUNED_JOIN_BINS
#endif
#if TTS_HOP == 256
#define TTS_TUNED_FIRST_PASS
#endif
#endif

/* Two neighbouring int16, the first in the bottom half. */
typedef int32_t __attribute__((may_alias)) tts_pair_t;

/* The result of one instruction with two or three operands. */
#define TTS_DSP2(instruction, a, b)                                                                \
    __extension__({                                                                                \
        int32_t result_;                                                                           \
        __asm__(instruction " %0, %1, %2" : "=r"(result_) : "r"(a), "r"(b));                       \
        result_;                                                                                   \
    })
#define TTS_DSP3(instruction, a, b, c)                                                             \
    __extension__({                                                                                \
        int32_t result_;                                                                           \
        __asm__(instruction " %0, %1, %2, %3" : "=r"(result_) : "r"(a), "r"(b), "r"(c));           \
        result_;                                                                                   \
    })

TTS_INLINE int32_t tts_scale(int32_t value, int32_t factor) {
    return TTS_DSP2("smulwb", value, factor);
}

TTS_INLINE int32_t tts_scale_add(int32_t value, int32_t factor, int32_t addend) {
    return TTS_DSP3("smlawb", value, factor, addend);
}

#endif
#endif

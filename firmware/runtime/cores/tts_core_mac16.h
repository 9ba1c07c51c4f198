/* ESP32: the MAC16 unit and hardware loops.
 *
 * ESP-IDF saves both, and SAR, at each interrupt and task switch. The assembler aligns each loop.
 * GCC never makes a hardware loop of its own around assembly, so they cannot nest. */
#ifndef TTS_CORE_MAC16_H
#define TTS_CORE_MAC16_H

/* Each Xtensa chip has its own instructions. The ESP8266 and the ESP32-S2 lack these. Where no
 * header describes the chip, as with plain clang, it is taken to be the target. */
#if defined(__XTENSA__) && defined(__has_include)
#if __has_include(<xtensa/config/core-isa.h>)
#include <xtensa/config/core-isa.h>
#if XCHAL_HAVE_MAC16 && XCHAL_HAVE_LOOPS && XCHAL_HAVE_MUL16 && XCHAL_HAVE_MUL32_HIGH &&           \
    XCHAL_HAVE_CLAMPS && XCHAL_HAVE_MINMAX && !XCHAL_HAVE_BE
#define TTS_CORE_MAC16
#endif
#else
#define TTS_CORE_MAC16
#endif
#endif

#ifdef TTS_CORE_MAC16
#define TTS_KERNELS "mac16"
#define TTS_TUNED_SCALE
#define TTS_TUNED_MULTIPLY
#define TTS_TUNED_RESCALE
#define TTS_TUNED_DEPTHWISE
#define TTS_TUNED_MOMENTS
#define TTS_TUNED_STANDARDIZE
#define TTS_TUNED_LOOK_UP
#define TTS_TUNED_LEAKY
#define TTS_TUNED_ADD
#define TTS_TUNED_RADIX4_PASS
#if TTS_BINS > TTS_HOP /* it skips only high bins */
#define TTS_TUNED_JOIN_BINS
#endif
#define TTS_TUNED_OVERLAP
#define TTS_TUNED_FINISH

/* MULSH. */
TTS_INLINE int32_t tts_scale(int32_t value, int32_t factor) {
    return (int32_t)((int64_t)value * (int32_t)((uint32_t)factor << 16) >> 32);
}

/* GCC may keep a value in the accumulator. Clang has no name for it. */
#ifdef __clang__
#define TTS_MAC16_CLOBBERS "memory"
#else
#define TTS_MAC16_CLOBBERS "memory", "acc"
#endif

/* Runs `body`, of at most 256 bytes, as often as the operand `turns` says, which may be zero. */
#define TTS_LOOP(turns, body) "loopnez %[" #turns "], 9f\n" body "9:\n"

#endif
#endif

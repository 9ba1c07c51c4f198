/* Fixed-point arithmetic. A core may compute these its own way, but never to another result. */
#ifndef TTS_MATH_H
#define TTS_MATH_H

#include "tts_model.h"

#define TTS_PRAGMA_TEXT(words) #words

/* Unrolls the loop that follows. GCC 7 has no such pragma. */
#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 8)
#define TTS_UNROLLED(turns) _Pragma(TTS_PRAGMA_TEXT(GCC unroll turns))
#else
#define TTS_UNROLLED(turns)
#endif

/* Clang unrolls even at -O2. For these loops that takes kilobytes of flash, and gains little. */
#ifdef __clang__
#define TTS_NOT_UNROLLED _Pragma("nounroll")
#else
#define TTS_NOT_UNROLLED
#endif

#ifndef TTS_TUNED_SCALE
/* value * factor / 65536, rounded down. The factor is within int16. */
TTS_INLINE int32_t tts_scale(int32_t value, int32_t factor) {
#if UINTPTR_MAX > UINT32_MAX
    return (int32_t)((int64_t)value * factor >> 16);
#else
    return (value >> 16) * factor + (((value & 0xFFFF) * factor) >> 16);
#endif
}
#endif

#ifndef TTS_TUNED_SCALE_ADD
TTS_INLINE int32_t tts_scale_add(int32_t value, int32_t factor, int32_t addend) {
    return tts_scale(value, factor) + addend;
}
#endif

#ifndef TTS_TUNED_SATURATE
TTS_INLINE int32_t tts_saturate(int32_t value) {
    return value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value;
}
#endif

#ifndef TTS_SHIFT_AND_SATURATE
/* The shift is a literal number. */
#define TTS_SHIFT_AND_SATURATE(value, shift) tts_saturate((value) >> (shift))
#endif

TTS_INLINE int32_t tts_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

TTS_INLINE int32_t tts_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

TTS_INLINE int32_t tts_clamp(int32_t value, int32_t low, int32_t high) {
    return tts_min(tts_max(value, low), high);
}

#endif

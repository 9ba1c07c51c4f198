/* 32-bit RISC-V with a multiplier, such as the ESP32-C3. */
#ifndef TTS_CORE_RV32_H
#define TTS_CORE_RV32_H

#if defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e)
#define TTS_KERNELS "rv32"
#define TTS_CORE_RV32
#define TTS_TUNED_SCALE
#define TTS_TUNED_SATURATE
#define TTS_TUNED_MULTIPLY
#define TTS_TUNED_RESCALE
#define TTS_TUNED_DEPTHWISE
#define TTS_TUNED_MOMENTS
#define TTS_TUNED_STANDARDIZE
#define TTS_TUNED_LOOK_UP
#define TTS_TUNED_RADIX4_PASS
#define TTS_SCALAR_LOOPS

/* One MULH replaces six instructions. */
TTS_INLINE int32_t tts_scale(int32_t value, int32_t factor) {
    int32_t result;
    __asm__("mulh %0, %1, %2" : "=r"(result) : "r"(value), "r"(factor * 65536));
    return result;
}

TTS_INLINE int32_t tts_saturate(int32_t value) {
    const bool fits = (uint32_t)value + 32768 < 65536;
    return __builtin_expect(fits, 1) ? value : (value >> 31) ^ INT16_MAX;
}

#endif
#endif

/* What the Arm cores have in common. */
#ifndef TTS_CORE_ARM_H
#define TTS_CORE_ARM_H

/* GCC 7 believes that a function whose body is all assembly changes no register (its bug 85593),
 * unless that function is compiled without -fipa-ra. */
#if defined(__clang__) || __GNUC__ >= 11
#define TTS_AS_WRITTEN no_stack_protector
#else
#define TTS_AS_WRITTEN optimize("no-stack-protector", "no-ipa-ra")
#endif

/* Position-independent firmware may keep its data's address in r9, where an interrupt handler
 * expects to find it at any moment. So it is not enough to save and restore it. */
#ifdef __PIC__
#define TTS_KEEP_R9
#endif

/* A function that is all assembly, and may use every register. Operands and clobbers would not do:
 * r7 can be the frame pointer, and at -Os GCC withholds r8 to r11 from Thumb-1. */
#define TTS_ASSEMBLY __attribute__((naked, noinline, no_instrument_function, TTS_AS_WRITTEN))
#define TTS_IN_REGISTER __attribute__((unused))

/* A macro's value, as assembly text. */
#define TTS_NUMERAL(macro) TTS_TEXT(macro)
#define TTS_TEXT(value) #value

#ifdef __thumb2__
#define TTS_TUNED_SATURATE
#define TTS_TUNED_CLIP

/* `shift` is the text of an optional shift operand. GCC has no built-in for this before 10. */
#define TTS_SSAT(value, bits, shift)                                                               \
    __extension__({                                                                                \
        int32_t saturated_;                                                                        \
        __asm__("ssat %0, #" #bits ", %1" shift : "=r"(saturated_) : "r"(value));                  \
        saturated_;                                                                                \
    })
#define TTS_SHIFT_AND_SATURATE(value, shift) TTS_SSAT(value, 16, ", asr #" #shift)

TTS_INLINE int32_t tts_saturate(int32_t value) {
    return TTS_SSAT(value, 16, "");
}

TTS_INLINE int32_t tts_clip(int32_t sample) {
    return TTS_SSAT(sample, 26, "");
}
#endif

#endif

/* Kernels for Helium, the vector extension of the Cortex-M55. They use no floating point. */
#ifndef TTS_CORE_HELIUM_H
#define TTS_CORE_HELIUM_H

#if defined(__ARM_FEATURE_MVE) && defined(__ARMEL__)
#define TTS_CORE_HELIUM
#define TTS_KERNELS "helium"

#define TTS_TUNED_PREPARE
#define TTS_TUNED_MULTIPLY
#define TTS_TUNED_RESCALE
#define TTS_TUNED_DEPTHWISE
#define TTS_TUNED_MOMENTS
#define TTS_TUNED_STANDARDIZE
#define TTS_TUNED_LOOK_UP
#define TTS_TUNED_LEAKY
#define TTS_TUNED_ADD
#if TTS_BINS > TTS_HOP /* it skips only high bins */
#define TTS_TUNED_JOIN_BINS
#endif
#define TTS_TUNED_FIRST_PASS
#define TTS_TUNED_RADIX4_PASS
#define TTS_TUNED_OVERLAP
#define TTS_TUNED_FINISH

/* Loops in assembly, which GCC would not make free of overhead. All count in lr, from a number
 * above zero. The last takes eight int16 a turn, and masks the lanes past the count. */
#define TTS_REPEAT(count, body) "dls lr, %[" #count "]\n1:\n" body "le lr, 1b\n"
#define TTS_REPEAT_LR(body) "dls lr, lr\n1:\n" body "le lr, 1b\n"
#define TTS_BY_EIGHTS(count, body) "dlstp.16 lr, %[" #count "]\n1:\n" body "letp lr, 1b\n"
#define TTS_LOOP_CLOBBERS "lr", "q0", "q1", "q2", "q3", "memory"

#endif
#endif

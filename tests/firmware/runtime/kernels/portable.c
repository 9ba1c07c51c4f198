/* The portable kernels under other names, to link beside a core's tuned ones. */
#define TTS_PORTABLE
#undef __AVX2__ /* and on the host, the plain product beside the vectorised one */
#include "portable.h"

#define tts_prepare portable_prepare
#define tts_multiply portable_multiply
#define tts_rescale portable_rescale
#define tts_depthwise portable_depthwise
#define tts_moments portable_moments
#define tts_standardize portable_standardize
#define tts_look_up portable_look_up
#define tts_leaky portable_leaky
#define tts_add portable_add
#define tts_spectrum portable_spectrum
#define tts_first_pass portable_first_pass
#define tts_radix4_pass portable_radix4_pass
#define tts_last_passes portable_last_passes
#define tts_mend_edge portable_mend_edge
#define tts_join_bins portable_join_bins
#define tts_overlap portable_overlap
#define tts_finish portable_finish
#include "tts_kernels.c"
#include "tts_spectral.c"

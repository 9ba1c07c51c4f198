#include "tts_kernels.h"
#include "tts_spectral.h"

#define DECLARE_PORTABLE(name) __typeof__(tts_##name) portable_##name
DECLARE_PORTABLE(prepare);
DECLARE_PORTABLE(multiply);
DECLARE_PORTABLE(rescale);
DECLARE_PORTABLE(depthwise);
DECLARE_PORTABLE(moments);
DECLARE_PORTABLE(standardize);
DECLARE_PORTABLE(look_up);
DECLARE_PORTABLE(leaky);
DECLARE_PORTABLE(add);
DECLARE_PORTABLE(spectrum);
DECLARE_PORTABLE(first_pass);
DECLARE_PORTABLE(last_passes);
DECLARE_PORTABLE(overlap);
DECLARE_PORTABLE(finish);

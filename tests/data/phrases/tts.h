/* As much of the engine's header as the reader and the phrases use. */
#ifndef TTS_H
#define TTS_H

#include <stddef.h>
#include <stdint.h>

enum tts_error { TTS_ERROR_ARGUMENT = -1, TTS_ERROR_COUNT = -2 };
typedef struct tts_state tts_t;
typedef struct tts_options tts_options_t;

#endif

/* A port's audio output, and what all I2S outputs share. */
#ifndef TTS_PORT_AUDIO_H
#define TTS_PORT_AUDIO_H

#include "app.h"
#include "tts_i2s_frames.h"

/* The most of the voice's samples that the output's buffers hold. */
extern const uint16_t tts_audio_latency;

/* Starts the output, which from then on pulls audio from `app`. */
void tts_audio_start(tts_app_t *app);

/* Pulls one block as TTS_I2S_FRAMES frames at TTS_I2S_RATE. */
void tts_i2s_pull(tts_app_t *app, uint32_t *frames);

#endif

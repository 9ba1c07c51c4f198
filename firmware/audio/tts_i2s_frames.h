/* Turns the voice's samples into I2S frames, a block at a time. */
#ifndef TTS_I2S_FRAMES_H
#define TTS_I2S_FRAMES_H

#include "tts.h"
#include "tts_i2s_filter.h"

/* 1, 2 or 4 times the voice's rate: the MAX98357A takes 44.1 and 48 kHz, but not half of them. */
#define TTS_I2S_RATE (TTS_I2S_FILTER_UP * TTS_SAMPLE_RATE)
#define TTS_I2S_TAPS TTS_I2S_FILTER_TAPS
/* The voice's samples in a block, and the frames that they become. */
#define TTS_AUDIO_BLOCK 64
#define TTS_I2S_FRAMES (TTS_I2S_FILTER_UP * TTS_AUDIO_BLOCK)

/* Start it as all zeros. */
typedef struct {
    int16_t window[TTS_I2S_TAPS - 1 + TTS_AUDIO_BLOCK];
} tts_i2s_stream_t;

/* Returns where the next TTS_AUDIO_BLOCK samples go. */
static inline int16_t *tts_i2s_input(tts_i2s_stream_t *stream) {
    return stream->window + TTS_I2S_TAPS - 1;
}

/* Turns those samples into TTS_I2S_FRAMES frames. Both halves of a frame are equal, so the order in
 * which a chip sends them does not matter. */
static inline void tts_i2s_frames(tts_i2s_stream_t *stream, uint32_t *frames) {
    for (int32_t i = 0; i < TTS_AUDIO_BLOCK; i++) {
        TTS_UNROLL_FILTER
        for (int32_t phase = 0; phase < TTS_I2S_FILTER_UP; phase++) {
            const int16_t sample = tts_filter_output(&tts_i2s_filter, stream->window + i, phase);
            *frames++ = (uint32_t)(uint16_t)sample * 0x10001u;
        }
    }
    for (int32_t i = 0; i < TTS_I2S_TAPS - 1; i++) {
        stream->window[i] = stream->window[TTS_AUDIO_BLOCK + i];
    }
}

#endif

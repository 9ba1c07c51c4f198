/* The firmware application: takes text or ids over serial and speaks them. A port is:
 *
 *     static tts_app_t app;
 *     tts_app_init(&app, &board);
 *     start_audio();            // whose interrupt or task calls tts_app_pull
 *     for (;;) tts_app_poll(&app);
 *
 * and the functions of board.h. tts_app_t holds all the state, the arena and the audio buffer
 * included, so a port needs only a few milliseconds of audio buffers of its own. */
#ifndef TTS_APP_H
#define TTS_APP_H

#include "app_state.h"
#include "board.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets up a silent application, and copies `board`. Call it before audio starts. */
void tts_app_init(tts_app_t *app, const tts_board_t *board);

/* Serves the serial channels, computes at most one block of audio, and yields. */
void tts_app_poll(tts_app_t *app);

/* Returns whether anything is queued or still playing. */
bool tts_app_busy(const tts_app_t *app);

/* Gives exactly `count` mono samples at TTS_SAMPLE_RATE, silence where there is no speech. Call it
 * without a break from start-up on, at the pace of the output, for at most 20 ms at a time.
 * It only copies, and may interrupt tts_app_poll: call it from one interrupt or task, on any
 * core. It runs from flash. For I2S, put each sample in both stereo slots. */
void tts_app_pull(tts_app_t *app, int16_t *pcm, size_t count);

/* The same for a DAC or PWM: levels from 0 to `top`, idling at the middle. The first samples after
 * start-up rise slowly from 0, so that the speaker does not pop. */
void tts_app_pull_levels(tts_app_t *app, uint16_t *levels, size_t count, uint16_t top);

#ifdef __cplusplus
}
#endif

#endif

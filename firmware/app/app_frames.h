/* The framed protocol: one answer to each request, and nothing unasked. */
#ifndef TTS_APP_FRAMES_H
#define TTS_APP_FRAMES_H

#include "app_state.h"

/* Answers the frame that lies in the channel's input. */
void tts_frames_answer(tts_app_t *app, unsigned channel, size_t size);

#endif

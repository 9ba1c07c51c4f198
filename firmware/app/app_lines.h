/* Plain lines, for a serial monitor or another microcontroller. */
#ifndef TTS_APP_LINES_H
#define TTS_APP_LINES_H

#include "app_state.h"

/* Answers the line that lies in the channel's input. */
void tts_lines_answer(tts_app_t *app, unsigned channel, tts_wire_event_t event, size_t size);

/* Tells the client about a job that has ended, if one has. */
void tts_lines_report_job(tts_app_t *app);

/* Say that lines may have been lost, or that answers were. */
void tts_lines_report_overflow(tts_wire_t *wire);
void tts_lines_report_unsent(tts_wire_t *wire);

#endif

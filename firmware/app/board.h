/* What a port gives the application: a description of the board and five functions.
 * The application calls them from tts_app_poll only. None may wait, except tts_board_yield.
 *
 * One poll computes for a few milliseconds. Meanwhile an interrupt, DMA or a driver must keep
 * receiving bytes, and must keep taking audio with tts_app_pull (see app.h). */
#ifndef TTS_BOARD_H
#define TTS_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TTS_BOARD_MAX_CHANNELS 2

typedef struct {
    const char *output;      /* such as "i2s" or "pwm"; NULL if the port never pulls audio */
    uint32_t clock_hz;       /* the rate of tts_board_cycles; 0 if it counts instructions */
    uint16_t input_bytes;    /* what a channel holds between polls; the host sends no more. >= 64 */
    uint16_t output_samples; /* the most that can lie between tts_app_pull and the speaker */
    uint8_t channels;        /* serial channels: 1, or 2 for a UART and USB */
    /* For each channel that drops bytes once its buffer is full: how many it is sure to hold.
     * 0 if it never drops any. Plain lines have no CRC, so this is how their loss is noticed. */
    uint16_t safe_bytes[TTS_BOARD_MAX_CHANNELS];
} tts_board_t;

/* Takes up to `capacity` bytes that have arrived. Returns how many. */
size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity);

/* Sends as many of the bytes as fit now, unchanged. Returns how many, which may be 0 for as long as
 * nobody listens. */
size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count);

/* Milliseconds from any start. It may wrap. */
uint32_t tts_board_millis(void);

/* A count at clock_hz that wraps at 2^32. Microseconds times the clock in MHz will do. */
uint32_t tts_board_cycles(void);

/* Ends every poll: feed the watchdog and let other tasks run. If `idle`, there was nothing to do,
 * and the port may sleep until an interrupt, or for up to 10 ms. */
void tts_board_yield(bool idle);

#ifdef __cplusplus
}
#endif

#endif

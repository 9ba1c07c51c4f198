/* One serial channel: finds frames and lines in the bytes that arrive, and holds what goes out. */
#ifndef TTS_APP_WIRE_H
#define TTS_APP_WIRE_H

#include "app_protocol.h"
#include "board.h"
#include "tts.h"

/* The longest line: a text, or three digits and a separator for each id; and some to spare. */
#define TTS_WIRE_INPUT_BYTES                                                                       \
    ((4 * TTS_MAX_TOKENS > TTS_TEXT_BYTES ? 4 * TTS_MAX_TOKENS : TTS_TEXT_BYTES) + 32)
/* The longest answer, framed: a block of 256 samples, or an utterance's ids. */
#define TTS_WIRE_OUTPUT_BYTES ((TTS_MAX_TOKENS > 2 * 256 ? TTS_MAX_TOKENS : 2 * 256) + 32)

typedef struct {
    uint8_t input[TTS_WIRE_INPUT_BYTES + 1]; /* with room to end a text */
    uint8_t output[TTS_WIRE_OUTPUT_BYTES];
    size_t received; /* stops at one more than the input holds */
    size_t written;
    size_t sent;
    size_t code_at; /* the open COBS block's length byte */
    uint32_t crc;   /* of the open frame */
    uint32_t heard_ms;
    size_t backlog;   /* bytes taken since the channel was last seen empty */
    bool overflowing; /* so many that it may have dropped some */
    bool damaged;     /* bytes may be missing from the line that is arriving */
    uint32_t unsent;  /* answers to lines that did not fit the output */
} tts_wire_t;

typedef enum {
    TTS_WIRE_NOTHING,
    TTS_WIRE_FRAME,
    TTS_WIRE_LINE,
    TTS_WIRE_LONG_LINE,
    TTS_WIRE_DAMAGED_LINE
} tts_wire_event_t;

/* Continues zlib's CRC-32, which starts from 0. */
uint32_t tts_wire_crc(uint32_t crc, uint8_t byte);

/* Reads a little-endian number of up to four bytes. */
uint32_t tts_wire_number(const uint8_t *bytes, size_t size);

/* Takes one byte. When it ends a line or a sound frame, that is the first `*size` bytes of `input`
 * until the next call, without its line end or CRC. */
tts_wire_event_t tts_wire_take(tts_wire_t *wire, uint8_t byte, size_t *size);

/* Counts a byte before it is taken. Returns true if it is the first past the channel's safe_bytes.
 * A gap may then lie anywhere up to the next tts_wire_caught_up, and just after that. */
bool tts_wire_count_byte(tts_wire_t *wire, size_t safe_bytes);

/* Notes that the channel has no more bytes waiting. */
void tts_wire_caught_up(tts_wire_t *wire);

/* Forgets a frame or a damaged line that was cut short, which would spoil the line after it. */
void tts_wire_time_out(tts_wire_t *wire);

/* Build a frame in place of the output. It stays there once sent, so that it can be sent again. */
void tts_wire_open_frame(tts_wire_t *wire);
void tts_wire_put(tts_wire_t *wire, uint32_t number, size_t size);
void tts_wire_close_frame(tts_wire_t *wire);

/* Adds text to the output, or returns false if that is full. */
bool tts_wire_print(tts_wire_t *wire, const char *text, size_t size);

/* Sends what the board takes now. Returns whether it took anything. */
bool tts_wire_flush(tts_wire_t *wire, unsigned channel);

#endif

/* Speech of several utterances: a text to read, or a phrase whose ids the host has worked out. */
#ifndef TTS_PASSAGE_H
#define TTS_PASSAGE_H

#include "tts_ids.h"
#include "tts_text_config.h"
#if TTS_HAS_READER
#include "tts_reader.h"

/* Points `reading` at this build's tables. As a constant, its pointers would take RAM in
 * position-independent code. */
void tts_load_reading(tts_reading_t *reading);

/* Holds an utterance while it is read, and may hold anything between two. */
typedef struct {
    tts_reading_t reading;
    tts_reader_t reader;
} tts_workspace_t;
#else
typedef char tts_workspace_t;
#endif

/* Recorded symbols are never these ids, which mark places among them. */
enum {
    TTS_RECORDED_PAUSE = TTS_ID_PAD, /* then milliseconds in three bytes, the lowest first */
    TTS_RECORDED_END = TTS_ID_END
};

typedef struct {
    const uint8_t *recorded; /* NULL for a text */
#if TTS_HAS_READER
    tts_bookmark_t bookmark;
    bool is_reading; /* the workspace is in use */
#endif
#if TTS_FILLED_BYTES
    char filled[TTS_FILLED_BYTES]; /* a phrase's text, with its values written in */
#endif
} tts_passage_t;

#define TTS_PASSAGE_BUSY (-1)

/* `joins` lets whole sentences share an utterance. */
void tts_passage_open_text(tts_passage_t *passage, const char *text, bool joins);

/* Does about a word's work on the next utterance, whose ids go to `ids` if `capacity` allows.
 * Returns TTS_PASSAGE_BUSY, or else sets the silence that comes first and returns the count of ids,
 * which is 0 at the end. */
int tts_passage_step(tts_passage_t *passage, tts_workspace_t *workspace, uint8_t *ids,
                     size_t capacity, uint32_t *pause_ms);

#endif

/* Walks a text a step at a time: its lines, the user's pronunciations, and then the rules. */
#ifndef TTS_SCANNER_H
#define TTS_SCANNER_H

#include "tts_lines.h"
#include "tts_spoken.h"

/* The room that a step's spoken text needs: enough for the wordiest amount of 15 digits. */
#define TTS_SCANNED_BYTES 176

typedef struct {
    const tts_reading_t *reading;
    const char *at;
    const char *stop;    /* NULL, or a place that no rule may read past */
    tts_spoken_t spoken; /* the last step's length, flags and pause */
    tts_lines_t lines;
    uint32_t skipped;    /* characters that could not be said */
    bool has_word;       /* in the last step's sentence */
    bool ends_paragraph; /* the last step does */
    bool drops_space;
    bool is_within_step;
} tts_scanner_t;

void tts_scanner_start(tts_scanner_t *scanner, const tts_reading_t *reading, const char *at);

/* Reads the step at `scanner->at`, which is not the terminator, into TTS_SCANNED_BYTES of `text`.
 * The texts of a sentence's steps join up as in print. A line's end is a sentence's too.
 * Returns false after a slice of a long step: then call it again, with the same `text`. */
bool tts_scan(tts_scanner_t *scanner, char *text);

#endif

/* Tells the line breaks that end a heading, an item or a log line from those that only wrap. */
#ifndef TTS_LINES_H
#define TTS_LINES_H

#include "tts_reading.h"

typedef struct {
    const char *end;       /* the next break that counts, or NULL if none is known yet */
    const char *searched;  /* there is no such break before this */
    const char *start;     /* of the line that `searched` is in, as far back as can be seen */
    const char *prose_end; /* the text up to here is known to be sentences */
    bool starts_within;    /* `start` is in the middle of its line */
    bool is_heading;
} tts_lines_t;

/* Starts at any place in a text. Returns the place after a bullet that stands there. */
const char *tts_lines_start(tts_lines_t *lines, const char *at);

/* Looks for `lines->end` up to `sight` bytes after `at`. It judges one break a call, and returns
 * whether the search is over. */
bool tts_lines_search(tts_lines_t *lines, const char *joiners, const char *at, ptrdiff_t sight);

/* Passes `lines->end`. Returns the place of the next line's words, or its end if it is blank. */
const char *tts_lines_next(tts_lines_t *lines, bool *is_blank);

#endif

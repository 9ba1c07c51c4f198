/* Turns written text into spoken words and punctuation, a step at a time, by compiled rules. */
#ifndef TTS_SPOKEN_H
#define TTS_SPOKEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The least and the most room that a step can use for its text, the terminator included. */
#define TTS_SPOKEN_MIN 48
#define TTS_SPOKEN_MAX 256
/* A step looks at no more than this many bytes on either side of where it starts. */
#define TTS_SPOKEN_SIGHT 128

/* Spoken text is letters, spaces, ' and - inside words, the marks .,;:!?()" and these four. */
#define TTS_SPOKEN_LETTER_A '@' /* the letter, where "A" is the article */
#define TTS_SPOKEN_DASH '_'
#define TTS_SPOKEN_OPEN_QUOTE '<'
#define TTS_SPOKEN_CLOSE_QUOTE '>'

enum {
    TTS_SPOKEN_SENTENCE = 1, /* a sentence ends after this step */
    TTS_SPOKEN_PAUSE = 2,    /* the text asks for `pause_ms` of silence */
    TTS_SPOKEN_OPENS = 4,    /* a bracket or quote: drop the space that the next text starts with */
    TTS_SPOKEN_SKIPPED = 8,  /* the step passed over characters that cannot be said */
    TTS_SPOKEN_DOUBT = 16,   /* a date that could also have its day first */
    TTS_SPOKEN_SAW_END = 32  /* the step looked at the terminator, so more text could change it */
};

#define TTS_SPOKEN_DEPTH 32

typedef struct {
    uint16_t resume; /* an address in the rules */
    int16_t at;
    uint16_t length;
    uint16_t flags;
} tts_saved_t;

/* A step in progress. Private. */
typedef struct {
    uint8_t entry;      /* which of the table's two rules is being tried */
    uint8_t depth;      /* of the stack */
    uint8_t first_size; /* of the step's first character; 0 if it has none */
    uint8_t folded;     /* the symbol of `code`, kept since many rules try the same place */
    bool saw_end;
    uint32_t code;
    const uint8_t *rules, *next;
    const uint8_t *source; /* where the step starts; `at`, `first` and `last` count from it */
    char *text;
    int at, first, last;
    unsigned length, room; /* a length of `room` means that the text did not fit */
    unsigned flags, work;
    tts_saved_t stack[TTS_SPOKEN_DEPTH];
} tts_matcher_t;

typedef struct {
    /* Set by the caller. */
    const uint8_t *rules; /* one language's table */
    const char *start;    /* rules look back no further, and take this for a sentence's start */
    /* NULL, or a place past the step's start where the rules stop. On white space it is the end of
     * the text to them; on anything else, a word that they cannot see. */
    const char *fence;
    char *text;      /* receives what is spoken, terminated */
    size_t capacity; /* of `text`, from TTS_SPOKEN_MIN. What is too long is read in pieces */
    /* Set by each step. */
    size_t length;
    uint16_t pause_ms;
    uint8_t flags;
    tts_matcher_t matcher;
} tts_spoken_t;

/* Reads one word, mark, number with its unit, date or the like at `at`, after any spaces. Returns
 * where the next step starts, which is past `at` unless that is the terminator. Any bytes are safe.
 * Line ends count as spaces.
 *
 * The texts of a sentence's steps join up as in print: " It", " is", " seven oh five", ".". A text
 * may be empty. */
const char *tts_spoken_step(tts_spoken_t *spoken, const char *at);

/* The same in short slices: after tts_spoken_start, tts_spoken_work returns NULL until it returns
 * what tts_spoken_step would. Between calls, leave `spoken` and its text alone. */
void tts_spoken_start(tts_spoken_t *spoken, const char *at);
const char *tts_spoken_work(tts_spoken_t *spoken);

#endif

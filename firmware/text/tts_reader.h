/* Reads a text into utterances, about a word a call.
 *
 * An utterance depends on nothing before its first byte. That is why a bare pointer can carry a
 * reading on, and why tts_text_ids, tts_say and the host all give the same ids. */
#ifndef TTS_READER_H
#define TTS_READER_H

#include "tts_scanner.h"

#define TTS_WORDS_BYTES 528
#define TTS_PLACES_AHEAD 12

/* What lasts from one utterance to the next. */
typedef struct {
    const char *at;
    uint32_t skipped;   /* characters that could not be said */
    uint16_t gap_ms;    /* the usual silence before the next utterance */
    bool ends_sentence; /* the last utterance does */
    bool joins;         /* whole sentences share an utterance while they fit */
} tts_bookmark_t;

/* A place between two steps. */
typedef struct {
    const char *source;
    uint32_t skipped; /* before it */
    uint32_t words;   /* its offset in the spoken text */
} tts_position_t;

typedef struct {
    tts_scanner_t scanner;
    tts_bookmark_t *bookmark;
    uint8_t *ids;
    size_t capacity;
    size_t count; /* goes on past the capacity */
    /* The rules run a few words ahead of the lexicon, which needs to see what follows. */
    size_t length;
    size_t pronounced;
    tts_position_t ahead[TTS_PLACES_AHEAD]; /* a ring of the places between the two */
    uint8_t first_ahead;
    uint8_t count_ahead;
    uint8_t ending;       /* why the rules have stopped, if they have */
    tts_position_t first; /* before the sentence's first word */
    tts_position_t end;   /* where they stopped */
    tts_position_t cut;   /* the best place so far to end an utterance that grows too long */
    size_t cut_count;
    uint8_t cut_rank;
    uint32_t unsaid;   /* words that the lexicon could not say */
    uint32_t pause_ms; /* before the utterance */
    bool is_pause_asked;
    bool wants_space;
    uint8_t flags; /* of all steps together */
    char words[TTS_WORDS_BYTES];
} tts_reader_t;

/* Starts on the utterance at the bookmark. Its ids go to `ids`, as far as `capacity` allows. */
void tts_reader_start(tts_reader_t *reader, const tts_reading_t *reading, tts_bookmark_t *bookmark,
                      uint8_t *ids, size_t capacity);

/* Returns true once the utterance is read, and the bookmark is past it. Then `count`, `pause_ms`
 * and `words` describe it. A count of 0 is the end of the text, which may still have a pause. */
bool tts_reader_step(tts_reader_t *reader);

/* Takes all the steps that are left. */
void tts_reader_finish(tts_reader_t *reader);

#endif

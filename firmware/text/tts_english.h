/* English words in their context: capitals, acronyms, compounds, weak forms and heteronyms. */
#ifndef TTS_ENGLISH_H
#define TTS_ENGLISH_H

#include "tts_dictionary.h"

/* A word's note is its kind, with these flags. A function word is one that misaki tags as such. */
enum { TTS_NOTE_KIND = 63, TTS_NOTE_FUNCTION_WORD = 64, TTS_NOTE_HAS_PLACES = 128 };

/* The tables have further kinds, which only their weights for heteronyms tell apart. */
typedef enum {
    TTS_KIND_OTHER,
    TTS_KIND_NOUN_OR_VERB, /* heteronyms, by their first and second readings */
    TTS_KIND_RARE_NOUN_OR_VERB,
    TTS_KIND_ADJECTIVE_OR_VERB,
    TTS_KIND_PLURAL_OR_VERB,
    TTS_KIND_RARE_PLURAL_OR_VERB,
    TTS_KIND_TWO_MEANINGS,
    TTS_KIND_STOP,
    TTS_KIND_COMMA,
    TTS_KIND_QUOTE,
    TTS_KIND_NAME,
    TTS_KIND_LABEL, /* a noun that a letter may follow */
    TTS_KIND_ADVERB,
    TTS_KIND_CONJUNCTION,
    TTS_KIND_BE,
    TTS_KIND_TO
} tts_kind_t;

/* Says `word`, which is in `text` and has only ASCII. */
void tts_english_say(const tts_tables_t *tables, const char *text, tts_token_t word,
                     tts_place_t place, tts_sounds_t *said);

bool tts_changes_before_vowel(tts_token_t word);

/* The place of a word that comes before these sounds. */
tts_place_t tts_place_before(const tts_sounds_t *said);

tts_token_t tts_token_before(const char *text, tts_token_t token);
bool tts_is_in_capitals(tts_token_t word);
uint8_t tts_note_of(const tts_tables_t *tables, tts_token_t word, tts_key_t key);

/* Whether the words around a heteronym call for its second reading. */
bool tts_takes_second_reading(const tts_tables_t *tables, const char *text, tts_token_t word,
                              int kind);

#endif

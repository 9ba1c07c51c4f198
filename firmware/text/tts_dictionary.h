/* English words to sounds. Decision trees guess each word, and hashed tables correct the guesses
 * without storing any spelling. docs/lexicon.md describes the format. Case never matters here. */
#ifndef TTS_DICTIONARY_H
#define TTS_DICTIONARY_H

#include "tts_sounds.h"
#include "tts_tokens.h"

enum {
    TTS_LETTER_COUNT = 27, /* the apostrophe, then a to z */
    TTS_OUTCOME_COUNT = 127,
    TTS_RUNNER_UP_COUNT = 6,
    TTS_CORRECTION_LEVELS = 5
};

typedef enum {
    TTS_SECTION_NOTES,
    TTS_SECTION_WEIGHTS,
    TTS_SECTION_LETTER_NAMES,
    TTS_SECTION_FORMS,
    TTS_SECTION_NOT_SPELLED,
    TTS_SECTION_CORRECTIONS,
    TTS_SECTION_TREES = TTS_SECTION_CORRECTIONS + TTS_CORRECTION_LEVELS,
    TTS_SECTION_COUNT = TTS_SECTION_TREES + TTS_LETTER_COUNT
} tts_section_t;

/* What is looked up about a word. It is hashed with the spelling. */
typedef enum {
    TTS_KEY_PLAIN,
    TTS_KEY_BEFORE_VOWEL, /* this one and the next are a tts_place_t */
    TTS_KEY_AT_PHRASE_END,
    TTS_KEY_CAPITALIZED,
    TTS_KEY_CAPITALS,
    TTS_KEY_SHOUTED, /* in capitals, among other words in capitals */
    TTS_KEY_SECOND_READING,
    TTS_KEY_PREFIX, /* before a hyphen */
    TTS_KEY_WHOLE,  /* a compound or a possessive that is not the sum of its parts */
    TTS_KEY_SUFFIX
} tts_key_t;

/* The head of the tables. Numbers of several bytes are big-endian. */
typedef struct {
    uint8_t sections[TTS_SECTION_COUNT][3];
    uint8_t longest_acronym[2]; /* in lower case and in capitals: no longer is spelled by default */
    uint8_t clusters[2][TTS_LETTER_COUNT][4]; /* a bit for each consonant that can follow another,
                                                 at the start of a word and at its end */
    uint8_t outcomes[TTS_OUTCOME_COUNT][2];   /* the sounds of one letter; outcome 0 has none */
    /* What is likeliest where a tree is wrong: by its guess, or by letter if that was silence. */
    uint8_t runners_up[TTS_OUTCOME_COUNT + TTS_LETTER_COUNT][TTS_RUNNER_UP_COUNT];
    uint8_t code_counts[16]; /* a canonical Huffman code for corrections */
    uint8_t code_values[256];
} tts_tables_t;

/* Each is its count of letters. */
typedef enum { TTS_ENDING_NONE, TTS_ENDING_S, TTS_ENDING_ED, TTS_ENDING_ING } tts_ending_t;

/* 1 to 26, or 0 for an apostrophe or a hyphen. @ is the letter A. */
static inline int tts_letter_number(char c) {
    return c < 'A' ? c == '@' : c & 31;
}

static inline bool tts_is_vowel_letter(int number) {
    return 0x2208222 >> number & 1; /* a e i o u y */
}

uint32_t tts_mix(uint32_t hash, uint32_t more);
uint32_t tts_hash_word(tts_token_t word, uint32_t seed);

/* The byte that the notes or the weights have for `hash`, or 0. */
uint8_t tts_look_up_byte(const tts_tables_t *tables, tts_section_t section, uint32_t hash);

/* Whether a word that looks like an acronym is said as a word. */
bool tts_is_not_spelled(const tts_tables_t *tables, tts_token_t word, tts_key_t key);

/* These add sounds to `said`, and so put them before those already there. */
void tts_add_sound(tts_sounds_t *said, int sound);
void tts_add_word(const tts_tables_t *tables, tts_token_t word, tts_sounds_t *said);
void tts_add_letter_name(const tts_tables_t *tables, char letter, tts_sounds_t *said);
/* Returns false if the word has no such form. */
bool tts_add_form(const tts_tables_t *tables, tts_token_t word, tts_key_t key, tts_sounds_t *said);

/* Puts an ending on the word whose last sound is `said->sounds[last]`. */
void tts_inflect(tts_sounds_t *said, int last, tts_ending_t ending);

#endif

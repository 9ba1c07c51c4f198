#include "tts_dictionary.h"

#include <stddef.h>

/* A correction says how many letters to pass, and what to do with the next: keep the tree's guess,
 * take a runner-up (1 to 6), or read its sounds from the bits that follow. */
enum { TTS_CHOICE_KEEP = 0, TTS_CHOICE_LITERAL = 7, TTS_PASS_SHIFT = 3, TTS_MORE_FOLLOW = 128 };
enum { TTS_SOUND_BITS = 7 };

/* A hashed table starts with its count of buckets (16 bits), check bits (8) and seed (8), and where
 * each bucket starts (24 bits). A bucket has its count of entries, their sorted hashes as
 * Rice-coded gaps, and then their corrections. */
enum { TTS_TABLE_HEAD_BITS = 32, TTS_BUCKET_BITS = 5, TTS_ENTRY_COUNT_BITS = 6 };

/* What a tree may ask about a letter. Words are read from the right, so later sounds are known. */
enum {
    TTS_REACH = 4, /* the first features are the letters within this reach */
    TTS_ASK_LETTER_TYPES = 2 * TTS_REACH + 1, /* two on each side: consonant, vowel or none */
    TTS_ASK_SYLLABLES_BEFORE = TTS_ASK_LETTER_TYPES + 4,
    TTS_ASK_VOWELS_AFTER,
    TTS_ASK_NEXT_STRESS,
    TTS_ASK_VOWELS_TO_PRIMARY,
    TTS_ASK_NEXT_SOUND,
    TTS_ASK_SOUND_AFTER_NEXT,
    TTS_ASK_NEXT_VOWEL,
    TTS_ASK_NEXT_IS_SILENT,
    TTS_ASK_FIRST_LETTER,
    TTS_ASK_LAST_LETTER,
    TTS_ASK_POSITION,
    TTS_FEATURE_COUNT
};
enum { TTS_NO_LETTER = TTS_LETTER_COUNT, TTS_LEAF = 128 };

typedef struct {
    const uint8_t *data; /* NULL for a word that has no corrections */
    uint32_t at;
} tts_bits_t;

/* 1 to 24 bits. The trees come last in the tables, so the bytes read beyond them exist. */
static uint32_t tts_take_bits(tts_bits_t *in, uint32_t count) {
    const uint8_t *p = in->data + in->at / 8;
    uint32_t next = (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
    next <<= in->at % 8;
    in->at += count;
    return next >> (32 - count);
}

static uint32_t tts_three_bytes(const uint8_t *p) {
    return (uint32_t)p[0] << 16 | (uint32_t)p[1] << 8 | p[2];
}

static const uint8_t *tts_section(const tts_tables_t *tables, int section) {
    return (const uint8_t *)tables + tts_three_bytes(tables->sections[section]);
}

uint32_t tts_mix(uint32_t hash, uint32_t more) {
    hash = (hash ^ more) * 0x9E3779B1u;
    return hash ^ hash >> 15;
}

uint32_t tts_hash_word(tts_token_t word, uint32_t seed) {
    uint32_t hash = (seed + 1) * 0x85EBCA6Bu;
    for (int i = 0; i < word.length; i++) {
        hash = ((hash << 5 | hash >> 27) ^ ((uint8_t)word.text[i] | 0x20u)) * 0x9E3779B1u;
    }
    return tts_mix(tts_mix(hash, 0), 0);
}

/* Entries are the top three bytes of a hash, sorted, and a byte. */
uint8_t tts_look_up_byte(const tts_tables_t *tables, tts_section_t section, uint32_t hash) {
    const uint8_t *entries = tts_section(tables, (int)section);
    size_t low = 0, high = (size_t)(tts_section(tables, (int)section + 1) - entries) / 4;
    while (low < high) {
        size_t middle = (low + high) / 2;
        uint32_t found = tts_three_bytes(entries + 4 * middle);
        if (found == hash >> 8) {
            return entries[4 * middle + 3];
        }
        if (found < hash >> 8) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return 0;
}

static int tts_take_correction(const tts_tables_t *tables, tts_bits_t *in) {
    uint32_t next = tts_take_bits(in, 16), first_code = 0, first_value = 0, unused = 15;
    for (const uint8_t *count = tables->code_counts;; count++, unused--) {
        uint32_t rank = (next >> unused) - first_code;
        if (rank < *count) {
            in->at -= unused;
            return tables->code_values[first_value + rank];
        }
        first_code = 2 * (first_code + *count);
        first_value += *count;
    }
}

/* Returns the word's place in its bucket, with `in` after the bucket's hashes, or -1. */
static int tts_find_hash(const uint8_t *table, tts_token_t word, tts_key_t key, tts_bits_t *in) {
    uint32_t buckets = (uint32_t)table[0] << 8 | table[1], check_bits = table[2];
    uint32_t hash = tts_hash_word(word, (uint32_t)table[3] << 8 | key);
    uint32_t wanted = hash * 0x85EBCA6Bu >> (32 - TTS_BUCKET_BITS - check_bits), seen = 0;
    *in = (tts_bits_t){table, TTS_TABLE_HEAD_BITS + 24 * ((hash >> 16) * buckets >> 16)};
    in->at = tts_take_bits(in, 24);
    int found = -1, count = (int)tts_take_bits(in, TTS_ENTRY_COUNT_BITS);
    for (int i = 0; i < count && (seen <= wanted || found >= 0); i++) {
        /* The remainder comes first, so that one read gets it with the quotient's first bit. */
        uint32_t bits = tts_take_bits(in, check_bits + 1);
        for (seen += bits / 2; bits % 2; bits = tts_take_bits(in, 1)) {
            seen += 1u << check_bits;
        }
        found = seen == wanted ? i : found;
    }
    return found;
}

static bool tts_find_corrections(const tts_tables_t *tables, int section, tts_token_t word,
                                 tts_key_t key, tts_bits_t *in) {
    int before = tts_find_hash(tts_section(tables, section), word, key, in);
    for (int left = before; left > 0;) {
        int correction = tts_take_correction(tables, in);
        while (correction % 8 == TTS_CHOICE_LITERAL && tts_take_bits(in, 1)) {
            in->at += TTS_SOUND_BITS;
        }
        left -= correction < TTS_MORE_FOLLOW;
    }
    if (before < 0) {
        in->data = NULL;
    }
    return before >= 0;
}

bool tts_is_not_spelled(const tts_tables_t *tables, tts_token_t word, tts_key_t key) {
    tts_bits_t in;
    return tts_find_hash(tts_section(tables, TTS_SECTION_NOT_SPELLED), word, key, &in) >= 0;
}

static uint8_t tts_at_most(int value, int limit) {
    return (uint8_t)(value < limit ? value : limit);
}

static uint8_t tts_letter_at(tts_token_t word, int at) {
    return (uint8_t)(at < 0 || at >= word.length ? TTS_NO_LETTER
                                                 : tts_letter_number(word.text[at]));
}

static uint8_t tts_letter_type(uint8_t letter) {
    return letter == TTS_NO_LETTER ? 2 : tts_is_vowel_letter(letter);
}

/* Moves the features that describe letters on to letter `at`, from the one after it. */
static void tts_note_letter(uint8_t *features, tts_token_t word, int at) {
    for (int i = 2 * TTS_REACH; i > 0; i--) {
        features[i] = features[i - 1];
    }
    features[0] = tts_letter_at(word, at - TTS_REACH);
    for (int i = 0; i < 4; i++) {
        features[TTS_ASK_LETTER_TYPES + i] = tts_letter_type(features[TTS_REACH - 2 + i + i / 2]);
    }
    int syllables = 0;
    for (int i = 0, was_vowel = 0; i < at && syllables < 4; i++) {
        int is_vowel = tts_is_vowel_letter(tts_letter_number(word.text[i]));
        syllables += is_vowel > was_vowel;
        was_vowel = is_vowel;
    }
    features[TTS_ASK_SYLLABLES_BEFORE] = (uint8_t)syllables;
    features[TTS_ASK_POSITION] = tts_at_most(at, 7);
}

static void tts_start_features(uint8_t *features, tts_token_t word) {
    for (int i = 0; i < TTS_FEATURE_COUNT; i++) {
        features[i] = i <= 2 * TTS_REACH ? tts_letter_at(word, word.length - TTS_REACH + i) : 0;
    }
    features[TTS_ASK_FIRST_LETTER] = tts_letter_at(word, 0);
    features[TTS_ASK_LAST_LETTER] = tts_letter_at(word, word.length - 1);
}

/* Updates the features that describe sounds, with those of one letter. */
static void tts_note_sounds(uint8_t *features, const uint8_t *sounds, int count) {
    features[TTS_ASK_NEXT_IS_SILENT] = count == 0;
    for (const uint8_t *sound = sounds; sound < sounds + count; sound++) {
        features[TTS_ASK_SOUND_AFTER_NEXT] = features[TTS_ASK_NEXT_SOUND];
        features[TTS_ASK_NEXT_SOUND] = *sound;
        if (*sound >= TTS_UNSTRESSED) {
            int to_primary = features[TTS_ASK_VOWELS_TO_PRIMARY];
            features[TTS_ASK_VOWELS_TO_PRIMARY] =
                *sound >= TTS_PRIMARY ? 1 : tts_at_most(to_primary + (to_primary > 0), 3);
            features[TTS_ASK_VOWELS_AFTER] = tts_at_most(features[TTS_ASK_VOWELS_AFTER] + 1, 4);
            features[TTS_ASK_NEXT_STRESS] = *sound / TTS_UNSTRESSED;
            features[TTS_ASK_NEXT_VOWEL] = *sound;
        }
    }
}

/* A leaf is TTS_LEAF plus its outcome. A question is a feature (5 bits) under the width of a size
 * (2 bits), a value to compare with, the size of the "yes" branch unless that is a leaf, the "yes"
 * branch and the "no" branch. */
static int tts_guess_outcome(const tts_tables_t *tables, const uint8_t *features) {
    const uint8_t *node = tts_section(tables, TTS_SECTION_TREES + features[TTS_REACH]);
    while (*node < TTS_LEAF) {
        int width = *node / 32, skipped = 0;
        if (features[*node % 32] != node[1]) {
            skipped = width == 0 ? 1 : width == 1 ? node[2] : node[2] << 8 | node[3];
        }
        node += 2 + width + skipped;
    }
    return *node - TTS_LEAF;
}

void tts_add_sound(tts_sounds_t *said, int sound) {
    if (sound && said->count < TTS_MAX_SOUNDS) {
        said->sounds[said->count++] = (uint8_t)sound;
    }
}

static void tts_add_corrected(const tts_tables_t *tables, tts_token_t word, tts_bits_t *in,
                              tts_sounds_t *said) {
    uint8_t features[TTS_FEATURE_COUNT];
    tts_start_features(features, word);
    int correction = in->data ? TTS_MORE_FOLLOW : TTS_CHOICE_KEEP, to_pass = -1;
    for (int at = word.length - 1; at >= 0; at--, to_pass--) {
        if (to_pass < 0 && correction >= TTS_MORE_FOLLOW) {
            correction = tts_take_correction(tables, in);
            to_pass = correction % TTS_MORE_FOLLOW >> TTS_PASS_SHIFT;
        }
        int choice = to_pass == 0 ? correction % 8 : TTS_CHOICE_KEEP, first = said->count;
        tts_note_letter(features, word, at);
        if (choice == TTS_CHOICE_LITERAL) {
            while (tts_take_bits(in, 1)) {
                tts_add_sound(said, (int)tts_take_bits(in, TTS_SOUND_BITS));
            }
        } else {
            int outcome = tts_guess_outcome(tables, features);
            if (choice != TTS_CHOICE_KEEP) {
                int row = outcome ? outcome : TTS_OUTCOME_COUNT + features[TTS_REACH];
                outcome = tables->runners_up[row][choice - 1];
            }
            tts_add_sound(said, tables->outcomes[outcome][0]);
            tts_add_sound(said, tables->outcomes[outcome][1]);
        }
        tts_note_sounds(features, said->sounds + first, said->count - first);
    }
}

bool tts_add_form(const tts_tables_t *tables, tts_token_t word, tts_key_t key, tts_sounds_t *said) {
    tts_bits_t in;
    if (tts_find_corrections(tables, TTS_SECTION_FORMS, word, key, &in)) {
        tts_add_corrected(tables, word, &in, said);
    }
    return in.data != NULL;
}

/* The section has where each letter's name starts and where the last ends, then the sounds. */
void tts_add_letter_name(const tts_tables_t *tables, char letter, tts_sounds_t *said) {
    const uint8_t *names = tts_section(tables, TTS_SECTION_LETTER_NAMES);
    int number = tts_letter_number(letter);
    for (int at = names[number]; at < names[number + 1]; at++) {
        tts_add_sound(said, names[at]);
    }
}

static void tts_insert_sound(tts_sounds_t *said, int at, int sound) {
    tts_add_sound(said, sound);
    for (int i = said->count - 1; i > at; i--) {
        said->sounds[i] = said->sounds[i - 1];
    }
    said->sounds[at] = (uint8_t)sound;
}

void tts_inflect(tts_sounds_t *said, int last, tts_ending_t ending) {
    if (ending == TTS_ENDING_NONE || last >= said->count) {
        return;
    }
    int sound = said->sounds[last], previous = last + 1 < said->count ? said->sounds[last + 1] : 0;
    int vowel = TTS_VOWEL_ROSES, consonant = TTS_SOUND_NG;
    bool is_syllable = true;
    if (ending == TTS_ENDING_S) {
        is_syllable = sound >= TTS_SOUND_S && sound <= TTS_SOUND_J;
        consonant = sound < TTS_SOUND_S ? TTS_SOUND_S : TTS_SOUND_Z;
    } else if (ending == TTS_ENDING_ED) {
        is_syllable = sound == TTS_SOUND_T || sound == TTS_SOUND_D;
        consonant = sound <= TTS_SOUND_CH && !is_syllable ? TTS_SOUND_T : TTS_SOUND_D;
    } else {
        vowel = TTS_VOWEL_KIT;
    }
    if (is_syllable) {
        if (sound == TTS_SOUND_T && (previous >= TTS_UNSTRESSED || previous == TTS_SOUND_R)) {
            said->sounds[last] = TTS_SOUND_FLAP;
        }
        tts_insert_sound(said, last, TTS_UNSTRESSED + vowel);
    }
    tts_insert_sound(said, last, consonant);
}

/* The first level has few check bits, so some words match another's entry. Each later level, with
 * more bits and fewer words, repairs those that the levels before it get wrong. */
static bool tts_find_word(const tts_tables_t *tables, tts_token_t word, tts_bits_t *in) {
    for (int level = TTS_CORRECTION_LEVELS - 1; level >= 0; level--) {
        if (tts_find_corrections(tables, TTS_SECTION_CORRECTIONS + level, word, TTS_KEY_PLAIN,
                                 in)) {
            return true;
        }
    }
    return false;
}

/* Takes an ending off `*word` where that leaves a stem with corrections, or the ending is surely a
 * plural's. The stem is in `letters`. Returns the ending, or TTS_ENDING_NONE. */
static tts_ending_t tts_find_stem(const tts_tables_t *tables, tts_token_t *word, char *letters,
                                  tts_bits_t *in) {
    tts_ending_t ending = tts_ends_with(*word, "ing")  ? TTS_ENDING_ING
                          : tts_ends_with(*word, "ed") ? TTS_ENDING_ED
                          : tts_ends_with(*word, "ss") ? TTS_ENDING_NONE
                          : tts_ends_with(*word, "s")  ? TTS_ENDING_S
                                                       : TTS_ENDING_NONE;
    int length = word->length - (int)ending;
    if (ending == TTS_ENDING_NONE || length < 3) {
        return TTS_ENDING_NONE;
    }
    for (int i = 0; i < length; i++) {
        letters[i] = word->text[i] | 0x20;
    }
    letters[length] = 'e';
    char last = letters[length - 1], before_last = letters[length - 2];
    /* Two stems are tried: horse(s) then box(es), or bake(d) or stop(ped) then walk(ed). */
    int lengths[2] = {last == before_last ? length - 1 : length + 1, length};
    bool is_plural = false;
    if (ending == TTS_ENDING_S) {
        is_plural =
            last == 'e' ? tts_index_in("hiosxz", before_last) < 0 : tts_index_in("aiou", last) < 0;
        lengths[0] = length;
        lengths[1] = last == 'e' ? length - 1 : 0;
    }
    for (int i = 0; i < 2 && lengths[i]; i++) {
        tts_token_t stem = {letters, lengths[i]};
        if (i == 1 && ending != TTS_ENDING_ING && letters[stem.length - 1] == 'i') {
            letters[stem.length - 1] = 'y';
        }
        if (tts_find_word(tables, stem, in) || is_plural) {
            *word = stem;
            return ending;
        }
    }
    return TTS_ENDING_NONE;
}

void tts_add_word(const tts_tables_t *tables, tts_token_t word, tts_sounds_t *said) {
    char letters[TTS_MAX_LETTERS];
    tts_bits_t in;
    int last = said->count;
    tts_ending_t ending = tts_find_word(tables, word, &in)
                              ? TTS_ENDING_NONE
                              : tts_find_stem(tables, &word, letters, &in);
    tts_add_corrected(tables, word, &in, said);
    tts_inflect(said, last, ending);
}

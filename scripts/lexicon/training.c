/* Gives the training script the lexicon's own features, hashes and decisions. Words are passed as
 * lines, and sounds with the last first. */
#include <string.h>

#include "tts_dictionary.c"
#include "tts_english.c"
#include "tts_heteronyms.c"
#include "tts_lexicon.c"

static tts_token_t next_line(const char **lines) {
    tts_token_t line = {*lines, (int)strcspn(*lines, "\n")};
    *lines += line.length + 1;
    return line;
}

int feature_count(void) {
    return TTS_FEATURE_COUNT;
}

int key_count(void) {
    return TTS_OWNER_COUNT * TTS_CUE_COUNT;
}

/* `counts` has the count of sounds for each letter, from the right. */
void trace_features(const char *words, const uint8_t *sounds, const uint8_t *counts, uint8_t *out) {
    while (*words) {
        tts_token_t word = next_line(&words);
        uint8_t features[TTS_FEATURE_COUNT];
        tts_start_features(features, word);
        for (int at = word.length - 1; at >= 0; at--, out += sizeof features) {
            tts_note_letter(features, word, at);
            memcpy(out, features, sizeof features);
            tts_note_sounds(features, sounds, *counts);
            sounds += *counts++;
        }
    }
}

void guess_outcomes(const tts_tables_t *tables, const uint8_t *features, int count, uint8_t *out) {
    for (int i = 0; i < count; i++) {
        out[i] = (uint8_t)tts_guess_outcome(tables, features + i * TTS_FEATURE_COUNT);
    }
}

void hash_words(const char *words, const uint32_t *seeds, uint32_t *out) {
    while (*words) {
        *out++ = tts_hash_word(next_line(&words), *seeds++);
    }
}

/* Each word's sounds end in 0. A word that lacks the form of its key has none. */
size_t say_words(const tts_tables_t *tables, const char *words, int key, uint8_t *out) {
    size_t size = 0;
    while (*words) {
        tts_sounds_t said = {0};
        if (key == TTS_KEY_PLAIN) {
            tts_add_word(tables, next_line(&words), &said);
        } else {
            tts_add_form(tables, next_line(&words), (tts_key_t)key, &said);
        }
        memcpy(out + size, said.sounds, said.count);
        size += said.count;
        out[size++] = 0;
    }
    return size;
}

/* As above, for each line as a whole text of one word. */
size_t say_in_context(const tts_tables_t *tables, const char *words, int place, uint8_t *out) {
    size_t size = 0;
    while (*words) {
        tts_token_t word = next_line(&words);
        tts_sounds_t said;
        tts_english_say(tables, word.text, word, (tts_place_t)place, &said);
        memcpy(out + size, said.sounds, said.count);
        size += said.count;
        out[size++] = 0;
    }
    return size;
}

void find_spelled(const tts_tables_t *tables, const char *words, uint8_t *out) {
    while (*words) {
        tts_token_t word = next_line(&words);
        tts_context_t context = {tables, word.text, word, NULL};
        *out++ = tts_is_spelled(&context, word);
    }
}

void find_weight_keys(const tts_tables_t *tables, const char *text, int at, int kind,
                      uint32_t *out) {
    tts_token_t word = tts_token_at(text + at);
    uint32_t facts[TTS_FACT_COUNT];
    tts_find_facts(tables, text, word, facts);
    for (int owner = 0; owner < TTS_OWNER_COUNT; owner++) {
        for (int cue = 0; cue < TTS_CUE_COUNT; cue++) {
            *out++ = tts_weight_key(facts, cue, owner, word, kind);
        }
    }
}

/* Chooses between a word's two readings with a linear model of the words around it. */
#include "tts_english.h"
#include "tts_lexicon.h"

enum { TTS_LONGEST_SUFFIX = 4 };

/* What is known of a heteronym's surroundings. Each side starts with its nearest token. */
enum {
    TTS_FACT_NONE,
    TTS_FACT_CASE,
    TTS_FACT_KIND_BEFORE_ADVERBS,
    TTS_FACT_KIND_BEFORE,
    TTS_FACT_KIND_AFTER = TTS_FACT_KIND_BEFORE + TTS_CONTEXT_WORDS,
    TTS_FACT_WORD_BEFORE = TTS_FACT_KIND_AFTER + TTS_CONTEXT_WORDS,
    TTS_FACT_WORD_AFTER = TTS_FACT_WORD_BEFORE + TTS_CONTEXT_WORDS,
    TTS_FACT_COUNT = TTS_FACT_WORD_AFTER + TTS_CONTEXT_WORDS
};

/* A cue is up to three facts together. After these, each word nearby is a cue wherever it is. */
static const uint8_t tts_cues[][3] = {
    {TTS_FACT_NONE},
    {TTS_FACT_CASE},
    {TTS_FACT_KIND_BEFORE_ADVERBS},
    {TTS_FACT_KIND_BEFORE},
    {TTS_FACT_KIND_AFTER},
    {TTS_FACT_KIND_BEFORE + 1},
    {TTS_FACT_KIND_AFTER + 1},
    {TTS_FACT_WORD_BEFORE},
    {TTS_FACT_WORD_AFTER},
    {TTS_FACT_CASE, TTS_FACT_KIND_BEFORE},
    {TTS_FACT_KIND_BEFORE, TTS_FACT_KIND_AFTER},
    {TTS_FACT_KIND_BEFORE, TTS_FACT_KIND_BEFORE + 1},
    {TTS_FACT_KIND_AFTER, TTS_FACT_KIND_AFTER + 1},
    {TTS_FACT_KIND_BEFORE, TTS_FACT_KIND_AFTER, TTS_FACT_KIND_AFTER + 1},
};
enum {
    TTS_FIXED_CUE_COUNT = sizeof tts_cues / sizeof *tts_cues,
    TTS_CUE_COUNT = TTS_FIXED_CUE_COUNT + 2 * TTS_CONTEXT_WORDS
};

/* A cue has a weight for the word itself, one for its kind, and one for all that may be verbs. */
enum { TTS_OWNER_WORD, TTS_OWNER_KIND, TTS_OWNER_VERBS, TTS_OWNER_COUNT };

static int tts_kind_of(const tts_tables_t *tables, tts_token_t token) {
    if (token.length == 0 || tts_index_in(".!?:;", *token.text) >= 0) {
        return TTS_KIND_STOP;
    }
    if (!tts_is_word_byte(*token.text)) {
        return tts_index_in(",_", *token.text) >= 0 ? TTS_KIND_COMMA : TTS_KIND_QUOTE;
    }
    int kind = tts_note_of(tables, token, TTS_KEY_PLAIN) & TTS_NOTE_KIND;
    for (int length = TTS_LONGEST_SUFFIX; length > 0 && kind == TTS_KIND_OTHER; length--) {
        if (token.length >= length + 2) {
            tts_token_t suffix = {token.text + token.length - length, length};
            kind = tts_note_of(tables, suffix, TTS_KEY_SUFFIX);
        }
    }
    bool is_name = tts_is_upper(*token.text) && !tts_is_in_capitals(token);
    return kind == TTS_KIND_OTHER && is_name ? TTS_KIND_NAME : kind;
}

static void tts_find_facts(const tts_tables_t *tables, const char *text, tts_token_t word,
                           uint32_t *facts) {
    facts[TTS_FACT_NONE] = 0;
    facts[TTS_FACT_CASE] = tts_is_upper(*word.text) && !tts_is_in_capitals(word);
    for (int side = 0; side < 2; side++) {
        tts_token_t token = word;
        int kind = TTS_KIND_OTHER;
        for (int i = side * TTS_CONTEXT_WORDS; i < (side + 1) * TTS_CONTEXT_WORDS; i++) {
            if (kind != TTS_KIND_STOP) {
                token = side ? tts_token_after(token) : tts_token_before(text, token);
                kind = tts_kind_of(tables, token);
            }
            facts[TTS_FACT_KIND_BEFORE + i] = (uint32_t)kind;
            facts[TTS_FACT_WORD_BEFORE + i] = kind == TTS_KIND_STOP ? 0 : tts_hash_word(token, 0);
        }
    }
    int adverbs = 0;
    while (adverbs < TTS_CONTEXT_WORDS - 1 &&
           facts[TTS_FACT_KIND_BEFORE + adverbs] == TTS_KIND_ADVERB) {
        adverbs++;
    }
    facts[TTS_FACT_KIND_BEFORE_ADVERBS] = facts[TTS_FACT_KIND_BEFORE + adverbs];
}

/* The hash under which a cue's weight is kept, or 0 if it has none for this owner. */
static uint32_t tts_weight_key(const uint32_t *facts, int cue, int owner, tts_token_t word,
                               int kind) {
    uint32_t key = owner == TTS_OWNER_WORD
                       ? tts_hash_word(word, 0)
                       : tts_mix(owner == TTS_OWNER_KIND ? (uint32_t)kind : 0, 0x10000);
    if (owner != TTS_OWNER_WORD && (kind == TTS_KIND_TWO_MEANINGS || cue >= TTS_FIXED_CUE_COUNT)) {
        return 0;
    }
    if (cue >= TTS_FIXED_CUE_COUNT) {
        uint32_t nearby = facts[TTS_FACT_WORD_BEFORE + cue - TTS_FIXED_CUE_COUNT];
        return nearby ? tts_mix(tts_mix(key, TTS_FIXED_CUE_COUNT), nearby) : 0;
    }
    key = tts_mix(key, (uint32_t)cue);
    for (int i = 0; i < 3; i++) {
        key = tts_mix(key, facts[tts_cues[cue][i]]);
    }
    return key;
}

bool tts_takes_second_reading(const tts_tables_t *tables, const char *text, tts_token_t word,
                              int kind) {
    uint32_t facts[TTS_FACT_COUNT];
    tts_find_facts(tables, text, word, facts);
    int score = 0;
    for (int owner = 0; owner < TTS_OWNER_COUNT; owner++) {
        for (int cue = 0; cue < TTS_CUE_COUNT; cue++) {
            uint32_t key = tts_weight_key(facts, cue, owner, word, kind);
            int weight = key ? tts_look_up_byte(tables, TTS_SECTION_WEIGHTS, key) : 0;
            score += weight < 128 ? weight : weight - 256;
        }
    }
    return score > 0;
}

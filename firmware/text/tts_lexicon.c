/* Splits spoken text into tokens, and finds the ids of marks and of listed words. */
#include "tts_lexicon.h"

#include "tts_sounds.h"
#include "tts_text_config.h"
#include "tts_tokens.h"
#if TTS_HAS_LEXICON_TABLES
#include "tts_english.h"
#endif

/* `symbol_ids` has two ids for each of these marks, then for each symbol below. 0 is no id. */
#define TTS_MARKS " !(),.:;?_<>"
enum {
    TTS_SYMBOL_SECONDARY = sizeof TTS_MARKS - 1,
    TTS_SYMBOL_PRIMARY,
    TTS_SYMBOL_LONG,
    TTS_SYMBOL_ER,
    TTS_SYMBOL_SOUNDS
};

/* A listed word is TTS_ENTRY, its spelling, 0, a byte of flags and its ids. One that changes with
 * its place has ids for each tts_place_t, with 0 between them. Entries are sorted by spelling,
 * and a lone TTS_ENTRY ends them. */
enum { TTS_ENTRY = 0xFF };
enum {
    TTS_STARTS_WITH_VOWEL = 1,
    TTS_HAS_PLACES = 2,
    TTS_ENDS_VOICELESS = 4,
    TTS_ENDS_SIBILANT = 8
};

/* A mask is one private-use character, which stands for a listed word. */
enum { TTS_MASK_LEAD = 0xF3, TTS_MASK_BYTES = 4 };
enum { TTS_MAX_MARKS_PASSED = 4 };

typedef struct {
    const uint8_t *symbol_ids;
    uint8_t *ids;
    size_t capacity;
    size_t count; /* goes on past the capacity */
} tts_id_writer_t;

bool tts_is_word_byte(char c) {
    return tts_is_lower(c) || tts_is_upper(c) || c == '@' || (uint8_t)c >= 0x80;
}

int tts_index_in(const char *set, char c) {
    for (int i = 0; set[i]; i++) {
        if (set[i] == c) {
            return i;
        }
    }
    return -1;
}

static bool tts_continues_word(const char *text) {
    const char *next = text + (*text == '-' || *text == '\'');
    return tts_is_word_byte(*next) && (uint8_t)*next != TTS_MASK_LEAD;
}

tts_token_t tts_token_at(const char *text) {
    int length = 0;
    if ((uint8_t)*text == TTS_MASK_LEAD) {
        while (length < TTS_MASK_BYTES && (uint8_t)text[length] >= 0x80) {
            length++;
        }
        const char *rest = text + length;
        bool is_possessive = rest[0] == '\'' && rest[1] == 's' && !tts_is_lower(rest[2]);
        return (tts_token_t){text, length + 2 * is_possessive};
    }
    if (!tts_is_word_byte(*text)) {
        return (tts_token_t){text, *text != 0};
    }
    for (int room = TTS_MAX_LETTERS, hyphen = 0, parts = 1; tts_continues_word(text + length);) {
        if (text[length] == '-') {
            hyphen = length;
            parts++;
        }
        room -= (text[length] | 0x20) == 'w' ? 2 : 1; /* spelled, it has twice the sounds */
        if (room < 0 || parts > TTS_MAX_PARTS) {
            return (tts_token_t){text, hyphen ? hyphen : length};
        }
        length++;
    }
    return (tts_token_t){text, length};
}

tts_token_t tts_token_after(tts_token_t token) {
    const char *end = token.text + token.length;
    return tts_token_at(end + (*end == ' '));
}

bool tts_ends_with(tts_token_t word, const char *ending) {
    int length = 0;
    while (length < word.length && ending[length]) {
        length++;
    }
    for (int i = 0; i < length; i++) {
        if ((word.text[word.length - length + i] | 0x20) != ending[i]) {
            return false;
        }
    }
    return length < word.length;
}

static void tts_write_id(tts_id_writer_t *out, uint8_t id) {
    if (out->count < out->capacity) {
        out->ids[out->count] = id;
    }
    out->count++;
}

static void tts_write_symbol(tts_id_writer_t *out, int symbol) {
    for (int i = 0; i < 2 && out->symbol_ids[2 * symbol + i]; i++) {
        tts_write_id(out, out->symbol_ids[2 * symbol + i]);
    }
}

/* Returns the entry's flags, or NULL. */
static const uint8_t *tts_find_spelling(const tts_lexicon_t *lexicon, tts_token_t word) {
    for (uint32_t low = 0, high = lexicon->listed_size; low + 1 < high;) {
        uint32_t start = low + (high - low - 1) / 2;
        while (lexicon->listed[start] != TTS_ENTRY) {
            start--;
        }
        const uint8_t *spelling = lexicon->listed + start + 1;
        int same = 0;
        while (same < word.length && spelling[same] == (uint8_t)word.text[same]) {
            same++;
        }
        int order = (same < word.length ? (uint8_t)word.text[same] : 0) - spelling[same];
        if (order == 0) {
            return spelling + same + 1;
        }
        if (order < 0) {
            high = start;
        } else {
            for (low = start + 1; low < high && lexicon->listed[low] != TTS_ENTRY;) {
                low++;
            }
        }
    }
    return NULL;
}

/* Where only the word without its 's is listed, that is taken off `*word`. */
static const uint8_t *tts_find_listed(const tts_lexicon_t *lexicon, tts_token_t *word) {
    const uint8_t *entry = tts_find_spelling(lexicon, *word);
    if (!entry && tts_ends_with(*word, "'s")) {
        entry = tts_find_spelling(lexicon, (tts_token_t){word->text, word->length - 2});
        word->length -= entry ? 2 : 0;
    }
    return entry;
}

static void tts_write_listed(tts_id_writer_t *out, const uint8_t *entry, tts_place_t place,
                             bool is_possessive) {
    int skipped = *entry & TTS_HAS_PLACES ? (int)place : 0;
    for (const uint8_t *id = entry + 1; *id != TTS_ENTRY && skipped >= 0; id++) {
        if (*id == 0) {
            skipped--;
        } else if (skipped == 0) {
            tts_write_id(out, *id);
        }
    }
    if (is_possessive) {
        if (*entry & TTS_ENDS_SIBILANT) {
            tts_write_symbol(out, TTS_SYMBOL_SOUNDS + TTS_CONSONANT_COUNT + TTS_VOWEL_ROSES);
        }
        tts_write_symbol(out, TTS_SYMBOL_SOUNDS +
                                  (*entry & TTS_ENDS_VOICELESS ? TTS_SOUND_S : TTS_SOUND_Z));
    }
}

static int tts_write_mark(tts_id_writer_t *out, const char *text, const char *mark) {
    char plain = *mark == '-' ? ' ' : *mark;
    if (plain == '"') {
        plain = mark == text || tts_index_in(" (<", mark[-1]) >= 0 ? '<' : '>';
    }
    int symbol = tts_index_in(TTS_MARKS, plain);
    if (symbol >= 0) {
        tts_write_symbol(out, symbol);
    }
    return symbol >= 0 || plain == '\'' ? (int)out->count : -1;
}

/* The next word, past quotes and brackets, or nothing where the phrase ends. */
static tts_token_t tts_word_after(tts_token_t token) {
    for (int passed = 0; passed <= TTS_MAX_MARKS_PASSED; passed++) {
        token = tts_token_after(token);
        if (tts_is_word_byte(*token.text)) {
            return token;
        }
        if (tts_index_in("\"<>()-' ", *token.text) < 0) {
            break;
        }
    }
    return (tts_token_t){token.text, 0};
}

#if TTS_HAS_LEXICON_TABLES
#if TTS_HAS_ESPEAK_SOUNDS
static bool tts_is_full_vowel(uint8_t sound) {
    return sound >= TTS_UNSTRESSED && tts_vowel_of(sound) != TTS_VOWEL_SYLLABIC;
}

/* eSpeak has a long i under stress, before the first stress, and as a word's only vowel. */
static bool tts_is_long_i(const tts_sounds_t *said, int at) {
    bool is_stress_before = false, is_stress_after = false, is_alone = true;
    for (int i = 0; i < said->count; i++) {
        bool is_stressed = said->sounds[i] >= TTS_SECONDARY;
        is_stress_before |= is_stressed && i > at;
        is_stress_after |= is_stressed && i < at;
        is_alone &= i == at || !tts_is_full_vowel(said->sounds[i]);
    }
    if (at > 0 && said->sounds[at - 1] == TTS_UNSTRESSED + TTS_VOWEL_SCHWA) {
        return false;
    }
    return said->sounds[at] >= TTS_SECONDARY ||
           (!is_stress_before && (is_stress_after || is_alone));
}

/* Writes a vowel whose eSpeak form depends on its neighbours. Returns the sounds that it took. */
static int tts_write_espeak_vowel(tts_id_writer_t *out, const tts_sounds_t *said, int at) {
    int vowel = tts_vowel_of(said->sounds[at]);
    uint8_t after_next = at > 1 ? said->sounds[at - 2] : 0;
    bool takes_r = (vowel == TTS_VOWEL_SCHWA || vowel == TTS_VOWEL_NURSE) && at > 0 &&
                   said->sounds[at - 1] == TTS_SOUND_R &&
                   !(tts_is_full_vowel(after_next) && after_next < TTS_SECONDARY);
    tts_write_symbol(out, takes_r && vowel == TTS_VOWEL_SCHWA
                              ? TTS_SYMBOL_ER
                              : TTS_SYMBOL_SOUNDS + TTS_CONSONANT_COUNT + vowel);
    if (vowel == TTS_VOWEL_FLEECE && tts_is_long_i(said, at)) {
        tts_write_symbol(out, TTS_SYMBOL_LONG);
    }
    return 1 + takes_r;
}
#endif

static void tts_write_sounds(tts_id_writer_t *out, const tts_sounds_t *said, bool as_espeak) {
    for (int at = said->count - 1; at >= 0; at--) {
        uint8_t sound = said->sounds[at];
        if (sound >= TTS_SECONDARY) {
            tts_write_symbol(out, sound >= TTS_PRIMARY ? TTS_SYMBOL_PRIMARY : TTS_SYMBOL_SECONDARY);
        }
        if (sound < TTS_UNSTRESSED) {
            tts_write_symbol(out, TTS_SYMBOL_SOUNDS + sound);
        } else if (!(TTS_HAS_ESPEAK_SOUNDS && as_espeak)) {
            tts_write_symbol(out, TTS_SYMBOL_SOUNDS + TTS_CONSONANT_COUNT + tts_vowel_of(sound));
        } else {
#if TTS_HAS_ESPEAK_SOUNDS
            at -= tts_write_espeak_vowel(out, said, at) - 1;
#endif
        }
    }
}

/* Returns false for a word that is not in the English alphabet, or with no tables. */
static bool tts_find_sounds(const tts_lexicon_t *lexicon, const char *text, tts_token_t word,
                            tts_place_t place, tts_sounds_t *said) {
    for (int i = 0; i < word.length; i++) {
        if ((uint8_t)word.text[i] >= 0x80) {
            return false;
        }
    }
    if (lexicon->tables) {
        tts_english_say((const tts_tables_t *)lexicon->tables, text, word, place, said);
    }
    return lexicon->tables != NULL;
}
#endif

int tts_lexicon_read(const tts_lexicon_t *lexicon, const char *text, size_t *at, uint8_t *ids,
                     size_t capacity) {
    tts_id_writer_t out = {lexicon->symbol_ids, ids, capacity, 0};
    const tts_token_t token = tts_token_at(text + *at);
    *at += (size_t)token.length;
    tts_token_t listed = token;
    const uint8_t *entry = tts_find_listed(lexicon, &listed);
    if (!entry && !tts_is_word_byte(*token.text)) {
        return tts_write_mark(&out, text, token.text);
    }

    tts_token_t next = tts_word_after(token);
    const uint8_t *next_entry = next.length ? tts_find_listed(lexicon, &next) : NULL;
    tts_place_t place = next.length ? TTS_BEFORE_CONSONANT : TTS_AT_PHRASE_END;
    if (next_entry && *next_entry & TTS_STARTS_WITH_VOWEL) {
        place = TTS_BEFORE_VOWEL;
    }
#if TTS_HAS_LEXICON_TABLES
    tts_sounds_t said;
    bool place_matters = entry ? *entry & TTS_HAS_PLACES : tts_changes_before_vowel(token);
    if (place_matters && next.length && !next_entry) {
        tts_place_t next_place = tts_word_after(next).length ? place : TTS_AT_PHRASE_END;
        if (tts_find_sounds(lexicon, text, next, next_place, &said)) {
            place = tts_place_before(&said);
        }
    }
#endif

    if (entry) {
        tts_write_listed(&out, entry, place, listed.length < token.length);
    } else {
#if TTS_HAS_LEXICON_TABLES
        if (!tts_find_sounds(lexicon, text, token, place, &said)) {
            return -1;
        }
        tts_write_sounds(&out, &said, lexicon->has_espeak_sounds);
#else
        return -1;
#endif
    }
    if (tts_is_word_byte(text[*at])) {
        tts_write_symbol(&out, 0); /* a space between the pieces of a long word */
    }
    return (int)out.count;
}

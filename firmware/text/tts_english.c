/* The voices learned from misaki's phonemes, so stress and weak forms follow misaki's rules. */
#include "tts_english.h"

/* Beyond these lengths, a word with a vowel is said however oddly it starts or ends. */
enum { TTS_LONGEST_ODD_NAME = 4, TTS_LONGEST_ODD_WORD = 5, TTS_LONGEST_ODD_CAPITALS = 7 };

typedef struct {
    const tts_tables_t *tables;
    const char *text;
    tts_token_t word; /* all of it, while one part is being said */
    tts_sounds_t *said;
} tts_context_t;

/* Where a part's sounds are in `said`. */
typedef struct {
    uint8_t first, end;
} tts_part_t;

tts_token_t tts_token_before(const char *text, tts_token_t token) {
    const char *end = token.text - (token.text > text && token.text[-1] == ' ');
    const char *start = end - (end > text);
    while (start > text && end - start < TTS_MAX_LETTERS && tts_is_word_byte(end[-1]) &&
           (tts_is_word_byte(start[-1]) || start[-1] == '\'' || start[-1] == '-')) {
        start--;
    }
    return (tts_token_t){start, (int)(end - start)};
}

bool tts_is_in_capitals(tts_token_t word) {
    for (int i = 0; i < word.length; i++) {
        if (tts_is_lower(word.text[i])) {
            return false;
        }
    }
    return word.length > 1 && tts_is_upper(word.text[0]);
}

uint8_t tts_note_of(const tts_tables_t *tables, tts_token_t word, tts_key_t key) {
    return tts_look_up_byte(tables, TTS_SECTION_NOTES, tts_hash_word(word, key));
}

static bool tts_is_word(tts_token_t word, const char *lower) {
    int same = 0;
    while (same < word.length && (word.text[same] | 0x20) == lower[same]) {
        same++;
    }
    return same == word.length && !lower[same];
}

bool tts_changes_before_vowel(tts_token_t word) {
    return tts_is_word(word, "the") || tts_is_word(word, "to") || tts_ends_with(word, "-to");
}

tts_place_t tts_place_before(const tts_sounds_t *said) {
    uint8_t first = said->count ? said->sounds[said->count - 1] : 0;
    return first >= TTS_UNSTRESSED && tts_vowel_of(first) < TTS_VOWEL_ARTICLE
               ? TTS_BEFORE_VOWEL
               : TTS_BEFORE_CONSONANT;
}

/* Gives the vowels of `part` with stress `from` the stress `to`, and returns their count. */
static int tts_restress(tts_sounds_t *said, tts_part_t part, int from, int to) {
    int count = 0;
    for (uint8_t *sound = said->sounds + part.first; sound < said->sounds + part.end; sound++) {
        if (*sound - tts_vowel_of(*sound) == from) {
            *sound = (uint8_t)(*sound - from + to);
            count++;
        }
    }
    return count;
}

static bool tts_has_stress(tts_sounds_t *said, tts_part_t part, int stress) {
    return tts_restress(said, part, stress, stress) > 0;
}

static void tts_weaken(tts_sounds_t *said, tts_part_t part) {
    if (tts_has_stress(said, part, TTS_PRIMARY)) {
        tts_restress(said, part, TTS_SECONDARY, TTS_UNSTRESSED);
        tts_restress(said, part, TTS_PRIMARY, TTS_SECONDARY);
    }
}

/* Gives a part at least `stress`: on its first vowel, if it has none at all. */
static void tts_strengthen(tts_sounds_t *said, tts_part_t part, int stress) {
    if (tts_has_stress(said, part, TTS_PRIMARY) ||
        tts_restress(said, part, TTS_SECONDARY, stress)) {
        return;
    }
    for (int i = part.end - 1; i >= part.first; i--) {
        int vowel = tts_vowel_of(said->sounds[i]);
        if (said->sounds[i] >= TTS_UNSTRESSED && vowel < TTS_VOWEL_ARTICLE) {
            said->sounds[i] = (uint8_t)(stress + vowel);
            return;
        }
    }
}

/* Among other words in capitals, a word is less likely to be an acronym. */
static bool tts_is_shouted(const tts_context_t *context) {
    tts_token_t before = tts_token_before(context->text, context->word);
    tts_token_t after = tts_token_after(context->word);
    if (before.length == 1 && tts_index_in("AI", *before.text) >= 0) {
        before = tts_token_before(context->text, before);
    }
    if (after.length == 1 && tts_index_in("AI", *after.text) >= 0) {
        after = tts_token_after(after);
    }
    return tts_is_in_capitals(before) || tts_is_in_capitals(after);
}

/* Whether no word could be spelled like this: it has no vowel, or is short and oddly edged. */
static bool tts_is_unpronounceable(const tts_tables_t *tables, tts_token_t word, int longest) {
    int first_vowel = word.length, last_vowel = -1;
    for (int i = 0; i < word.length; i++) {
        if (tts_is_vowel_letter(tts_letter_number(word.text[i]))) {
            first_vowel = last_vowel < 0 ? i : first_vowel;
            last_vowel = i;
        }
    }
    for (int i = 1; i < word.length && word.length <= longest; i++) {
        bool is_final = i > last_vowel + 1;
        int letter = tts_letter_number(word.text[i]);
        const uint8_t *followers = tables->clusters[is_final][tts_letter_number(word.text[i - 1])];
        if ((i < first_vowel || is_final) && !(followers[letter / 8] >> letter % 8 & 1)) {
            return true;
        }
    }
    return last_vowel < 0;
}

static bool tts_is_spelled(const tts_context_t *context, tts_token_t part) {
    const tts_tables_t *tables = context->tables;
    bool in_capitals = tts_is_in_capitals(part);
    for (int i = 0; i < part.length; i++) {
        if (part.text[i] == '\'') {
            return false;
        }
    }
    bool is_short = part.length <= tables->longest_acronym[in_capitals] &&
                    (in_capitals || tts_is_lower(*part.text));
    int longest = in_capitals                ? TTS_LONGEST_ODD_CAPITALS
                  : tts_is_upper(*part.text) ? TTS_LONGEST_ODD_NAME
                                             : TTS_LONGEST_ODD_WORD;
    if (!is_short && !tts_is_unpronounceable(tables, part, longest)) {
        return false;
    }
    if (in_capitals && tts_is_shouted(context) &&
        tts_is_not_spelled(tables, part, TTS_KEY_SHOUTED)) {
        return tts_is_word(tts_token_before(context->text, context->word), "the"); /* THE US */
    }
    return !tts_is_not_spelled(tables, part, in_capitals ? TTS_KEY_CAPITALS : TTS_KEY_PLAIN);
}

/* The last letter has the main stress. */
static void tts_spell(const tts_context_t *context, tts_token_t part) {
    tts_sounds_t *said = context->said;
    for (int i = part.length - 1; i >= 0; i--) {
        uint8_t first = said->count;
        tts_add_letter_name(context->tables, part.text[i], said);
        if (i < part.length - 1) {
            tts_weaken(said, (tts_part_t){first, said->count});
        }
    }
}

/* Tells "a" and "A" as the article from the letter, as in "plan A" and "a or b". */
static bool tts_is_article(const tts_context_t *context) {
    tts_token_t before = tts_token_before(context->text, context->word);
    tts_token_t after = tts_token_after(context->word);
    if (tts_index_in("(<\"", *after.text) >= 0 && after.text[-1] == ' ') {
        after = tts_token_after(after);
    }
    int kind_after = tts_note_of(context->tables, after, TTS_KEY_PLAIN) & TTS_NOTE_KIND;
    if (kind_after == TTS_KIND_CONJUNCTION || kind_after == TTS_KIND_BE) {
        return false;
    }
    if (*context->word.text == 'a') {
        return after.length != 1 ||
               !(tts_is_lower(*after.text) || tts_index_in(".!?:;)", *after.text) >= 0);
    }
    if (after.length < 2 || kind_after == TTS_KIND_TO) {
        return false;
    }
    if (before.length == 0 || tts_index_in(".!?:_(<\"", *before.text) >= 0) {
        return true;
    }
    /* Inside a sentence, the article has a capital only where the words around it do. */
    uint8_t note_before = tts_note_of(context->tables, before, TTS_KEY_PLAIN);
    if (!tts_is_upper(*after.text) || note_before == TTS_KIND_LABEL) {
        return false;
    }
    if (*before.text == ',') {
        return tts_is_in_capitals(after);
    }
    return note_before & TTS_NOTE_FUNCTION_WORD ||
           (before.length > 1 && tts_is_upper(*before.text));
}

static void tts_say_letter(const tts_context_t *context, tts_token_t letter, bool is_possessive) {
    tts_token_t word = context->word;
    bool is_inside = letter.text > word.text && letter.text + 1 < word.text + word.length;
    if (word.length == 1 ? tts_is_word(word, "a") && tts_is_article(context)
                         : *letter.text == 'a' && is_inside && !is_possessive) {
        tts_add_sound(context->said, TTS_UNSTRESSED + TTS_VOWEL_ARTICLE);
    } else if (word.length == 1 && *word.text == 'I') {
        tts_add_sound(context->said, TTS_SECONDARY + TTS_VOWEL_PRICE);
    } else {
        tts_spell(context, letter);
    }
}

/* "That" is stressed before a content word, where it is likely to point at something. */
static bool tts_has_second_reading_here(const tts_context_t *context, int kind) {
    tts_token_t word = context->word;
    if (tts_is_word(word, "that")) {
        tts_token_t after = tts_token_after(word);
        return tts_is_word_byte(*after.text) &&
               !(tts_note_of(context->tables, after, TTS_KEY_PLAIN) & TTS_NOTE_FUNCTION_WORD);
    }
    return kind >= TTS_KIND_NOUN_OR_VERB && kind <= TTS_KIND_TWO_MEANINGS &&
           tts_takes_second_reading(context->tables, context->text, word, kind);
}

/* Says a word of several letters that has no hyphen and no possessive. */
static void tts_say_stem(const tts_context_t *context, tts_token_t stem, tts_place_t place) {
    const tts_tables_t *tables = context->tables;
    tts_sounds_t *said = context->said;
    uint8_t first = said->count, note = tts_note_of(tables, stem, TTS_KEY_PLAIN);
    bool in_capitals = tts_is_in_capitals(stem), is_whole = stem.length == context->word.length;
    if ((stem.text[stem.length] == '-' && tts_add_form(tables, stem, TTS_KEY_PREFIX, said)) ||
        (in_capitals && tts_add_form(tables, stem, TTS_KEY_CAPITALS, said))) {
        return;
    }
    if ((in_capitals || !(note & TTS_NOTE_FUNCTION_WORD)) && tts_is_spelled(context, stem)) {
        tts_spell(context, stem);
        return;
    }
    int stress = tts_is_upper(*stem.text) ? TTS_SECONDARY : 0;
    if (in_capitals) {
        bool is_emphasis = note & TTS_NOTE_FUNCTION_WORD && !tts_is_shouted(context);
        stress = is_emphasis ? TTS_PRIMARY : 0;
    }
    if (!is_whole && tts_is_word(stem, "in")) {
        place = TTS_AT_PHRASE_END;
    }
    if ((note & TTS_NOTE_HAS_PLACES && place != TTS_BEFORE_CONSONANT &&
         tts_add_form(tables, stem, (tts_key_t)place, said)) ||
        (is_whole && tts_has_second_reading_here(context, note & TTS_NOTE_KIND) &&
         tts_add_form(tables, stem, TTS_KEY_SECOND_READING, said)) ||
        (stress && tts_add_form(tables, stem, TTS_KEY_CAPITALIZED, said))) {
        return;
    }
    tts_add_word(tables, stem, said);
    if (stress) {
        tts_strengthen(said, (tts_part_t){first, said->count}, stress);
    }
}

/* Says a word that has no hyphen. */
static void tts_say_part(const tts_context_t *context, tts_token_t part, tts_place_t place) {
    const tts_tables_t *tables = context->tables;
    tts_sounds_t *said = context->said;
    uint8_t first = said->count;
    tts_token_t stem = part, singular = {part.text, part.length - 1};
    if (tts_ends_with(part, "'s")) {
        if ((place == TTS_AT_PHRASE_END &&
             tts_add_form(tables, part, TTS_KEY_AT_PHRASE_END, said)) ||
            tts_add_form(tables, part, TTS_KEY_WHOLE, said)) {
            if (tts_is_upper(*part.text) && !tts_is_in_capitals(part)) {
                tts_strengthen(said, (tts_part_t){first, said->count}, TTS_SECONDARY);
            }
            return;
        }
        stem.length -= 2;
    } else if (part.text[singular.length] == 's' && tts_is_in_capitals(singular)) {
        stem = singular;
    }
    bool has_ending = stem.length < part.length;
    if (stem.length == 1) {
        tts_say_letter(context, stem, has_ending);
    } else {
        tts_say_stem(context, stem, has_ending ? TTS_BEFORE_CONSONANT : place);
    }
    tts_inflect(said, first, has_ending ? TTS_ENDING_S : TTS_ENDING_NONE);
}

/* Whether a part starts at `at`: wi|-fi, i|Phone and HTTP|Server, but not McDonald or LEDs. */
static bool tts_starts_part(tts_token_t word, int at) {
    const char *here = word.text + at;
    if (here[-1] == '-' || here[0] == '@' || (here[-1] == '@' && here[0] != '\'')) {
        return true;
    }
    bool starts_word = at + 2 < word.length && tts_is_lower(here[1]) && tts_is_lower(here[2]);
    if (tts_is_lower(here[-1])) {
        return tts_is_upper(*here) && !(at == 2 && tts_is_upper(*word.text) && starts_word);
    }
    return tts_is_upper(here[-1]) && tts_is_upper(*here) && starts_word;
}

/* misaki's measure of a part's length, with the parts that have a main stress above the rest. */
static int tts_weight(tts_sounds_t *said, tts_part_t part) {
    int weight = tts_has_stress(said, part, TTS_PRIMARY) ? 4 * TTS_MAX_SOUNDS : 0;
    for (int i = part.first; i < part.end; i++) {
        uint8_t sound = said->sounds[i];
        bool is_double = sound >= TTS_UNSTRESSED ? tts_vowel_of(sound) < TTS_VOWEL_FLEECE
                                                 : sound == TTS_SOUND_CH || sound == TTS_SOUND_J;
        weight += 1 + is_double + (sound >= TTS_SECONDARY);
    }
    return weight;
}

/* Where most parts of a compound have a main stress, the lighter half lose theirs. */
static void tts_stress_compound(tts_sounds_t *said, const tts_part_t *parts, int count) {
    int weights[TTS_MAX_PARTS], stressed = 0;
    for (int i = 0; i < count; i++) {
        weights[i] = tts_weight(said, parts[i]);
        stressed += tts_has_stress(said, parts[i], TTS_PRIMARY);
    }
    for (int i = 0; i < count && stressed > (count + 1) / 2; i++) {
        int lighter = 0;
        for (int other = 0; other < count; other++) {
            lighter += weights[other] < weights[i] + (other > i);
        }
        if (lighter < count / 2) {
            tts_weaken(said, parts[i]);
        }
    }
}

void tts_english_say(const tts_tables_t *tables, const char *text, tts_token_t word,
                     tts_place_t place, tts_sounds_t *said) {
    const tts_context_t context = {tables, text, word, said};
    tts_part_t parts[TTS_MAX_PARTS]; /* the last first, and no more than the last four */
    int count = 0, end = word.length, first_length = 0;
    said->count = 0;
    for (int at = end - 1; at >= 0; at--) {
        if (at >= end || (at > 0 && !tts_starts_part(word, at))) {
            continue;
        }
        if (count == 0 && at > 0) {
            tts_token_t stem = {word.text, word.length - (tts_ends_with(word, "'s") ? 2 : 0)};
            if (tts_add_form(tables, stem, TTS_KEY_WHOLE, said)) {
                if (stem.length < word.length) {
                    tts_inflect(said, 0, TTS_ENDING_S);
                }
                return;
            }
        }
        uint8_t first = said->count;
        first_length = end - at;
        tts_say_part(&context, (tts_token_t){word.text + at, first_length}, place);
        if (count < TTS_MAX_PARTS) {
            parts[count++] = (tts_part_t){first, said->count};
        }
        place = tts_place_before(said);
        end = at - (at > 0 && word.text[at - 1] == '-');
    }
    if (count == 2 && first_length == 1) {
        tts_weaken(said, parts[0]); /* as in T-shirt */
    } else if (count > 1) {
        tts_stress_compound(said, parts, count);
    }
}

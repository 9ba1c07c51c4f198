#include "tts_reader.h"

#include "tts_ids.h"

#define TTS_LONGEST_PAUSE_MS 2000000000 /* keeps a sum from wrapping */
#define TTS_MOST_OPENING_MARKS 8
#define TTS_LONGEST_AMOUNT 15 /* digits */

enum { TTS_NOT_ENDED, TTS_SENTENCE_ENDED, TTS_OUT_OF_ROOM };

/* Places to end an utterance, from worst to best. */
enum {
    TTS_CUT_NONE,
    TTS_CUT_WITHIN_WORD,
    TTS_CUT_LEAVING_LITTLE,
    TTS_CUT_WITHIN_PHRASE,
    TTS_CUT_BETWEEN_WORDS,
    TTS_CUT_BEFORE_CONJUNCTION,
    TTS_CUT_AT_COMMA,
    TTS_CUT_AT_CLAUSE,
    TTS_CUT_AT_SENTENCE
};

static void tts_clear_words(tts_reader_t *reader) {
    reader->length = reader->pronounced = 0;
    reader->first_ahead = reader->count_ahead = 0;
    reader->ending = TTS_NOT_ENDED;
    reader->wants_space = true;
    reader->words[0] = '\0';
}

static void tts_read_from(tts_reader_t *reader, const tts_position_t *place) {
    tts_scanner_start(&reader->scanner, reader->scanner.reading, place->source);
    reader->scanner.skipped = place->skipped;
    reader->first.source = NULL;
    tts_clear_words(reader);
}

void tts_reader_start(tts_reader_t *reader, const tts_reading_t *reading, tts_bookmark_t *bookmark,
                      uint8_t *ids, size_t capacity) {
    const tts_position_t start = {bookmark->at, bookmark->skipped, 0};
    reader->scanner.reading = reading;
    reader->bookmark = bookmark;
    reader->ids = ids;
    reader->capacity = capacity;
    reader->count = reader->unsaid = reader->flags = 0;
    reader->cut_rank = TTS_CUT_NONE;
    reader->pause_ms = bookmark->gap_ms;
    reader->is_pause_asked = false;
    tts_read_from(reader, &start);
}

static void tts_add_place(tts_reader_t *reader, const tts_position_t *place) {
    reader->ahead[(reader->first_ahead + reader->count_ahead++) % TTS_PLACES_AHEAD] = *place;
}

/* A pause that the text asks for takes the place of the usual one. */
static void tts_note_pause(tts_reader_t *reader) {
    const tts_scanner_t *scanner = &reader->scanner;
    if (scanner->spoken.flags & TTS_SPOKEN_PAUSE) {
        const uint32_t sum =
            (reader->is_pause_asked ? reader->pause_ms : 0) + scanner->spoken.pause_ms;
        reader->pause_ms = sum < TTS_LONGEST_PAUSE_MS ? sum : TTS_LONGEST_PAUSE_MS;
        reader->is_pause_asked = true;
    } else if (scanner->ends_paragraph && reader->pause_ms > 0 && !reader->is_pause_asked) {
        reader->pause_ms = 2u * scanner->reading->gap_ms;
    }
}

/* Adds a step to the spoken text, or finds that the sentence has no more. */
static void tts_gather(tts_reader_t *reader) {
    tts_scanner_t *scanner = &reader->scanner;
    const tts_spoken_t *spoken = &scanner->spoken;
    const tts_position_t place = {scanner->at, scanner->skipped, (uint32_t)reader->length};
    reader->end = place;
    if (!*place.source) {
        reader->flags |= TTS_SPOKEN_SAW_END;
        reader->length = reader->first.source ? reader->length : 0;
        reader->ending = TTS_SENTENCE_ENDED;
        return;
    }
    if (reader->length + TTS_SCANNED_BYTES > TTS_WORDS_BYTES ||
        (scanner->stop && place.source >= scanner->stop)) {
        tts_add_place(reader, &place);
        reader->ending = TTS_OUT_OF_ROOM;
        return;
    }
    if (!tts_scan(scanner, reader->words + reader->length)) {
        return;
    }
    const bool ends = spoken->flags & (TTS_SPOKEN_SENTENCE | TTS_SPOKEN_PAUSE);
    reader->flags |= spoken->flags;
    reader->length += spoken->length;
    if (!scanner->has_word) {
        if (ends || reader->length > TTS_MOST_OPENING_MARKS) {
            tts_clear_words(reader);
        }
        if (reader->count == 0) {
            tts_note_pause(reader);
        } else if (spoken->flags & TTS_SPOKEN_PAUSE || scanner->ends_paragraph) {
            reader->ending = TTS_SENTENCE_ENDED;
        }
        return;
    }
    if (!reader->first.source) {
        reader->first = place;
    } else if (spoken->length > 0) {
        tts_add_place(reader, &place);
    }
    if (ends) {
        /* A pause or a line's end is left for the next utterance, whose silence it decides. */
        const tts_position_t after = {scanner->at, scanner->skipped, (uint32_t)reader->length};
        reader->end = spoken->length > 0 ? after : place;
        reader->ending = TTS_SENTENCE_ENDED;
    }
}

static bool tts_needs_context(const tts_reader_t *reader) {
    int spaces = 0;
    for (size_t at = reader->pronounced; at < reader->length && spaces <= TTS_CONTEXT_WORDS; at++) {
        spaces += reader->words[at] == ' ';
    }
    return spaces <= TTS_CONTEXT_WORDS && reader->count_ahead < TTS_PLACES_AHEAD;
}

/* How well a reader could breathe at the space that `place` stands before. */
static uint8_t tts_rank_space(const tts_reader_t *reader, const tts_position_t *place) {
    const tts_reading_t *reading = reader->scanner.reading;
    const char *space = reader->words + place->words, *before = space, *after = space + 1;
    while (before - 1 > reader->words && tts_char_is_in("\">)", before[-1])) {
        before--;
    }
    if (tts_char_is_in(".!?;:_", before[-1])) {
        return TTS_CUT_AT_CLAUSE;
    }
    if (before[-1] == ',' || space[-1] == ')' || *after == '(') {
        return TTS_CUT_AT_COMMA;
    }
    while (before > reader->words && before[-1] != ' ') {
        before--;
    }
    while (*after && *after != ' ') {
        after++;
    }
    /* A number or a name may need the word before it to be read rightly: "in 1850", "Tray 3A". */
    if (reader->cut_rank > TTS_CUT_BEFORE_CONJUNCTION || !tts_is_lower(place->source[1]) ||
        tts_is_among(reading->joiners, before, (size_t)(space - before))) {
        return TTS_CUT_WITHIN_PHRASE;
    }
    return tts_is_among(reading->conjunctions, space + 1, (size_t)(after - space - 1))
               ? TTS_CUT_BEFORE_CONJUNCTION
               : TTS_CUT_BETWEEN_WORDS;
}

/* Whether `at` is so near the end of a run of digits that the rest would be read as an amount. */
static bool tts_is_in_last_digits(const char *at) {
    int left = 0;
    while (left <= TTS_LONGEST_AMOUNT && tts_char_is_digit(at[left])) {
        left++;
    }
    return tts_char_is_digit(at[-1]) && left > 1 && left <= TTS_LONGEST_AMOUNT;
}

static void tts_offer_cut(tts_reader_t *reader, const tts_position_t *place, uint8_t rank) {
    if (rank >= reader->cut_rank) {
        reader->cut = *place;
        reader->cut.skipped += reader->unsaid;
        reader->cut_count = reader->count;
        reader->cut_rank = rank;
    }
}

/* Weighs the places that the lexicon has reached. */
static void tts_pass_places(tts_reader_t *reader) {
    const size_t most = reader->scanner.reading->max_symbols, count = reader->count;
    const size_t late = most - most / 8;
    while (reader->count_ahead > 0 &&
           reader->ahead[reader->first_ahead].words <= reader->pronounced) {
        const tts_position_t *place = &reader->ahead[reader->first_ahead];
        const char next = reader->words[place->words];
        reader->first_ahead = (uint8_t)((reader->first_ahead + 1) % TTS_PLACES_AHEAD);
        reader->count_ahead--;
        if (place->words < reader->pronounced || count == 0) {
            continue;
        }
        if (next != ' ' || tts_is_in_last_digits(place->source)) {
            tts_offer_cut(reader, place, next ? TTS_CUT_WITHIN_WORD : TTS_CUT_LEAVING_LITTLE);
        } else if (count >= most / 3 && count <= late) {
            tts_offer_cut(reader, place, tts_rank_space(reader, place));
        } else if (reader->words[place->words - 1] == ',') {
            tts_offer_cut(reader, place, TTS_CUT_WITHIN_PHRASE);
        } else if (reader->cut_rank < TTS_CUT_LEAVING_LITTLE || reader->cut_count <= late) {
            /* Of the late places, the first leaves the most for the next utterance. */
            tts_offer_cut(reader, place, TTS_CUT_LEAVING_LITTLE);
        }
    }
}

/* Adds the ids of one word or mark. */
static void tts_add_ids(tts_reader_t *reader) {
    const tts_reading_t *reading = reader->scanner.reading;
    while (reader->words[reader->pronounced] == ' ') {
        reader->wants_space = true;
        if (++reader->pronounced == reader->length) {
            return;
        }
    }
    const size_t at = reader->count + (reader->wants_space && reader->count > 0);
    const size_t room = at < reader->capacity ? reader->capacity - at : 0;
    const int count = tts_lexicon_read(&reading->lexicon, reader->words, &reader->pronounced,
                                       room ? reader->ids + at : reader->ids, room);
    if (count > 0) {
        if (at > reader->count && room) {
            reader->ids[reader->count] = reading->space_id;
        }
        reader->count = at + (size_t)count;
        reader->wants_space = false;
    }
    reader->unsaid += count < 0;
}

static bool tts_end_at_cut(tts_reader_t *reader) {
    const tts_reading_t *reading = reader->scanner.reading;
    const bool is_whole = reader->cut_rank == TTS_CUT_AT_SENTENCE;
    reader->bookmark->at = reader->cut.source;
    reader->bookmark->skipped = reader->cut.skipped;
    reader->bookmark->gap_ms = (uint16_t)(is_whole ? reading->gap_ms : reading->gap_ms * 2 / 5);
    reader->bookmark->ends_sentence = is_whole;
    reader->words[reader->cut.words] = '\0';
    reader->count = reader->cut_count;
    if (reader->count > 0) {
        reader->count =
            tts_frame_ids(reader->ids, reader->count, reader->capacity, reading->is_padded);
    } else if (!reader->is_pause_asked) {
        reader->pause_ms = 0;
    }
    return true;
}

/* One step alone is too long for the voice. Reads it again in smaller steps, such as a digit at
 * a time, and after that only half of it. Returns false if it cannot be made shorter. */
static bool tts_retry_shorter(tts_reader_t *reader, const char *end) {
    tts_scanner_t *scanner = &reader->scanner;
    const tts_position_t first = reader->first;
    const char *start = first.source, *stop = NULL;
    if (scanner->spoken.capacity == TTS_SPOKEN_MIN) {
        while (tts_char_is_space(*start)) {
            start++;
        }
        end = scanner->stop && scanner->stop < end ? scanner->stop : end;
        for (stop = start + (end - start) / 2; stop > start && tts_char_continues(*stop);) {
            stop--;
        }
        if (stop <= start) {
            return false;
        }
    }
    tts_read_from(reader, &first);
    scanner->spoken.capacity = TTS_SPOKEN_MIN;
    scanner->stop = stop;
    reader->count = 0;
    reader->cut_rank = TTS_CUT_NONE;
    return true;
}

static bool tts_end_too_long(tts_reader_t *reader) {
    const tts_scanner_t *scanner = &reader->scanner;
    const bool has_retried = scanner->spoken.capacity == TTS_SPOKEN_MIN;
    if (reader->cut_rank > (has_retried ? TTS_CUT_NONE : TTS_CUT_WITHIN_WORD)) {
        return tts_end_at_cut(reader);
    }
    const tts_position_t scanned = {scanner->at, scanner->skipped, (uint32_t)reader->length};
    const tts_position_t *next = reader->count_ahead > 0 ? &reader->ahead[reader->first_ahead]
                                 : reader->ending        ? &reader->end
                                                         : &scanned;
    if (tts_retry_shorter(reader, next->source)) {
        return false;
    }
    reader->count = scanner->reading->max_symbols;
    reader->unsaid++;
    tts_offer_cut(reader, next, TTS_CUT_WITHIN_WORD);
    return tts_end_at_cut(reader);
}

static bool tts_end_sentence(tts_reader_t *reader) {
    const bool has_word = reader->first.source != NULL;
    if (*reader->end.source && (reader->count == 0 || (reader->bookmark->joins && has_word))) {
        tts_offer_cut(reader, &reader->end, reader->count ? TTS_CUT_AT_SENTENCE : TTS_CUT_NONE);
        tts_read_from(reader, &reader->end);
        return false;
    }
    tts_offer_cut(reader, &reader->end, TTS_CUT_AT_SENTENCE);
    return tts_end_at_cut(reader);
}

bool tts_reader_step(tts_reader_t *reader) {
    if (!reader->ending && (!reader->first.source || tts_needs_context(reader))) {
        tts_gather(reader);
        return false;
    }
    tts_pass_places(reader);
    if (reader->pronounced < reader->length) {
        tts_add_ids(reader);
        return reader->count > reader->scanner.reading->max_symbols && tts_end_too_long(reader);
    }
    if (reader->ending == TTS_OUT_OF_ROOM && reader->count > 0) {
        return tts_end_too_long(reader);
    }
    return reader->ending && tts_end_sentence(reader);
}

void tts_reader_finish(tts_reader_t *reader) {
    while (!tts_reader_step(reader)) {
    }
}

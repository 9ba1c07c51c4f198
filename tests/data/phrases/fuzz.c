/* Calls the phrases with any values, counts and capacities. The argument is how often. */
#include <stdio.h>
#include <stdlib.h>

#include "tts_phrases.h"

static uint32_t draw(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

/* Of any size, and now and then the extremes. */
static int32_t any(void) {
    static const int32_t extremes[] = {INT32_MIN, INT32_MAX, -1, -1777777777};
    return draw() % 16 ? (int32_t)(draw() >> draw() % 32) : extremes[draw() % 4];
}

static tts_value_t any_value(void) {
    static const char *const strings[] = {NULL,
                                          "",
                                          "0042",
                                          "+1 (555) 010-99",
                                          "x",
                                          "+1-2-3-4-5-6-7-8-9-0-1-2-3-4-5-6-7-8-9-0",
                                          "123456789012345678901",
                                          "\xFF[pause 9s]\n\nAnna"};
    const int32_t small = draw() % 8 ? (int32_t)(draw() % 13) : any();
    switch (draw() % 6) {
    case 0:
        return tts_time(small, any());
    case 1:
        return tts_date(any(), small, (int32_t)(draw() % 33));
    case 2:
        return tts_string(strings[draw() % (sizeof strings / sizeof *strings)]);
    case 3:
        return tts_decimal(any(), small);
    default:
        return tts_number(any());
    }
}

int main(int argc, char **argv) {
    long spoken = 0;
    for (long round = argc > 1 ? atol(argv[1]) : 0; round > 0; round--) {
        size_t count = draw() % 3, capacity = draw() % (TTS_MAX_TOKENS + 20);
        tts_value_t *values = malloc(count * sizeof *values);
        uint8_t *ids = malloc(capacity);
        for (size_t i = 0; i < count; i++) {
            values[i] = any_value();
        }
        tts_phrase_t phrase = (tts_phrase_t)(draw() % (TTS_PHRASES + 2) - 1);
        int length = tts_phrase_ids(phrase, values, count, ids, capacity);
        if (length > (int)capacity || length > TTS_MAX_TOKENS ||
            (length > 0 && (ids[0] != 1 || ids[length - 1] != 2))) {
            return 1;
        }
        spoken += length > 0;
        free(values);
        free(ids);
    }
    printf("%ld\n", spoken);
    return 0;
}

/* Reads random bytes and scraps of text into buffers of any size. The argument is how often. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tts_text.h"

static uint32_t draw(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

/* Returns a text that fills its block exactly, so that a read on either side of it is caught. */
static char *any_text(void) {
    static const char *const scraps[] = {" ",
                                         " ",
                                         " ",
                                         "\n",
                                         "\r\n",
                                         "\v",
                                         "- ",
                                         "# ",
                                         ".",
                                         ",",
                                         "!",
                                         "(",
                                         "\"",
                                         "'s",
                                         "-",
                                         "7",
                                         "1,777",
                                         ":05",
                                         "$",
                                         "%",
                                         "w",
                                         "W",
                                         "the",
                                         "and",
                                         "Dr.",
                                         "Ada",
                                         "new york",
                                         "\xC2\xB0"
                                         "C",
                                         "[pause",
                                         " 1s]",
                                         "\xE2\x80",
                                         "\xA2",
                                         "\xF3\xB0\x80\x80",
                                         "\xF0\x9F\x94\x94",
                                         "@",
                                         "a.b",
                                         "_"};
    char text[4000] = "";
    size_t length = 0;
    for (uint32_t count = draw() % 40; count > 0; count--) {
        const char byte[] = {(char)(1 + draw() % 255), 0};
        const char *scrap = draw() % 8 ? scraps[draw() % (sizeof scraps / sizeof *scraps)] : byte;
        for (uint32_t times = draw() % 12 ? 1 : draw() % 400; times > 0 && length < 3900; times--) {
            length += strlen(strcpy(text + length, scrap));
        }
    }
    return memcpy(malloc(length + 1), text, length + 1);
}

/* Returns the count of utterances, or -1 if a promise was broken. */
static long read_all(const char *at) {
    for (long spoken = 0;;) {
        const size_t capacity = draw() % 4 ? TTS_MAX_TOKENS : 1 + draw() % (TTS_MAX_TOKENS + 20);
        uint8_t *ids = malloc(capacity);
        const char *before = at;
        const int count = tts_text_ids(&at, ids, capacity);
        const int is_sound = count < 0    ? at == before && capacity < TTS_MAX_TOKENS
                             : count == 0 ? !*at
                                          : at > before && count <= TTS_MAX_TOKENS && ids[0] == 1 &&
                                                ids[count - 1] == 2;
        free(ids);
        if (!is_sound || count == 0) {
            return is_sound ? spoken : -1;
        }
        spoken += count > 0;
    }
}

int main(int argc, char **argv) {
    long spoken = 0;
    for (long round = argc > 1 ? atol(argv[1]) : 0; round > 0; round--) {
        char *text = any_text();
        const long count = read_all(text);
        if (count < 0) {
            fputs(text, stderr);
            return 1;
        }
        spoken += count;
        free(text);
    }
    printf("%ld\n", spoken);
    return 0;
}

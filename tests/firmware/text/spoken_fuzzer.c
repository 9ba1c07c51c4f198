/* Two bytes choose the table, the capacity and a fence; the rest is text. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tts_spoken.h"

#include "tables.h"

/* Only a pause, a closing or empty tag and an address's scheme may leave out a letter or digit. */
static int may_be_silent(const char *from, const char *to, unsigned flags) {
    size_t size = (size_t)(to - from);
    if ((flags & TTS_SPOKEN_PAUSE) || (memchr(from, '/', size) && strchr("/>", to[-1]))) {
        return 1;
    }
    while (from < to && !isalnum((unsigned char)*from)) {
        from++;
    }
    return from == to;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) {
        return 0;
    }
    /* Blocks of just the right size, so that the sanitizer sees any byte too many. */
    size_t length = 0, capacity = TTS_SPOKEN_MIN + (size_t)(data[0] / 4) * 4;
    while (length < size - 2 && data[2 + length]) {
        length++;
    }
    char *text = calloc(length + 1, 1), *out = malloc(capacity);
    memcpy(text, data + 2, length);
    tts_spoken_t spoken = {
        .rules = tables[data[0] % 4], .start = text, .text = out, .capacity = capacity};
    for (const char *at = text; *at;) {
        const char *fence = text + data[1] % (length + 1);
        spoken.fence = fence > at ? fence : NULL;
        const char *next = tts_spoken_step(&spoken, at);
        assert(at < next && next <= text + length);
        assert(strlen(out) == spoken.length && !strpbrk(out, "0123456789") && !strstr(out, "  "));
        assert(out[0] || may_be_silent(at, next, spoken.flags));
        at = next;
        spoken.start = spoken.flags & TTS_SPOKEN_SENTENCE ? at : spoken.start;
    }
    free(text);
    free(out);
    return 0;
}

/* Reads any bytes to their end, with every token moving on and no id written out of bounds. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lexicon_data.h"
#include "tts_lexicon.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    size_t capacity = data[0] / 4;
    tts_lexicon_t lexicon = {data[0] & 1 ? tables : NULL, symbol_ids, listed, sizeof listed,
                             data[0] & 2};
    char *text = calloc(size, 1);
    uint8_t *ids = malloc(capacity);
    memcpy(text, data + 1, size - 1);
    for (size_t at = 0, length = strlen(text); text[at];) {
        size_t before = at;
        int count = tts_lexicon_read(&lexicon, text, &at, ids, capacity);
        if (at <= before || at > length || count > 255) {
            abort();
        }
    }
    free(ids);
    free(text);
    return 0;
}

/* Writes the samples of the documented example to a file. */
#include <stdio.h>

#include "example.h"

int main(int argc, char **argv) {
    static uint8_t arena[TTS_ARENA_BYTES];
    tts_t *tts = tts_init(arena, sizeof arena);
    FILE *file = argc > 1 && announce(tts) == 0 ? fopen(argv[1], "wb") : NULL;
    int16_t pcm[256];
    for (int count; file && (count = tts_read(tts, pcm, 256)) > 0;) {
        fwrite(pcm, sizeof *pcm, (size_t)count, file);
    }
    return !file || fclose(file);
}

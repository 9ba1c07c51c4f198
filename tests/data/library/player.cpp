// Plays through a tts_player whose output takes PULL samples each time the voice has given a block,
// and writes what was heard:  player RECORDING PULL
#include <stdio.h>
#include <stdlib.h>
#include <tts_player.hpp>

static tts_player player;
static int16_t pcm[4096];

int main(int, char **argv) {
    FILE *recording = fopen(argv[1], "wb");
    const size_t pull = static_cast<size_t>(atoi(argv[2]));
    const uint8_t interrupted[] = {1, 30, 15, 44, 20, 2}, too_short[] = {1};
    player.start(interrupted);
    while (player.work()) {
    }
    player.stop();

    uint8_t ids[TTS_MAX_TOKENS];
    for (size_t i = 0; i < sizeof ids; i++) {
        ids[i] = static_cast<uint8_t>(3 + i % 50);
    }
    player.voice.options.speed = 80;
    player.start(ids);
    if (player.start(too_short) != TTS_ERROR_COUNT) {
        return 1;
    }
    // Prints the length of each unbroken run of speech.
    for (size_t run = 0; player.busy();) {
        while (player.work() && player.player()->block_samples == 0) {
        }
        const size_t speech = player.pull(pcm, pull);
        fwrite(pcm, sizeof *pcm, speech, recording);
        run += speech;
        if (run && (speech < pull || !player.busy())) {
            printf("%zu\n", run);
            run = 0;
        }
    }
    return fclose(recording);
}

/* Speaks TEXT on an emulated core, and sends its samples and then the count of what was skipped. */
#include "machine.h"
#include "text.h"
#include "tts_text.h"

int main(void) {
    static uint8_t arena[TTS_ARENA_BYTES];
    static int16_t pcm[100];
    tts_t *tts = tts_init(arena, sizeof arena);
    machine_init();
    if (tts_say(tts, TEXT, NULL) != 0 || tts_say(tts, NULL, NULL) != TTS_ERROR_ARGUMENT) {
        return 1;
    }
    for (int count; (count = tts_read(tts, pcm, 100)) > 0;) {
        for (int index = 0; index < 2 * count; index++) {
            machine_put(((const uint8_t *)pcm)[index]);
        }
    }
    machine_put((uint8_t)tts_skipped(tts));
    return 0;
}

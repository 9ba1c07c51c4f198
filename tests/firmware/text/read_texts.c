/* Reads each of `texts` on an emulated core. For each it sends every utterance as the count of its
 * ids and the ids, then a count of 0, then the instructions in all and in the longest step. */
#include "machine.h"
#include "tts_passage.h"

extern const char *const texts[];

static void put_word(uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8) {
        machine_put((uint8_t)(word >> shift));
    }
}

int main(void) {
    static tts_passage_t passage;
    static tts_workspace_t workspace;
    static uint8_t ids[TTS_MAX_TOKENS];
    machine_init();
    for (const char *const *text = texts; *text; text++) {
        uint32_t total = 0, longest = 0, pause_ms;
        tts_passage_open_text(&passage, *text, false);
        for (int count = TTS_PASSAGE_BUSY; count != 0;) {
            const uint32_t before = machine_instructions();
            count = tts_passage_step(&passage, &workspace, ids, sizeof ids, &pause_ms);
            const uint32_t spent = machine_instructions() - before;
            total += spent;
            longest = spent > longest ? spent : longest;
            if (count != TTS_PASSAGE_BUSY) {
                put_word((uint32_t)count);
                for (int index = 0; index < count; index++) {
                    machine_put(ids[index]);
                }
            }
        }
        put_word(total);
        put_word(longest);
    }
    return 0;
}

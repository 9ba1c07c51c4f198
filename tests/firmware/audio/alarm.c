/* Interrupts speech with each of `alarms`, on a clock that counts instructions. For each it sends
 * two words: the instructions from the call to its first sound, and the underruns so far. */
#include "alarms.h"
#include "machine.h"
#include "tts_player.h"

#define PULL 128
#define INSTRUCTIONS_A_PULL ((uint32_t)(64e6 / 1.5 * PULL / TTS_SAMPLE_RATE))

static tts_player_t player;
static uint32_t skipped, next_pull;

static uint32_t now(void) {
    return machine_instructions() + skipped;
}

/* Works until the next pull is due, and returns how much sound that gets. */
static size_t turn(void) {
    static int16_t pcm[PULL];
    while (tts_is_before(now(), next_pull)) {
        skipped += tts_player_work(&player) ? 0 : next_pull - now();
    }
    next_pull += INSTRUCTIONS_A_PULL;
    return tts_player_pull(&player, pcm, PULL);
}

static void send(uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8) {
        machine_put((uint8_t)(word >> shift));
    }
}

int main(void) {
    static uint8_t arena[TTS_ARENA_BYTES];
    static int16_t buffer[BUFFER_SAMPLES];
    static tts_item_t queue[32];
    machine_init();
    tts_player_init(&player, tts_init(arena, sizeof arena), buffer, BUFFER_SAMPLES, queue, 32);
    next_pull = now();
    for (size_t i = 0; i < sizeof alarms / sizeof *alarms; i++) {
        tts_player_ids(&player, alarms[0].ids, alarms[0].count, NULL);
        while (turn() == 0) {
        }
        const uint32_t called = now();
        tts_player_ids(&player, alarms[i].ids, alarms[i].count, &(tts_request_t){.priority = 1});
        while (tts_ring_cutting(&player.ring)) {
            turn();
        }
        while (turn() == 0) {
        }
        send(now() - called);
        while (tts_player_busy(&player)) {
            turn();
        }
        send(tts_player_underruns(&player));
    }
    return 0;
}

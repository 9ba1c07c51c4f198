/* Interrupts speech with each of `alarms`, on a clock that counts instructions, at several moments
 * between two pulls. For each it sends two words: the most instructions from the call to its first
 * sound, and the underruns so far. */
#include "alarms.h"
#include "machine.h"
#include "tts_player.h"

#define PULL 128
#define MOMENTS 4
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

/* Passes over the fade of what was playing. */
static void wait_for_sound(void) {
    while (tts_ring_cutting(&player.ring)) {
        turn();
    }
    while (turn() == 0) {
    }
}

static void send(uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8) {
        machine_put((uint8_t)(word >> shift));
    }
}

/* Returns the instructions to its first sound. A moment counts from a pull. */
static uint32_t interrupt_with(size_t alarm, uint32_t moment) {
    tts_player_stop(&player);
    tts_player_ids(&player, alarms[0].ids, alarms[0].count, NULL);
    wait_for_sound();
    skipped += INSTRUCTIONS_A_PULL * moment / MOMENTS;
    const uint32_t called = now();
    const tts_request_t urgent = {.priority = 1};
    tts_player_ids(&player, alarms[alarm].ids, alarms[alarm].count, &urgent);
    wait_for_sound();
    return now() - called;
}

int main(void) {
    static uint8_t arena[TTS_ARENA_BYTES];
    static int16_t buffer[BUFFER_SAMPLES];
    static tts_item_t queue[32];
    machine_init();
    tts_player_init(&player, tts_init(arena, sizeof arena), buffer, BUFFER_SAMPLES, queue, 32);
    next_pull = now();
    for (size_t alarm = 0; alarm < sizeof alarms / sizeof *alarms; alarm++) {
        uint32_t longest = 0;
        for (uint32_t moment = 0; moment < MOMENTS; moment++) {
            const uint32_t delay = interrupt_with(alarm, moment);
            longest = delay > longest ? delay : longest;
            /* The buffer is lowest soon after the start, so only the last is played to its end. */
            for (int pulls = 0; pulls < TTS_SAMPLE_RATE / 3 / PULL; pulls++) {
                turn();
            }
        }
        while (tts_player_busy(&player)) {
            turn();
        }
        send(longest);
        send(tts_player_underruns(&player));
    }
    return 0;
}

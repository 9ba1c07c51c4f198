/* The board of docs/appliance.md. Its clock counts instructions, and skips ahead while it sleeps.
 * It sends out every sample that the DMA plays, and fails if a turn of the control loop is late. */
#include "machine.h"
#include "tts_player.h"

#define INSTRUCTIONS_PER_MS 64000u /* 96 MHz at 1.5 cycles each */
#define SMOKE_AT_MS 700
#define END_AT_MS 7500

void on_half_played(int half);

static const int16_t *dma;
static uint32_t half_samples, halves_played, turns, skipped;

static uint32_t now(void) {
    return machine_instructions() + skipped;
}

void board_start_audio(const int16_t *samples, size_t count) {
    machine_init();
    skipped -= now();
    dma = samples;
    half_samples = (uint32_t)count / 2;
}

uint32_t board_millis(void) {
    const uint32_t millis = now() / INSTRUCTIONS_PER_MS;
    for (; (halves_played + 1) * half_samples <= millis * (TTS_SAMPLE_RATE / 1000);) {
        const uint32_t half = halves_played++ % 2, start = machine_instructions();
        for (uint32_t i = 0; i < 2 * half_samples; i++) {
            machine_put(((const uint8_t *)(dma + half * half_samples))[i]);
        }
        skipped -= machine_instructions() - start; /* the DMA takes no time of the core's */
        on_half_played((int)half);
    }
    return millis;
}

void board_sleep(void) {
    skipped += INSTRUCTIONS_PER_MS - now() % INSTRUCTIONS_PER_MS;
}

void board_control_heater(void) {
    if (now() / INSTRUCTIONS_PER_MS != ++turns) {
        machine_exit(1);
    }
    if (turns == END_AT_MS) {
        machine_exit(0);
    }
}

bool board_sees_smoke(void) {
    return turns >= SMOKE_AT_MS;
}

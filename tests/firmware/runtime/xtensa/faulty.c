/* Takes the place of the PIE model, and gets one operation wrong. Prints the kernels that tts_init
 * chooses with no fault and then with each, and last the samples that it gives with a fault. */
#define machine_pie_execute execute_rightly
#include "pie.c"
#undef machine_pie_execute

#include "machine.h"
#include "tts.h"

static int faulty = -1;

void machine_pie_execute(const pie_instruction_t *instruction, uint32_t registers[16]) {
    execute_rightly(instruction, registers);
    if (instruction->operation != faulty) {
        return;
    }
    if (faulty == PIE_ZERO_QACC) {
        qacc[5].low = 1;
    } else if (faulty == PIE_VST) {
        *(int8_t *)(registers[instruction->address] - 16) ^= 1;
    } else if (faulty == PIE_RUR_QACC_L || faulty == PIE_RUR_QACC_H) {
        registers[instruction->address] ^= 1U << 31;
    } else {
        q[faulty == PIE_VZIP_8 ? instruction->y : instruction->u].bytes[14] ^= 0x40;
    }
}

static tts_t *start(void) {
    static uint8_t arena[TTS_ARENA_BYTES];
    tts_t *tts = tts_init(arena, sizeof arena);
    for (const char *name = tts_kernels(tts); *name; name++) {
        machine_put((uint8_t)*name);
    }
    machine_put(' ');
    return tts;
}

int main(void) {
    static const uint8_t ids[] = {IDS};
    machine_init();
    tts_t *tts = start();
    while (faulty < PIE_RUR_QACC_H) {
        faulty++;
        tts = start();
    }
    machine_put('\n');
    if (tts_begin(tts, ids, sizeof ids, NULL) < 0) {
        return 1;
    }
    for (int16_t sample; tts_read(tts, &sample, 1) == 1;) {
        machine_put((uint8_t)sample);
        machine_put((uint8_t)(sample >> 8));
    }
    return 0;
}

/* Divides work into steps. */
#include "tts_engine.h"

int32_t tts_afford(tts_t *engine, int32_t count, int32_t cost, int32_t grain) {
    const int32_t budget = engine->budget;
    if (count * cost <= budget) {
        engine->budget -= count * cost;
        return count;
    }
    engine->budget = 0;
    /* A step that has done nothing yet takes one grain at any cost, or it would never get on. */
    return tts_max(budget / cost / grain, budget >= TTS_STEP_BUDGET) * grain;
}

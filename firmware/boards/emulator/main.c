/* The application on an emulated machine: one UART, no speaker, and instructions for a clock. */
#include "app.h"
#include "machine.h"

/* There is no real time here. Timeouts run as if on a core of this speed. */
#define TTS_PORT_INSTRUCTIONS_PER_MS 131072u

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    (void)channel;
    size_t count = 0;
    for (int byte; count < capacity && (byte = machine_get()) >= 0;) {
        bytes[count++] = (uint8_t)byte;
    }
    return count;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    (void)channel;
    for (size_t i = 0; i < count; i++) {
        machine_put(bytes[i]);
    }
    return count;
}

uint32_t tts_board_millis(void) {
    static uint32_t millis;
    millis += (machine_instructions() - millis * TTS_PORT_INSTRUCTIONS_PER_MS) /
              TTS_PORT_INSTRUCTIONS_PER_MS;
    return millis;
}

uint32_t tts_board_cycles(void) {
    return machine_instructions();
}

void tts_board_yield(bool idle) {
    (void)idle;
}

int main(void) {
    static tts_app_t app;
    const tts_board_t board = {.input_bytes = 256, .channels = 1};
    machine_init();
    tts_app_init(&app, &board);
    for (;;) {
        tts_app_poll(&app);
    }
}

/* A board whose UART drops bytes once its buffer is full. Each argument is a burst that arrives
 * between two polls; an empty one is a second of quiet. It prints the answers. */
#include <stdio.h>
#include <string.h>

#include "app.h"

#define BUFFER_BYTES 64

static const char *waiting;
static size_t waiting_bytes;
static uint32_t now;

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    const size_t count = channel == 0 && waiting_bytes < capacity ? waiting_bytes : capacity;
    memcpy(bytes, waiting, count);
    waiting += count;
    waiting_bytes -= count;
    return count;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    return fwrite(bytes, 1, count, channel == 0 ? stdout : stderr);
}

uint32_t tts_board_millis(void) {
    return now;
}

uint32_t tts_board_cycles(void) {
    return now;
}

void tts_board_yield(bool idle) {
    (void)idle;
}

int main(int argc, char **argv) {
    static tts_app_t app;
    const tts_board_t board = {.output = "none", .channels = 1, .safe_bytes = {BUFFER_BYTES - 1}};
    tts_app_init(&app, &board);
    for (int i = 1; i < argc; i++) {
        waiting = argv[i];
        waiting_bytes = strlen(waiting) < BUFFER_BYTES ? strlen(waiting) : BUFFER_BYTES;
        now += waiting_bytes ? 1 : 1000;
        tts_app_poll(&app);
        tts_app_poll(&app);
    }
    return 0;
}

// Runs a sketch:  sketch RECORDING LOOPS
// With 0 loops it prints a loopback address, and runs until whoever connects there hangs up.
#include <Arduino.h>
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

MockSerial Serial;
void (*mock_audio_interrupt)(void *);
void *mock_audio_argument;

static FILE *recording;
static int host = -1;
static unsigned long now, rested_at;
unsigned long mock_longest_computing;

unsigned long millis() {
    return now;
}

unsigned long micros() {
    static unsigned long calls;
    return 1000 * now + calls++;
}

int digitalRead(int) {
    static int calls_since;
    return now >= 100 && calls_since++ == 0;
}

void yield() {}

static void pass_time(unsigned long ms) {
    for (; ms > 0; ms--, now++) {
        try {
            if (mock_audio_interrupt) {
                mock_audio_interrupt(mock_audio_argument);
            }
        } catch (const char *) {
        }
    }
}

void delay(unsigned long ms) {
    pollfd input = {host, POLLIN, 0};
    poll(&input, 1, host < 0 ? 0 : 1);
    pass_time(ms);
    rested_at = now;
}

void mock_compute(unsigned long ms) {
    pass_time(ms);
    if (now - rested_at > mock_longest_computing) {
        mock_longest_computing = now - rested_at;
    }
}

void vTaskDelay(unsigned ticks) {
    delay(ticks);
}

int xTaskCreatePinnedToCore(void (*task)(void *), const char *, unsigned, void *argument, unsigned,
                            void *, int) {
    mock_audio_interrupt = task;
    mock_audio_argument = argument;
    return 1;
}

void mock_report_i2s(int bclk, int ws, int data, long rate) {
    printf("I2S %d %d %d %ld\n", bclk, ws, data, rate);
}

void mock_record(const void *frames, size_t bytes) {
    fwrite(frames, 1, bytes, recording);
    fflush(recording);
}

void MockSerial::begin(unsigned long) {}

int MockSerial::available() {
    pollfd input = {host, POLLIN, 0};
    return poll(&input, 1, 0);
}

int MockSerial::read() {
    uint8_t byte;
    if (::read(host, &byte, 1) != 1) {
        exit(0);
    }
    return byte;
}

int MockSerial::availableForWrite() {
    return 0;
}

size_t MockSerial::write(const uint8_t *bytes, size_t count) {
    return static_cast<size_t>(::write(host, bytes, count));
}

void MockSerial::print(const char *text) {
    fputs(text, stdout);
}

void MockSerial::print(unsigned long number) {
    printf("%lu", number);
}

void MockSerial::println(const char *text) {
    puts(text);
}

static void accept_host() {
    sockaddr_in address = {};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    if (bind(listener, reinterpret_cast<sockaddr *>(&address), size) || listen(listener, 1) ||
        getsockname(listener, reinterpret_cast<sockaddr *>(&address), &size)) {
        exit(1);
    }
    printf("127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);
    host = accept(listener, nullptr, nullptr);
    setsockopt(host, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

int main(int, char **argv) {
    recording = fopen(argv[1], "wb");
    const int loops = atoi(argv[2]);
    if (loops == 0) {
        accept_host();
    }
    setup();
    for (int i = 0; loops == 0 || i < loops; i++) {
        loop();
    }
}

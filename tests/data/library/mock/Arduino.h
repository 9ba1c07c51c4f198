// As much of an Arduino core as the sketches use. Time passes only while a sketch waits.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string>

enum PinMode { OUTPUT };
typedef uint8_t pin_size_t;

struct String : std::string {
    String(const std::string &text) : std::string(text) {}
    explicit String(int number) : std::string(std::to_string(number)) {}
};
enum { LOW, HIGH };
int digitalRead(int pin); // high for one call, after a tenth of a second

void setup();
void loop();
unsigned long millis();
unsigned long micros();
void delay(unsigned long ms);
void yield();

// Text goes to stdout, and bytes over a socket. Like some cores, it never reports room.
struct MockSerial {
    void begin(unsigned long baud);
    int available();
    int read();
    int availableForWrite();
    size_t write(const uint8_t *bytes, size_t count);
    void print(const char *text);
    void print(unsigned long number);
    void println(const char *text);
};
extern MockSerial Serial;

// Lets time pass with no rest. The variable is the longest that this went on.
void mock_compute(unsigned long ms);
extern unsigned long mock_longest_computing;

// For the I2S mocks: what runs as each buffer is played, and where the buffers go.
extern void (*mock_audio_interrupt)(void *);
extern void *mock_audio_argument;
void mock_report_i2s(int bclk, int ws, int data, long rate);
void mock_record(const void *frames, size_t bytes);

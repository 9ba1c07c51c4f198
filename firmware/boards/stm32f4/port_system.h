/* The chip's clocks, pins and interrupts, as the serial port and the audio output use them. */
#ifndef TTS_PORT_SYSTEM_H
#define TTS_PORT_SYSTEM_H

#include "port_settings.h"
#include "stm32f4.h"

#define TTS_SYSTEM_HZ (TTS_PORT_CLOCK_MHZ * 1000000u)

#define TTS_DIVIDE_ROUNDED(a, b) (((a) + (b) / 2) / (b))
#define TTS_NVIC_BIT(irq) (1u << (irq) % 32)

/* Starts the clocks, the millisecond tick and the watchdog. */
void tts_system_start(void);

/* Starts the I2S PLL as near as it can to a multiple of `hz`. Returns that multiple. */
uint32_t tts_system_start_i2s_clock(uint32_t hz);

/* Gives a pin to a peripheral. PA0 is pin 0, PB0 is 16 and PC0 is 32. */
void tts_system_connect_pin(unsigned pin, uint32_t function);

void tts_on_tick(void);
void tts_on_serial(void);
void tts_on_block_played(void);
int main(void);

#endif

/* The Pico SDK port: USB serial, and UART0 on GP0 and GP1. */
#include "hardware/clocks.h"
#include "hardware/watchdog.h"
#include "pico/stdio/driver.h"
#include "pico/stdio_usb.h"
#include "pico/stdlib.h"
#include "pico/util/queue.h"
#include "tusb.h"

#include "port_audio.h"
#include "port_settings.h"

#define TTS_PORT_USB_CHANNEL 0
#define TTS_PORT_UART_TX_PIN 0
#define TTS_PORT_UART_RX_PIN 1
#define TTS_PORT_INPUT_BYTES 512
#define TTS_PORT_WATCHDOG_MS 8000

static queue_t tts_port_uart_input;

static void tts_port_on_uart(void) {
    while (uart_is_readable(uart0)) {
        const char byte = uart_getc(uart0);
        queue_try_add(&tts_port_uart_input, &byte);
    }
}

static void tts_port_start_uart(void) {
    queue_init(&tts_port_uart_input, 1, TTS_PORT_INPUT_BYTES);
    gpio_pull_up(TTS_PORT_UART_RX_PIN); /* an open input stays quiet */
    gpio_set_function(TTS_PORT_UART_TX_PIN, GPIO_FUNC_UART);
    gpio_set_function(TTS_PORT_UART_RX_PIN, GPIO_FUNC_UART);
    uart_init(uart0, TTS_PORT_BAUD);
    irq_set_exclusive_handler(UART0_IRQ, tts_port_on_uart);
    irq_set_enabled(UART0_IRQ, true);
    uart_set_irqs_enabled(uart0, true, false);
}

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    if (channel == TTS_PORT_USB_CHANNEL) {
        const int count = stdio_usb.in_chars((char *)bytes, (int)capacity);
        return count > 0 ? (size_t)count : 0;
    }
    size_t count = 0;
    while (count < capacity && queue_try_remove(&tts_port_uart_input, bytes + count)) {
        count++;
    }
    return count;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    if (channel == TTS_PORT_USB_CHANNEL) {
        /* The driver itself leaves line endings alone, and waits only when it is full. */
        const size_t room = tud_cdc_write_available();
        const size_t size = MIN(count, room);
        stdio_usb.out_chars((const char *)bytes, (int)size);
        return size;
    }
    size_t sent = 0;
    while (sent < count && uart_is_writable(uart0)) {
        uart_putc_raw(uart0, (char)bytes[sent++]);
    }
    return sent;
}

uint32_t tts_board_millis(void) {
    return to_ms_since_boot(get_absolute_time());
}

uint32_t tts_board_cycles(void) {
    return time_us_32() * (SYS_CLK_HZ / MHZ);
}

void tts_board_yield(bool idle) {
    watchdog_update();
    const bool sending = uart_get_hw(uart0)->fr & UART_UARTFR_BUSY_BITS; /* only polls refill it */
    if (idle && !sending) {
        __wfi(); /* until the next block of audio at the latest */
    }
}

int main(void) {
    static tts_app_t app;
    const tts_board_t board = {
        .output = TTS_PORT_AUDIO,
        .clock_hz = SYS_CLK_HZ,
        .input_bytes = TTS_PORT_INPUT_BYTES,
        .output_samples = tts_audio_latency,
        .channels = 2,
        .safe_bytes = {0, TTS_PORT_INPUT_BYTES - 1}, /* USB waits, and drops nothing */
    };
    stdio_usb_init();
    tts_port_start_uart();
    tts_app_init(&app, &board);
    tts_audio_start(&app);
    watchdog_enable(TTS_PORT_WATCHDOG_MS, true);
    for (;;) {
        tts_app_poll(&app);
    }
}

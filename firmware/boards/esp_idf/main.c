/* The ESP-IDF port: UART0 and, where the chip has it, USB-Serial-JTAG. Both go through their
 * drivers, because the console's streams translate line endings. */
#include "driver/uart.h"
#include "esp_task_wdt.h"
#include "esp_timer.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "soc/soc_caps.h"
#if SOC_USB_SERIAL_JTAG_SUPPORTED
#include "driver/usb_serial_jtag.h"
#endif

#include "port_audio.h"
#include "port_memory.h"
#include "port_settings.h"

#define TTS_PORT_UART_CHANNEL 0
#define TTS_PORT_UART_FIFO_BYTES 128
#define TTS_PORT_USB_PACKET_BYTES 64
#define TTS_PORT_REST_EVERY_MS 100

static void tts_port_start_uart(void) {
    const uart_config_t config = {
        .baud_rate = TTS_PORT_BAUD,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
        .source_clk = UART_SCLK_DEFAULT,
    };
    /* No transmit buffer: writes to one block when it is full. UART0 keeps the console's pins. */
    ESP_ERROR_CHECK(uart_driver_install(UART_NUM_0, TTS_PORT_RECEIVE_BYTES, 0, 0, NULL, 0));
    ESP_ERROR_CHECK(uart_param_config(UART_NUM_0, &config));
    /* Empty the 128-byte FIFO early, which leaves time for the interrupt at high baud rates. */
    ESP_ERROR_CHECK(uart_set_rx_full_threshold(UART_NUM_0, 32));
}

#if SOC_USB_SERIAL_JTAG_SUPPORTED
#define TTS_PORT_CHANNELS 2

static void tts_port_start_usb(void) {
    usb_serial_jtag_driver_config_t config = {
        .tx_buffer_size = TTS_PORT_USB_SEND_BYTES,
        .rx_buffer_size = TTS_PORT_RECEIVE_BYTES,
    };
    ESP_ERROR_CHECK(usb_serial_jtag_driver_install(&config));
}

/* The driver takes all of a write or none of it. */
static size_t tts_port_send_usb(const uint8_t *bytes, size_t count) {
    size_t sent = 0;
    while (sent < count) {
        const size_t size =
            count - sent < TTS_PORT_USB_PACKET_BYTES ? count - sent : TTS_PORT_USB_PACKET_BYTES;
        if (usb_serial_jtag_write_bytes(bytes + sent, size, 0) != (int)size) {
            break;
        }
        sent += size;
    }
    return sent;
}
#else
#define TTS_PORT_CHANNELS 1
#endif

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    int count = 0;
    if (channel == TTS_PORT_UART_CHANNEL) {
        count = uart_read_bytes(UART_NUM_0, bytes, capacity, 0);
    }
#if SOC_USB_SERIAL_JTAG_SUPPORTED
    else {
        count = usb_serial_jtag_read_bytes(bytes, capacity, 0);
    }
#endif
    return count > 0 ? (size_t)count : 0;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    int sent = 0;
    if (channel == TTS_PORT_UART_CHANNEL) {
        sent = uart_tx_chars(UART_NUM_0, (const char *)bytes, count);
    }
#if SOC_USB_SERIAL_JTAG_SUPPORTED
    else {
        sent = (int)tts_port_send_usb(bytes, count);
    }
#endif
    return sent > 0 ? (size_t)sent : 0;
}

uint32_t tts_board_millis(void) {
    return (uint32_t)(esp_timer_get_time() / 1000);
}

uint32_t tts_board_cycles(void) {
    return (uint32_t)esp_timer_get_time() * CONFIG_ESP_DEFAULT_CPU_FREQ_MHZ;
}

/* The watchdog also watches the idle task, which runs only while this one rests. */
void tts_board_yield(bool idle) {
    static uint32_t rested_at;
    ESP_ERROR_CHECK(esp_task_wdt_reset());
    if (idle || tts_board_millis() - rested_at >= TTS_PORT_REST_EVERY_MS) {
        vTaskDelay(1);
        rested_at = tts_board_millis();
    }
}

void app_main(void) {
    static tts_app_t app;
    const tts_board_t board = {
        .output = TTS_PORT_AUDIO,
        .clock_hz = CONFIG_ESP_DEFAULT_CPU_FREQ_MHZ * 1000000u,
        .input_bytes = TTS_PORT_RECEIVE_BYTES / 2,
        .output_samples = tts_audio_latency,
        .channels = TTS_PORT_CHANNELS,
        /* A driver drops a whole FIFO or packet that does not fit. */
        .safe_bytes = {TTS_PORT_RECEIVE_BYTES - TTS_PORT_UART_FIFO_BYTES,
                       TTS_PORT_RECEIVE_BYTES - TTS_PORT_USB_PACKET_BYTES},
    };
    tts_port_start_uart();
#if SOC_USB_SERIAL_JTAG_SUPPORTED
    tts_port_start_usb();
#endif
    tts_app_init(&app, &board);
    tts_audio_start(&app);
    ESP_ERROR_CHECK(esp_task_wdt_add(NULL));
    for (;;) {
        tts_app_poll(&app);
    }
}

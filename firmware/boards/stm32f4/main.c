/* The STM32F4 port: one USART, and the main loop. */
#include "port_audio.h"
#include "port_settings.h"
#include "port_system.h"

#if TTS_PORT_USART == 1
#define TTS_USART USART1_BASE
#define TTS_USART_IRQ USART1_IRQn
#define TTS_USART_BUS_HZ TTS_SYSTEM_HZ
#define TTS_TX_PIN 9 /* PA9 */
#else
#define TTS_USART USART2_BASE
#define TTS_USART_IRQ USART2_IRQn
#define TTS_USART_BUS_HZ (TTS_SYSTEM_HZ / 2)
#define TTS_TX_PIN 2 /* PA2 */
#endif
#define TTS_RX_PIN (TTS_TX_PIN + 1)
#define TTS_SERIAL_BYTES 512
#define TTS_USART_ON (USART_CR1_UE | USART_CR1_TE | USART_CR1_RE | USART_CR1_RXNEIE)

/* Shared with the interrupt. It needs no lock, since each count has one writer. The counts wrap. */
typedef volatile struct {
    uint32_t written, read;
    uint8_t bytes[TTS_SERIAL_BYTES];
} tts_serial_ring_t;

static tts_serial_ring_t tts_received, tts_to_send;

static bool tts_serial_put(tts_serial_ring_t *ring, uint8_t byte) {
    if (ring->written - ring->read == TTS_SERIAL_BYTES) {
        return false;
    }
    ring->bytes[ring->written % TTS_SERIAL_BYTES] = byte;
    ring->written++;
    return true;
}

static bool tts_serial_take(tts_serial_ring_t *ring, uint8_t *byte) {
    if (ring->written == ring->read) {
        return false;
    }
    *byte = ring->bytes[ring->read % TTS_SERIAL_BYTES];
    ring->read++;
    return true;
}

void tts_on_serial(void) {
    uint8_t byte;
    if (USART_SR(TTS_USART) & (USART_SR_RXNE | USART_SR_ORE)) {
        tts_serial_put(&tts_received,
                       (uint8_t)USART_DR(TTS_USART)); /* the read clears both flags */
    }
    while ((USART_SR(TTS_USART) & USART_SR_TXE) && tts_serial_take(&tts_to_send, &byte)) {
        USART_DR(TTS_USART) = byte;
    }
    USART_CR1(TTS_USART) =
        tts_to_send.written == tts_to_send.read ? TTS_USART_ON : TTS_USART_ON | USART_CR1_TXEIE;
}

static void tts_start_serial(void) {
    USART_BRR(TTS_USART) = TTS_DIVIDE_ROUNDED(TTS_USART_BUS_HZ, TTS_PORT_BAUD);
    USART_CR1(TTS_USART) = TTS_USART_ON;
    tts_system_connect_pin(TTS_TX_PIN, GPIO_AF7_USART1);
    tts_system_connect_pin(TTS_RX_PIN, GPIO_AF7_USART1);
    NVIC_ISER(TTS_USART_IRQ) = TTS_NVIC_BIT(TTS_USART_IRQ);
}

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    (void)channel;
    size_t count = 0;
    while (count < capacity && tts_serial_take(&tts_received, bytes + count)) {
        count++;
    }
    return count;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    (void)channel;
    size_t sent = 0;
    while (sent < count && tts_serial_put(&tts_to_send, bytes[sent])) {
        sent++;
    }
    NVIC_ISPR(TTS_USART_IRQ) =
        TTS_NVIC_BIT(TTS_USART_IRQ); /* only the interrupt touches the USART */
    return sent;
}

int main(void) {
    static tts_app_t app;
    const tts_board_t board = {
        .output = TTS_PORT_AUDIO,
        .clock_hz = TTS_SYSTEM_HZ,
        .input_bytes = TTS_SERIAL_BYTES,
        .output_samples = tts_audio_latency,
        .channels = 1,
        .safe_bytes = {TTS_SERIAL_BYTES - 1},
    };
    tts_system_start();
    tts_start_serial();
    tts_app_init(&app, &board);
    tts_audio_start(&app);
    for (;;) {
        tts_app_poll(&app);
    }
}

/* Audio on ESP-IDF: a task feeds the driver's DMA, so none of this runs in an interrupt. */
#include "port_audio.h"
#include "port_memory.h"
#include "port_settings.h"

#ifdef TTS_PORT_I2S
#include "tts_i2s_esp.h"

#ifndef TTS_PORT_MCLK
#define TTS_PORT_MCLK (-1)
#endif
#define TTS_PORT_BUFFERS (TTS_PORT_DMA_BYTES / (TTS_I2S_FRAMES * sizeof(uint32_t)))

static void tts_port_pull(void *app, int16_t *pcm, size_t count) {
    tts_app_pull(app, pcm, count);
}

void tts_audio_start(tts_app_t *app) {
    static tts_esp_i2s_t i2s;
    const tts_esp_i2s_config_t config = {
        .pull = tts_port_pull,
        .context = app,
        .bclk = TTS_PORT_BCLK,
        .ws = TTS_PORT_WS,
        .data = TTS_PORT_DATA,
        .mclk = TTS_PORT_MCLK,
        .buffers = TTS_PORT_BUFFERS,
        .stack_bytes = TTS_PORT_AUDIO_STACK_BYTES,
    };
    ESP_ERROR_CHECK(tts_esp_i2s_start(&i2s, &config));
}
#else
#include "driver/dac_continuous.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"

#define TTS_PORT_TASK_PRIORITY 10
/* Each level goes out an even number of times, so it does not matter whether the chip swaps
 * neighbours. The DAC's clock starts at 19.6 kHz. */
#define TTS_PORT_REPEATS (TTS_SAMPLE_RATE < 9800 ? 4 : 2)
#define TTS_PORT_BLOCK_BYTES (TTS_PORT_REPEATS * TTS_AUDIO_BLOCK)
/* The driver widens each byte to 16 bits. */
#define TTS_PORT_BUFFERS (TTS_PORT_DMA_BYTES / (2 * TTS_PORT_BLOCK_BYTES))

static dac_continuous_handle_t tts_port_dac;

static void tts_port_play(void *app) {
    for (;;) {
        static uint16_t levels[TTS_AUDIO_BLOCK];
        static uint8_t bytes[TTS_PORT_BLOCK_BYTES];
        tts_app_pull_levels(app, levels, TTS_AUDIO_BLOCK, UINT8_MAX);
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (uint8_t)levels[i / TTS_PORT_REPEATS];
        }
        ESP_ERROR_CHECK(dac_continuous_write(tts_port_dac, bytes, sizeof bytes, NULL, -1));
    }
}

void tts_audio_start(tts_app_t *app) {
    const dac_continuous_config_t config = {
        .chan_mask = TTS_PORT_PIN == 25 ? DAC_CHANNEL_MASK_CH0 : DAC_CHANNEL_MASK_CH1,
        .desc_num = TTS_PORT_BUFFERS,
        .buf_size = 2 * TTS_PORT_BLOCK_BYTES,
        .freq_hz = TTS_PORT_REPEATS * TTS_SAMPLE_RATE,
        .clk_src = DAC_DIGI_CLK_SRC_DEFAULT,
        .chan_mode = DAC_CHANNEL_MODE_SIMUL,
    };
    ESP_ERROR_CHECK(dac_continuous_new_channels(&config, &tts_port_dac));
    ESP_ERROR_CHECK(dac_continuous_enable(tts_port_dac));
    const BaseType_t created =
        xTaskCreatePinnedToCore(tts_port_play, "tts", TTS_PORT_AUDIO_STACK_BYTES, app,
                                TTS_PORT_TASK_PRIORITY, NULL, xPortGetCoreID());
    ESP_ERROR_CHECK(created == pdPASS ? ESP_OK : ESP_ERR_NO_MEM);
}
#endif

const uint16_t tts_audio_latency = (TTS_PORT_BUFFERS + 1) * TTS_AUDIO_BLOCK + TTS_I2S_TAPS;

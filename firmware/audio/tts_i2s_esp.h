/* I2S output on ESP-IDF 5.3 or later. A task feeds the driver's DMA, so none of this runs in an
 * interrupt. */
#ifndef TTS_I2S_ESP_H
#define TTS_I2S_ESP_H

#include <string.h>

#include "driver/i2s_std.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"

#include "tts_i2s_frames.h"

#define TTS_I2S_TASK_PRIORITY 10

typedef struct {
    /* Gives exactly `count` samples at TTS_SAMPLE_RATE. */
    void (*pull)(void *context, int16_t *pcm, size_t count);
    void *context;
    int bclk, ws, data;
    int mclk;         /* carries 256 times TTS_I2S_RATE; -1 for none */
    unsigned buffers; /* for the DMA, each of TTS_I2S_FRAMES */
    unsigned stack_bytes;
} tts_esp_i2s_config_t;

typedef struct {
    tts_esp_i2s_config_t config;
    i2s_chan_handle_t channel;
    tts_i2s_stream_t stream;
    uint32_t frames[TTS_I2S_FRAMES];
} tts_esp_i2s_t;

static inline void tts_esp_i2s_task(void *argument) {
    for (tts_esp_i2s_t *i2s = (tts_esp_i2s_t *)argument;;) {
        size_t written;
        i2s->config.pull(i2s->config.context, tts_i2s_input(&i2s->stream), TTS_AUDIO_BLOCK);
        tts_i2s_frames(&i2s->stream, i2s->frames);
        i2s_channel_write(i2s->channel, i2s->frames, sizeof i2s->frames, &written, portMAX_DELAY);
    }
}

static inline esp_err_t tts_esp_i2s_set_format(const tts_esp_i2s_t *i2s) {
    const i2s_std_slot_config_t slots =
        I2S_STD_PHILIPS_SLOT_DEFAULT_CONFIG(I2S_DATA_BIT_WIDTH_16BIT, I2S_SLOT_MODE_STEREO);
    i2s_std_config_t format;
    memset(&format, 0, sizeof format);
    format.clk_cfg.sample_rate_hz = TTS_I2S_RATE;
    format.clk_cfg.clk_src = I2S_CLK_SRC_DEFAULT;
    format.clk_cfg.mclk_multiple = I2S_MCLK_MULTIPLE_256;
    format.slot_cfg = slots;
    format.gpio_cfg.mclk = (gpio_num_t)i2s->config.mclk;
    format.gpio_cfg.bclk = (gpio_num_t)i2s->config.bclk;
    format.gpio_cfg.ws = (gpio_num_t)i2s->config.ws;
    format.gpio_cfg.dout = (gpio_num_t)i2s->config.data;
    format.gpio_cfg.din = I2S_GPIO_UNUSED;
    return i2s_channel_init_std_mode(i2s->channel, &format);
}

/* Plays for good, from a task on the caller's core. Returns ESP_OK, or an error after which it
 * holds nothing. */
static inline esp_err_t tts_esp_i2s_start(tts_esp_i2s_t *i2s, const tts_esp_i2s_config_t *config) {
    memset(i2s, 0, sizeof *i2s);
    i2s->config = *config;
    i2s_chan_config_t dma = I2S_CHANNEL_DEFAULT_CONFIG(I2S_NUM_AUTO, I2S_ROLE_MASTER);
    dma.dma_desc_num = config->buffers;
    dma.dma_frame_num = TTS_I2S_FRAMES;
    dma.auto_clear = true; /* when starved, play silence and not the last buffers */
    esp_err_t error = i2s_new_channel(&dma, &i2s->channel, NULL);
    if (error != ESP_OK) {
        return error;
    }
    if ((error = tts_esp_i2s_set_format(i2s)) == ESP_OK &&
        (error = i2s_channel_enable(i2s->channel)) == ESP_OK) {
        if (xTaskCreatePinnedToCore(tts_esp_i2s_task, "tts", config->stack_bytes, i2s,
                                    TTS_I2S_TASK_PRIORITY, NULL, xPortGetCoreID()) == pdPASS) {
            return ESP_OK;
        }
        error = ESP_ERR_NO_MEM;
        i2s_channel_disable(i2s->channel);
    }
    i2s_del_channel(i2s->channel);
    return error;
}

#endif

// ESP-IDF's I2S driver. Where a write would block, it throws its task back to the mock's clock.
#pragma once

#include <Arduino.h>
#include <stdio.h>

typedef int esp_err_t;
enum {
    ESP_OK,
    ESP_ERR_NO_MEM,
    I2S_NUM_AUTO,
    I2S_ROLE_MASTER,
    I2S_CLK_SRC_DEFAULT,
    I2S_MCLK_MULTIPLE_256
};
enum { I2S_SLOT_MODE_STEREO = 2, I2S_DATA_BIT_WIDTH_16BIT = 16 };
enum gpio_num_t : int { I2S_GPIO_UNUSED = -1 };
#define I2S_CHANNEL_DEFAULT_CONFIG(port, role) {6, 240, false}
#define I2S_STD_PHILIPS_SLOT_DEFAULT_CONFIG(bits, slots) {bits, slots}

typedef void *i2s_chan_handle_t;
struct i2s_chan_config_t {
    uint32_t dma_desc_num, dma_frame_num;
    bool auto_clear;
};
struct i2s_std_slot_config_t {
    int bits, slots;
};
struct i2s_std_config_t {
    struct {
        int sample_rate_hz, clk_src, mclk_multiple;
    } clk_cfg;
    i2s_std_slot_config_t slot_cfg;
    struct {
        gpio_num_t mclk, bclk, ws, dout, din;
    } gpio_cfg;
};

inline int i2s_new_channel(const i2s_chan_config_t *, i2s_chan_handle_t *, i2s_chan_handle_t *) {
    return ESP_OK;
}
inline int i2s_channel_init_std_mode(i2s_chan_handle_t, const i2s_std_config_t *config) {
    const auto &pins = config->gpio_cfg;
    mock_report_i2s(pins.bclk, pins.ws, pins.dout, config->clk_cfg.sample_rate_hz);
    if (pins.mclk != I2S_GPIO_UNUSED) {
        printf("MCLK %d\n", pins.mclk);
    }
    return ESP_OK;
}
inline int i2s_channel_enable(i2s_chan_handle_t) {
    return ESP_OK;
}
inline void i2s_channel_disable(i2s_chan_handle_t) {}
inline void i2s_del_channel(i2s_chan_handle_t) {}
inline int i2s_channel_write(i2s_chan_handle_t, const void *frames, size_t bytes, size_t *,
                             uint32_t) {
    mock_record(frames, bytes);
    throw "blocked";
}

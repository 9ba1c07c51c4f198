// I2S output on ESP-IDF 5 or later, which includes the ESP32's Arduino core 3, and on Arduino-Pico.
// TTS_HAS_I2S is defined where it exists.
#ifndef TTS_I2S_HPP
#define TTS_I2S_HPP

#include "tts.h"

#if defined(ESP_PLATFORM) && __has_include("driver/i2s_std.h")
#define TTS_HAS_I2S
#include "tts_i2s_esp.h"
#elif defined(ARDUINO_ARCH_RP2040) && !defined(ARDUINO_ARCH_MBED)
#define TTS_HAS_I2S
#include <I2S.h>
#endif

#ifdef TTS_HAS_I2S
#include "tts_i2s_frames.h"
#include "tts_pins.h"

class tts_i2s {
    // About 16 ms at any rate.
    static constexpr unsigned buffers = TTS_SAMPLE_RATE > 24000   ? 12
                                        : TTS_SAMPLE_RATE > 12000 ? 6
                                                                  : 3;

    struct pins {
        int bclk, ws, data, mclk;
    };

  public:
    // Gives exactly `count` samples at TTS_SAMPLE_RATE. It runs in an interrupt or a task.
    using source = void (*)(void *context, int16_t *pcm, size_t count);

    // The most samples that lie between the source and the speaker.
    static constexpr uint16_t latency = (buffers + 1) * TTS_AUDIO_BLOCK + TTS_I2S_TAPS;

    // Plays from the source for good. Pins are GPIO numbers; on a Pico, ws is bclk + 1. On an
    // ESP32, mclk is a master clock of 256 times TTS_I2S_RATE, for a codec that needs one.
    // Returns false if it is playing already, or if the pins or the peripheral cannot be had.
    bool begin(source pull, void *context, int bclk = TTS_PIN_BCLK, int ws = TTS_PIN_WS,
               int data = TTS_PIN_DATA, int mclk = TTS_PIN_MCLK) {
        if (running_) {
            return false;
        }
        running_ = start(pull, context, {bclk, ws, data, mclk});
        return running_;
    }

    bool running() const {
        return running_;
    }

  private:
#ifdef ESP_PLATFORM
    bool start(source pull, void *context, const pins &pin) {
        const tts_esp_i2s_config_t config = {pull,     context,  pin.bclk, pin.ws,
                                             pin.data, pin.mclk, buffers,  3072};
        return tts_esp_i2s_start(&driver_, &config) == ESP_OK;
    }

    tts_esp_i2s_t driver_;
#else
    bool start(source pull, void *context, const pins &pin) {
        pull_ = pull;
        context_ = context;
        port_.onTransmit(play, this);
        return pin.ws == pin.bclk + 1 && pin.mclk < 0 &&
               port_.setBCLK(static_cast<pin_size_t>(pin.bclk)) &&
               port_.setDATA(static_cast<pin_size_t>(pin.data)) && port_.setBitsPerSample(16) &&
               port_.setBuffers(buffers, TTS_I2S_FRAMES) && port_.begin(TTS_I2S_RATE);
    }

    static void play(void *object) {
        tts_i2s &self = *static_cast<tts_i2s *>(object);
        while (self.port_.availableForWrite() >= static_cast<int>(sizeof frames_)) {
            self.pull_(self.context_, tts_i2s_input(&self.stream_), TTS_AUDIO_BLOCK);
            tts_i2s_frames(&self.stream_, self.frames_);
            self.port_.write(reinterpret_cast<const uint8_t *>(self.frames_), sizeof frames_);
        }
    }

    I2S port_{OUTPUT};
    source pull_ = nullptr;
    void *context_ = nullptr;
    tts_i2s_stream_t stream_ = {};
    uint32_t frames_[TTS_I2S_FRAMES];
#endif

    bool running_ = false;
};

#endif
#endif

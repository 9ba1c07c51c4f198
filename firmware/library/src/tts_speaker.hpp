// A voice that plays through an I2S amplifier. Make it a global.
#ifndef TTS_SPEAKER_HPP
#define TTS_SPEAKER_HPP

#include "tts_i2s.hpp"
#include "tts_player.hpp"

#ifndef TTS_HAS_I2S
#error "tts_speaker needs ESP32 core 3 or later, ESP-IDF or Arduino-Pico. Use tts_player here."
#endif

template <size_t Samples, size_t Slots = 32>
class tts_sized_speaker : public tts_sized_player<Samples, Slots> {
  public:
    // Pins are as for tts_i2s::begin. Returns false if I2S did not start.
    bool begin(int bclk = TTS_PIN_BCLK, int ws = TTS_PIN_WS, int data = TTS_PIN_DATA,
               int mclk = TTS_PIN_MCLK) {
        this->player()->reserve = TTS_SAMPLE_RATE / 100; // a rest can last 10 ms
        return i2s_.begin(supply, this, bclk, ws, data, mclk);
    }

    // Queues an utterance, and waits until the whole queue has played. Not to wait, call queue,
    // then work from your loop. Returns 0, or a negative error; TTS_ERROR_ARGUMENT until begin
    // succeeds.
    template <typename... Utterance> int say(const Utterance &...utterance) {
        tts_request_t request = tts_request_t();
        request.borrow = true;
        const int error = i2s_.running() ? this->add(request, utterance...) : TTS_ERROR_ARGUMENT;
        if (!error) {
            play_queue();
        }
        return error;
    }

  private:
    // A board slower than real time always has work. It must still rest now and then, because the
    // task watchdog watches the idle task.
    void play_queue() {
        const volatile uint32_t &clock = this->player()->ring.pulled;
        for (uint32_t rested_at = clock; this->busy();) {
            if (!this->work() || clock - rested_at > TTS_SAMPLE_RATE) {
                wait_over(0);
                rested_at = clock;
            }
        }
        wait_over(1000 * tts_i2s::latency / TTS_SAMPLE_RATE);
    }

    static void supply(void *object, int16_t *pcm, size_t count) {
        static_cast<tts_sized_speaker *>(object)->pull(pcm, count);
    }

    static void wait_over(unsigned ms) {
#ifdef ESP_PLATFORM
        vTaskDelay(ms / portTICK_PERIOD_MS + 1);
#else
        delay(ms + 1);
#endif
    }

    tts_i2s i2s_;
};

using tts_speaker = tts_sized_speaker<TTS_PLAYER_AMPLE_SAMPLES>;

#endif

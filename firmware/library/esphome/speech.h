// Speaks through an ESPHome speaker. A task computes, so the main loop only resamples and copies.
#pragma once

#include <atomic>
#include <list>
#include <string>
#include <vector>

#include "esphome/components/speaker/speaker.h"
#include "esphome/core/component.h"
#include "esphome/core/helpers.h"
#include "tts_engine/tts_player.hpp"
#include "tts_engine/tts_speaker_filter.h"

namespace esphome::tts_speech {

// How to say one thing.
struct Manner {
    int volume = -1; // percent; negative for the component's own
    uint8_t priority = 0;
    bool repeat = false;
};

// Ids, and the silence after them. Either may be empty.
struct Utterance {
    std::vector<uint8_t> ids;
    uint32_t pause_ms;
};

class Speech : public Component {
  public:
    void set_speaker(speaker::Speaker *speaker) {
        speaker_ = speaker;
    }

    void set_options(uint16_t speed, uint16_t volume) {
        player_.voice.options.speed = speed;
        volume_ = volume;
    }

    void dump_config() override;
    void loop() override;

    // Each adds to the queue, or logs why it cannot.
    void speak(const std::vector<uint8_t> &ids, const Manner &manner = {});
    void chime(const Manner &manner = {});
    void say(const Utterance &lasting, const Manner &manner);
#if TTS_HAS_TEXT
    void say(std::string text, const Manner &manner = {});
#endif
#ifdef TTS_PHRASES_H
    void say(tts_phrase_t phrase, const std::vector<tts_value_t> &values,
             const Manner &manner = {});
#endif

    // Fades out, and drops the queue.
    void stop();

    bool is_speaking() const {
        return task_running_ || stream_ != Stream::CLOSED || player_.busy();
    }

  private:
    enum class Stream { CLOSED, OPEN, CLOSING };
    static constexpr size_t BLOCK = 256;
    static constexpr size_t QUEUE_SLOTS = 17 * TTS_ITEM_SLOTS(TTS_MAX_TOKENS);

    // Text of any length lies here, and the player borrows it.
    struct Text {
        std::string text;
        tts_outcome_t outcome;
    };

    // Calls `add(player, request)`, and starts the task. `hint` explains an error.
    template <typename Add> void queue(const Manner &manner, const char *hint, Add add);
    void lock();
    void forget_said_texts();
    static void compute(void *object);
    bool keep_computing();
    void open_stream();
    bool next_block();
    bool feed_speaker();

    speaker::Speaker *speaker_ = nullptr;
    Stream stream_ = Stream::CLOSED;
    uint16_t volume_ = 100;

    // The loop pulls without the lock. All else that it or the task does to the player needs it.
    tts_sized_player<TTS_PLAYER_AMPLE_SAMPLES, QUEUE_SLOTS> player_;
    std::list<Text> texts_;
    Mutex mutex_;
    std::atomic<bool> task_running_{false}, loop_waits_{false};

    uint32_t last_loop_ms_ = 0;
    uint32_t allowance_ = 0; // samples that may go to the speaker now
    tts_resampler_t resampler_;
    bool resampling_ = false;
    int16_t window_[TTS_SPEAKER_FILTER_TAPS + BLOCK], block_[BLOCK];
    size_t block_bytes_ = 0, sent_bytes_ = 0;
};

#ifdef TTS_PHRASES_H
// As tts_decimal, rounded. A sensor with no reading gives NaN, and then a value that say refuses.
tts_value_t rounded(double number, int places);
#endif

} // namespace esphome::tts_speech

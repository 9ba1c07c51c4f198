#include "speech.h"

#include <algorithm>
#include <cmath>
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>

#include "esphome/core/hal.h"
#include "esphome/core/log.h"

namespace esphome::tts_speech {

static const char *const TAG = "tts_voice";
static constexpr int SPEAKER_RATE =
    TTS_SAMPLE_RATE * TTS_SPEAKER_FILTER_UP / TTS_SPEAKER_FILTER_DOWN;
static constexpr uint32_t REST_MS = 10;
static constexpr uint32_t TASK_STACK_BYTES = 4096;
// What the speaker holds cannot be faded or interrupted, so it gets no more than this in advance.
static constexpr uint32_t LEAD_MS = 200;
static constexpr uint32_t LEAD_SAMPLES = LEAD_MS * TTS_SAMPLE_RATE / 1000;
static constexpr uint32_t LATE_LOOP_MS = 50;

void Speech::dump_config() {
    ESP_LOGCONFIG(TAG, "Voice: %d Hz, played at %d Hz; %d bytes of arena", TTS_SAMPLE_RATE,
                  SPEAKER_RATE, TTS_ARENA_BYTES);
}

// The task would otherwise take the lock again before the loop has woken.
void Speech::lock() {
    loop_waits_ = true;
    mutex_.lock();
    loop_waits_ = false;
}

void Speech::forget_said_texts() {
    texts_.remove_if([](const Text &text) { return text.outcome != TTS_PENDING; });
}

template <typename Add> void Speech::queue(const Manner &manner, const char *hint, Add add) {
    tts_options_t options = player_.voice.options;
    options.volume = manner.volume < 0 ? volume_ : std::min(manner.volume, TTS_MAX_VOLUME);
    tts_request_t request = {};
    request.options = &options;
    request.priority = manner.priority;
    request.repeat = manner.repeat;

    lock();
    player_.player()->reserve = LATE_LOOP_MS * TTS_SAMPLE_RATE / 1000;
    const int error = add(player_.player(), &request);
    forget_said_texts();
    const bool needs_task = !error && !task_running_.exchange(true);
    mutex_.unlock();

    if (error) {
        ESP_LOGW(TAG, "Not spoken: %s", error == TTS_ERROR_FULL ? "the queue is full" : hint);
    }
    // At the main loop's priority, so that the two take turns on a single core.
    if (needs_task && xTaskCreate(compute, TAG, TASK_STACK_BYTES, this, uxTaskPriorityGet(nullptr),
                                  nullptr) != pdPASS) {
        ESP_LOGE(TAG, "Not spoken: no memory for a task");
        task_running_ = false;
        stop();
    }
}

void Speech::speak(const std::vector<uint8_t> &ids, const Manner &manner) {
    char hint[48];
    snprintf(hint, sizeof hint, "give %d to %d ids below %d", TTS_MIN_TOKENS, TTS_MAX_TOKENS,
             TTS_VOCABULARY);
    queue(manner, hint, [&](tts_player_t *player, tts_request_t *request) {
        return tts_player_ids(player, ids.data(), ids.size(), request);
    });
}

void Speech::chime(const Manner &manner) {
    queue(manner, "the chime was refused", [](tts_player_t *player, tts_request_t *request) {
        return tts_player_chime(player, nullptr, 0, request);
    });
}

void Speech::say(const Utterance &lasting, const Manner &manner) {
    queue(manner, "its ids suit another build", [&](tts_player_t *player, tts_request_t *request) {
        const std::vector<uint8_t> &ids = lasting.ids;
        request->borrow = true;
        const int error = ids.empty() ? 0 : tts_player_ids(player, ids.data(), ids.size(), request);
        if (!error && lasting.pause_ms) {
            tts_player_pause(player, lasting.pause_ms, request); // a full queue only loses it
        }
        return error;
    });
}

#if TTS_HAS_TEXT
void Speech::say(std::string text, const Manner &manner) {
    queue(manner, "the text was refused", [&](tts_player_t *player, tts_request_t *request) {
        Text &kept = texts_.emplace_back(Text{std::move(text), TTS_DROPPED});
        request->borrow = true;
        request->outcome = &kept.outcome;
        return tts_player_say(player, kept.text.c_str(), request);
    });
}
#endif

#ifdef TTS_PHRASES_H
void Speech::say(tts_phrase_t phrase, const std::vector<tts_value_t> &values,
                 const Manner &manner) {
    const char *hint = "a value is unknown, out of range or too long";
    queue(manner, hint, [&](tts_player_t *player, tts_request_t *request) {
        return tts_player_phrase(player, phrase, values.data(), values.size(), request);
    });
}

tts_value_t rounded(double number, int places) {
    const double scaled = std::round(number * std::pow(10.0, places));
    const bool fits = scaled >= INT32_MIN && scaled <= INT32_MAX;
    return fits ? tts_decimal(static_cast<int32_t>(scaled), places) : tts_decimal(0, -1);
}
#endif

void Speech::stop() {
    lock();
    player_.stop();
    forget_said_texts();
    mutex_.unlock();
}

// Does a slice of work, or rests. Returns false once all is computed.
bool Speech::keep_computing() {
    mutex_.lock();
    const bool worked = player_.work(), computing = player_.computing();
    task_running_ = computing;
    mutex_.unlock();
    if (computing && (!worked || loop_waits_)) {
        delay(worked ? 1 : REST_MS);
    }
    return computing;
}

void Speech::compute(void *object) {
    while (static_cast<Speech *>(object)->keep_computing()) {
    }
    vTaskDelete(nullptr);
}

void Speech::open_stream() {
    speaker_->set_audio_stream_info(audio::AudioStreamInfo(16, 1, SPEAKER_RATE));
    allowance_ = LEAD_SAMPLES;
    stream_ = Stream::OPEN;
}

void Speech::loop() {
    const uint32_t now = millis();
    const uint32_t elapsed = std::min(now - last_loop_ms_, LEAD_MS) * TTS_SAMPLE_RATE / 1000;
    last_loop_ms_ = now;
    // A speaker drops what it is given while it shuts down.
    if (stream_ == Stream::CLOSING && speaker_->is_stopped()) {
        stream_ = Stream::CLOSED;
    }
    if (stream_ == Stream::CLOSED && is_speaking()) {
        open_stream();
    }
    if (stream_ != Stream::OPEN) {
        return;
    }
    tts_ring_t *ring = &player_.player()->ring;
    if (tts_ring_ready(ring) == 0) {
        tts_ring_wait(ring, elapsed);
    }
    // A little more than real time, in case the speaker's clock is fast.
    allowance_ = std::min(allowance_ + elapsed + elapsed / 256 + 1, LEAD_SAMPLES);
    if (feed_speaker() && !resampling_ && !task_running_ && !player_.busy() &&
        !speaker_->has_buffered_data()) {
        stop(); // which frees the texts
        speaker_->finish();
        stream_ = Stream::CLOSING;
    }
}

// Returns whether the speaker has taken all that is ready.
bool Speech::feed_speaker() {
    while (sent_bytes_ < block_bytes_ || next_block()) {
        const uint8_t *rest = reinterpret_cast<const uint8_t *>(block_) + sent_bytes_;
        sent_bytes_ += speaker_->play(rest, block_bytes_ - sent_bytes_);
        if (sent_bytes_ < block_bytes_) {
            return false;
        }
    }
    return true;
}

// Resamples what is ready. It pulls no silence: the speaker's own buffer covers a wait.
bool Speech::next_block() {
    const tts_filter_t *filter = &tts_speaker_filter;
    if (!resampling_) {
        tts_resampler_start(filter, &resampler_, window_);
    }
    int32_t count;
    while ((count = tts_resample(filter, &resampler_, window_, block_, BLOCK)) == 0) {
        const size_t ready = tts_ring_ready(&player_.player()->ring);
        // Once the speaker has run dry too, an underrun makes the player fill its whole buffer.
        const bool starved = resampling_ && ready == 0 && allowance_ == LEAD_SAMPLES;
        const size_t wanted = starved ? BLOCK : std::min({ready, BLOCK, size_t{allowance_}});
        const size_t pulled = player_.pull(tts_resampler_input(&resampler_, window_), wanted);
        tts_resampler_add(&resampler_, pulled);
        allowance_ -= pulled;
        if (pulled > 0) {
            resampling_ = true;
        } else if (!resampling_ || task_running_ || player_.busy()) {
            return false;
        } else {
            tts_resampler_finish(filter, &resampler_, window_);
            count = tts_resample(filter, &resampler_, window_, block_, BLOCK);
            int16_t silence;
            player_.pull(&silence, 1); // tells the player that its output is quiet
            resampling_ = false;
            break;
        }
    }
    block_bytes_ = count * sizeof *block_;
    sent_bytes_ = 0;
    return count > 0;
}

} // namespace esphome::tts_speech

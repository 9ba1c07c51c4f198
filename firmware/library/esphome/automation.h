#pragma once

#include <cmath>

#include "esphome/core/automation.h"
#include "speech.h"

namespace esphome::tts_speech {

// An action that queues something.
template <typename... Ts> class QueueAction : public Action<Ts...>, public Parented<Speech> {
  public:
    using Number = double (*)(Ts...);

    void set_manner(Number volume, Number priority, bool repeat) {
        volume_ = volume;
        priority_ = priority;
        repeat_ = repeat;
    }

  protected:
    // A lambda's value is held within range, and NaN gives the default.
    Manner manner(const Ts &...x) const {
        const double volume = volume_ ? volume_(x...) : NAN, priority = priority_(x...);
        return {std::isnan(volume) ? -1 : within(volume, TTS_MAX_VOLUME),
                static_cast<uint8_t>(within(priority, UINT8_MAX)), repeat_};
    }

  private:
    static int within(double number, int most) {
        return number > most ? most : number > 0 ? static_cast<int>(number + 0.5) : 0;
    }

    Number volume_ = nullptr, priority_ = nullptr;
    bool repeat_ = false;
};

template <typename... Ts> class ChimeAction : public QueueAction<Ts...> {
  public:
    void play(const Ts &...x) override {
        this->parent_->chime(this->manner(x...));
    }
};

template <typename... Ts> class SpeakAction : public QueueAction<Ts...> {
  public:
    void set_ids(std::vector<uint8_t> (*ids)(Ts...)) {
        ids_ = ids;
    }

    void play(const Ts &...x) override {
        this->parent_->speak(ids_(x...), this->manner(x...));
    }

  private:
    std::vector<uint8_t> (*ids_)(Ts...) = nullptr;
};

// Says text, a phrase, or text that was read when the firmware was compiled.
template <typename... Ts> class SayAction : public QueueAction<Ts...> {
  public:
    using Number = double (*)(Ts...);
    using Text = std::string (*)(Ts...);

    void add_utterance(std::vector<uint8_t> ids, uint32_t pause_ms) {
        recording_.push_back({std::move(ids), pause_ms});
    }

    void set_text(Text text) {
        text_ = text;
    }

    void play(const Ts &...x) override {
        const Manner manner = this->manner(x...);
        for (const Utterance &utterance : recording_) {
            this->parent_->say(utterance, manner);
        }
#if TTS_HAS_TEXT
        if (text_) {
            this->parent_->say(text_(x...), manner);
        }
#endif
#ifdef TTS_PHRASES_H
        if (phrase_ != TTS_PHRASES) {
            say_phrase(manner, x...);
        }
#endif
    }

#ifdef TTS_PHRASES_H
    void set_phrase(tts_phrase_t phrase) {
        phrase_ = phrase;
    }

    void add_number(Number number, int decimals) {
        slots_.push_back({TTS_VALUE_NUMBER, {number}, decimals, nullptr});
    }

    void add_time(Number hour, Number minute) {
        slots_.push_back({TTS_VALUE_TIME, {hour, minute}, 0, nullptr});
    }

    void add_date(Number year, Number month, Number day) {
        slots_.push_back({TTS_VALUE_DATE, {year, month, day}, 0, nullptr});
    }

    void add_string(Text string) {
        slots_.push_back({TTS_VALUE_STRING, {}, 0, string});
    }

  private:
    struct Slot {
        int kind;
        Number parts[3];
        int decimals;
        Text string;
    };

    void say_phrase(const Manner &manner, const Ts &...x) {
        std::vector<tts_value_t> values;
        std::list<std::string> strings;
        for (const Slot &slot : slots_) {
            // NaN becomes a time or date that say refuses.
            const auto part = [&](int index) {
                const double number = slot.parts[index](x...);
                return number >= 0 && number < 10000 ? static_cast<int32_t>(number) : -1;
            };
            if (slot.kind == TTS_VALUE_NUMBER) {
                values.push_back(rounded(slot.parts[0](x...), slot.decimals));
            } else if (slot.kind == TTS_VALUE_TIME) {
                values.push_back(tts_time(part(0), part(1)));
            } else if (slot.kind == TTS_VALUE_DATE) {
                values.push_back(tts_date(part(0), part(1), part(2)));
            } else {
                values.push_back(tts_string(strings.emplace_back(slot.string(x...)).c_str()));
            }
        }
        this->parent_->say(phrase_, values, manner);
    }

    tts_phrase_t phrase_ = TTS_PHRASES;
    std::vector<Slot> slots_;
#endif

  private:
    std::vector<Utterance> recording_;
    Text text_ = nullptr;
};

template <typename... Ts> class StopAction : public Action<Ts...>, public Parented<Speech> {
  public:
    void play(const Ts &...) override {
        this->parent_->stop();
    }
};

template <typename... Ts>
class IsSpeakingCondition : public Condition<Ts...>, public Parented<Speech> {
  public:
    bool check(const Ts &...) override {
        return this->parent_->is_speaking();
    }
};

} // namespace esphome::tts_speech

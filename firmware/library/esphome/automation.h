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

#ifdef TTS_PHRASES_H
template <typename... Ts> class SayAction : public QueueAction<Ts...> {
  public:
    using Number = double (*)(Ts...);

    void set_phrase(tts_phrase_t phrase) {
        phrase_ = phrase;
    }

    void add_number(Number number, int decimals) {
        slots_.push_back({number, nullptr, decimals});
    }

    void add_time(Number hour, Number minute) {
        slots_.push_back({hour, minute, 0});
    }

    void play(const Ts &...x) override {
        std::vector<tts_value_t> values;
        for (const Slot &slot : slots_) {
            const double first = slot.first(x...);
            values.push_back(slot.minute
                                 ? tts_time(clock_part(first), clock_part(slot.minute(x...)))
                                 : rounded(first, slot.decimals));
        }
        this->parent_->say(phrase_, values, this->manner(x...));
    }

  private:
    struct Slot {
        Number first, minute;
        int decimals;
    };

    // NaN becomes a time that say refuses.
    static int32_t clock_part(double number) {
        return number >= 0 && number < 60 ? static_cast<int32_t>(number) : -1;
    }

    tts_phrase_t phrase_ = TTS_PHRASES;
    std::vector<Slot> slots_;
};
#endif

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

// The C API as a C++11 class that holds its own arena. Make it a global: it is too big for a stack.
#ifndef TTS_VOICE_HPP
#define TTS_VOICE_HPP

#include "tts.h"
#include "tts_text.h"
#if __has_include("tts_phrases.h")
#include "tts_phrases.h"
#endif

class tts_voice {
  public:
    // For the utterances that start from now on.
    tts_options_t options = TTS_DEFAULT_OPTIONS;

    // Not constexpr, which would store an image of the arena in flash.
    tts_voice() {}
    tts_voice(const tts_voice &) = delete;
    tts_voice &operator=(const tts_voice &) = delete;

    // Each starts an utterance in place of the current one, and leaves the work to read.
    // Returns 0, or a negative tts_error, after which the current utterance goes on.
    int start(const uint8_t *ids, size_t count) {
        return tts_begin_in_steps(engine(), ids, count, &options);
    }

    template <size_t Count> int start(const uint8_t (&ids)[Count]) {
        return start(ids, Count);
    }

    // The text must stay as it is until it has been read out.
    int start(const char *text) {
        return tts_say(engine(), text, &options);
    }

#ifdef TTS_PHRASES_H
    // Takes a value of tts_phrases.h, such as a tts_number, for each slot.
    template <typename... Values> int start(tts_phrase_t phrase, Values... values) {
        const tts_value_t slots[] = {tts_value_t(values)..., tts_value_t()}; // never empty
        return tts_begin_phrase_in_steps(engine(), phrase, slots, sizeof...(values), &options);
    }
#endif

    // Returns the number of samples written, 0 at the end.
    size_t read(int16_t *pcm, size_t capacity) {
        const int count = tts_read(engine(), pcm, capacity);
        return count > 0 ? static_cast<size_t>(count) : 0;
    }

    void stop() {
        tts_stop(engine());
    }

    // For the rest of tts.h. It is set up on first use, because an RTOS may not let a global's
    // constructor touch the vector unit.
    tts_t *engine() {
        if (!engine_) {
            engine_ = tts_init(arena_, sizeof arena_);
        }
        return engine_;
    }

  private:
    tts_t *engine_ = nullptr;
    uint8_t arena_[TTS_ARENA_BYTES];
};

#endif

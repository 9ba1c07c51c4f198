// A voice with the queue and the buffer of tts_player.h. One interrupt or task may call pull, on
// any core, while one other calls the rest.
#ifndef TTS_PLAYER_HPP
#define TTS_PLAYER_HPP

#include "tts_player.h"
#include "tts_voice.hpp"

// Goes before an utterance. A higher level interrupts, and what it interrupts is dropped, unless
// that was queued with TTS_REPEAT.
struct tts_priority {
    explicit tts_priority(uint8_t its_level, bool repeats = false)
        : level(its_level), repeat(repeats) {}
    uint8_t level;
    bool repeat;
};
#define TTS_REPEAT true

// These two stand in place of an utterance.
struct tts_chime {
    tts_chime() : notes(nullptr), count(0) {}
    template <size_t Count>
    explicit tts_chime(const tts_note_t (&tune)[Count]) : notes(tune), count(Count) {}
    const tts_note_t *notes;
    size_t count;
};

struct tts_pause {
    explicit tts_pause(uint32_t its_ms) : ms(its_ms) {}
    uint32_t ms;
};

// The buffer holds `Samples`, and the queue has `Slots`: see tts_player.h.
template <size_t Samples, size_t Slots = 32> class tts_sized_player {
    static_assert(Samples >= 2 * TTS_PLAYER_BLOCK, "The buffer is too small.");

  public:
    tts_voice voice;

    // The engine joins on first use, as tts_voice::engine explains.
    tts_sized_player() {
        tts_player_init(&player_, nullptr, buffer_, Samples, queue_, Slots);
    }

    // Adds what tts_voice::start takes, a String, a tts_chime or a tts_pause, with the voice's
    // options. It is copied. Returns 0, or a negative error, which changes nothing.
    template <typename... Utterance> int queue(const Utterance &...utterance) {
        return add(tts_request_t(), utterance...);
    }

    // The same, in place of all that is still to be computed.
    template <typename... Utterance> int start(const Utterance &...utterance) {
        tts_request_t request = tts_request_t();
        request.replace = computing();
        return add(request, utterance...);
    }

    // Does one short slice of work. Returns false if the buffer is full or all is computed.
    bool work() {
        return tts_player_work(&player_);
    }

    // Whether work has more to compute.
    bool computing() const {
        return player_.current != nullptr;
    }

    // Whether anything is left to compute or to pull.
    bool busy() const {
        return tts_player_busy(&player_);
    }

    // Fades out, and drops the queue.
    void stop() {
        tts_player_stop(&player_);
    }

    // Gives exactly `count` samples: speech, then silence. Returns how many are speech.
    size_t pull(int16_t *pcm, size_t count) {
        return tts_player_pull(&player_, pcm, count);
    }

    // For the rest of tts_player.h.
    tts_player_t *player() {
        if (!player_.engine) {
            player_.engine = voice.engine();
        }
        return &player_;
    }

  protected:
    template <typename... Utterance> int add(tts_request_t request, const Utterance &...utterance) {
        request.options = &voice.options;
        return add_item(&request, utterance...);
    }

    template <typename... Utterance>
    int add(tts_request_t request, const tts_priority &priority, const Utterance &...utterance) {
        request.priority = priority.level;
        request.repeat = priority.repeat;
        return add(request, utterance...);
    }

  private:
    int add_item(const tts_request_t *request, const uint8_t *ids, size_t count) {
        return tts_player_ids(player(), ids, count, request);
    }

    template <size_t Count>
    int add_item(const tts_request_t *request, const uint8_t (&ids)[Count]) {
        return add_item(request, ids, Count);
    }

    int add_item(const tts_request_t *request, const char *text) {
        return tts_player_say(player(), text, request);
    }

    // Arduino's String, or std::string.
    template <typename Text>
    auto add_item(const tts_request_t *request, const Text &text) -> decltype(text.c_str(), 0) {
        return add_item(request, text.c_str());
    }

    int add_item(const tts_request_t *request, const tts_chime &chime) {
        return tts_player_chime(player(), chime.notes, chime.count, request);
    }

    int add_item(const tts_request_t *request, const tts_pause &pause) {
        return tts_player_pause(player(), pause.ms, request);
    }

#ifdef TTS_PHRASES_H
    template <typename... Values>
    int add_item(const tts_request_t *request, tts_phrase_t phrase, Values... values) {
        const tts_value_t slots[] = {tts_value_t(values)..., tts_value_t()}; // never empty
        return tts_player_phrase(player(), phrase, slots, sizeof...(values), request);
    }
#endif

    tts_player_t player_;
    tts_item_t queue_[Slots];
    int16_t buffer_[Samples];
};

using tts_player = tts_sized_player<TTS_PLAYER_AMPLE_SAMPLES>;

#endif

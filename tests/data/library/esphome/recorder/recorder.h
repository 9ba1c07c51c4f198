// Like ESPHome's I2S speaker, it takes a while to start and to stop, takes only part of what it is
// offered, and loses what comes while it shuts down. Each stream goes to its own file: 0.raw, ...
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>

#include "esphome/components/speaker/speaker.h"
#include "esphome/core/component.h"

namespace esphome::recorder {

class Recorder : public speaker::Speaker, public Component {
  public:
    size_t play(const uint8_t *data, size_t length) override {
        start();
        if (!is_running()) {
            return 0;
        }
        length = std::min(length, 20001 - buffer_.size());
        buffer_.insert(buffer_.end(), data, data + length);
        return length;
    }

    void start() override {
        if (is_stopped()) {
            state_ = speaker::STATE_STARTING;
        }
    }

    void stop() override {
        loops_to_stop_ = is_stopped() ? 0 : 5;
    }

    bool has_buffered_data() const override {
        return !buffer_.empty();
    }

    void loop() override {
        if (state_ == speaker::STATE_STARTING) {
            file_ = fopen((std::to_string(streams_++) + ".raw").c_str(), "wb");
            printf("stream at %u Hz\n", audio_stream_info_.get_sample_rate());
            state_ = speaker::STATE_RUNNING;
        } else if (loops_to_stop_ == 0 && is_running()) {
            fwrite(buffer_.data(), 1, buffer_.size(), file_);
            buffer_.clear();
        } else if (loops_to_stop_ > 0 && --loops_to_stop_ == 0) {
            fclose(file_);
            buffer_.clear();
            state_ = speaker::STATE_STOPPED;
        }
    }

  private:
    std::vector<uint8_t> buffer_;
    FILE *file_ = nullptr;
    static inline int streams_ = 0;
    int loops_to_stop_ = 0;
};

} // namespace esphome::recorder

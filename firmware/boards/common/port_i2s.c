#include "port_audio.h"

void tts_i2s_pull(tts_app_t *app, uint32_t *frames) {
    static tts_i2s_stream_t stream;
    tts_app_pull(app, tts_i2s_input(&stream), TTS_AUDIO_BLOCK);
    tts_i2s_frames(&stream, frames);
}

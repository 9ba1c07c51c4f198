/* Turns samples up without clipping them.
 *
 * The gain is a straight line across each chunk of about 1.3 ms. At each end of a chunk it is low
 * enough for the chunks on both sides, so it is low enough everywhere between. Chunks are counted
 * from the start of the utterance, so the size of the reads changes nothing. */
#include "tts_engine.h"

/* -1 dBFS, which leaves room for peaks between the samples. */
#define TTS_CEILING 29204
/* After a peak, the gain recovers with a time constant of this many chunks. */
#define TTS_RELEASE_CHUNKS 32

/* The most gain that the first chunk of the samples can take. */
static int32_t tts_safe_gain(const int16_t *samples, int32_t count) {
    int32_t peak = 1;
    TTS_NOT_UNROLLED
    for (int32_t i = tts_min(count, TTS_LIMITER_CHUNK); i-- > 0;) {
        peak = tts_max(peak, samples[i] < 0 ? -samples[i] : samples[i]);
    }
    return TTS_CEILING * TTS_UNITY / peak;
}

int32_t tts_limit(tts_t *engine, int16_t *samples, int32_t count, bool last) {
    int32_t left = count;
    while (left >= (last ? 1 : 2 * TTS_LIMITER_CHUNK)) {
        const int32_t length = tts_min(left, TTS_LIMITER_CHUNK);
        const int32_t safe = tts_safe_gain(samples, left);
        const int32_t from = tts_min(engine->queue.gain, safe);
        const int32_t rise = (engine->volume - from + TTS_RELEASE_CHUNKS - 1) / TTS_RELEASE_CHUNKS;
        left -= length;
        const int32_t to =
            tts_min(from + rise, tts_min(safe, tts_safe_gain(samples + length, left)));
        int32_t line = from * TTS_LIMITER_CHUNK;
        TTS_NOT_UNROLLED
        for (const int16_t *end = samples + length; samples != end; samples++) {
            const int32_t gain = (int32_t)((uint32_t)line / TTS_LIMITER_CHUNK);
            *samples = (int16_t)((*samples * gain + TTS_UNITY / 2) >> 12);
            line += to - from;
        }
        engine->queue.gain = to;
    }
    return count - left;
}

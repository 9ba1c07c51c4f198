/* How symbols are framed as an utterance. */
#ifndef TTS_IDS_H
#define TTS_IDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TTS_ID_PAD, TTS_ID_BEGIN, TTS_ID_END };

/* Frames the `count` symbols at `ids` in place, if `capacity` has room. Returns the count of ids.
 */
static inline size_t tts_frame_ids(uint8_t *ids, size_t count, size_t capacity, bool is_padded) {
    const size_t stride = is_padded ? 2 : 1, framed = (count + 1) * stride + 1;
    if (framed <= capacity) {
        ids[framed - 1] = TTS_ID_END;
        for (size_t place = count + 1; place-- > 0;) {
            const uint8_t id = place > 0 ? ids[place - 1] : (uint8_t)TTS_ID_BEGIN;
            ids[place * stride + stride - 1] = TTS_ID_PAD;
            ids[place * stride] = id;
        }
    }
    return framed;
}

#endif

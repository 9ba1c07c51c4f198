#include "tts_passage.h"

#include "tts_text.h"

#if TTS_HAS_READER
void tts_passage_open_text(tts_passage_t *passage, const char *text, bool joins) {
    const tts_bookmark_t start = {text, 0, 0, true, joins};
    passage->recorded = NULL;
    passage->bookmark = start;
    passage->is_reading = false;
}
#endif

#if TTS_HAS_PHRASES
static int tts_replay(tts_passage_t *passage, uint8_t *ids, size_t capacity, uint32_t *pause_ms) {
    const uint8_t *at = passage->recorded;
    size_t count = 0;
    *pause_ms = 0;
    if (*at == TTS_RECORDED_PAUSE) {
        *pause_ms = at[1] | (uint32_t)at[2] << 8 | (uint32_t)at[3] << 16;
        at += 4;
    }
    for (; *at > TTS_ID_END; at++, count++) {
        if (count < capacity) {
            ids[count] = *at;
        }
    }
    passage->recorded = at;
    return count > 0 ? (int)tts_frame_ids(ids, count, capacity, TTS_IS_PADDED) : 0;
}
#endif

int tts_passage_step(tts_passage_t *passage, tts_workspace_t *workspace, uint8_t *ids,
                     size_t capacity, uint32_t *pause_ms) {
#if TTS_HAS_READER
#if TTS_HAS_PHRASES
    if (passage->recorded) {
        return tts_replay(passage, ids, capacity, pause_ms);
    }
#endif
    tts_reader_t *reader = &workspace->reader;
    if (!passage->is_reading) {
        tts_load_reading(&workspace->reading);
        tts_reader_start(reader, &workspace->reading, &passage->bookmark, ids, capacity);
    }
    passage->is_reading = !tts_reader_step(reader);
    *pause_ms = reader->pause_ms;
    return passage->is_reading ? TTS_PASSAGE_BUSY : (int)reader->count;
#else
    (void)workspace;
    return tts_replay(passage, ids, capacity, pause_ms);
#endif
}

#if TTS_HAS_TEXT
int tts_text_ids(const char **text, uint8_t *ids, size_t capacity) {
    if (!text || !*text || !ids) {
        return TTS_ERROR_ARGUMENT;
    }
    tts_bookmark_t bookmark = {*text, 0, 0, true, false};
    tts_reading_t reading;
    tts_reader_t reader;
    tts_load_reading(&reading);
    tts_reader_start(&reader, &reading, &bookmark, ids,
                     capacity < TTS_MAX_TOKENS ? capacity : TTS_MAX_TOKENS);
    tts_reader_finish(&reader);
    if (reader.count > capacity) {
        return TTS_ERROR_COUNT;
    }
    *text = bookmark.at;
    return (int)reader.count;
}
#endif

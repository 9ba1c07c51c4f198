/* Gives the engine the pieces of a passage, as its script. */
#include "tts_engine.h"
#include "tts_passage.h"

typedef char tts_passage_fits_its_place[sizeof(tts_passage_t) <= TTS_SCRIPT_BYTES ? 1 : -1];
#if TTS_HAS_READER
typedef char
    tts_workspace_fits_its_place[sizeof(tts_workspace_t) <= TTS_SCRIPT_WORK_BYTES ? 1 : -1];
#endif

/* Ten hours. At any rate, their samples can be counted in an int32_t. */
#define TTS_LONGEST_SILENCE_MS 36000000

bool tts_script_next(tts_t *engine, tts_piece_t *piece) {
    uint32_t ms;
    const int count = tts_passage_step(tts_script_state(engine), tts_script_work(engine),
                                       piece->ids, TTS_MAX_TOKENS, &ms);
    if (count != TTS_PASSAGE_BUSY) {
        ms = ms < TTS_LONGEST_SILENCE_MS ? ms : TTS_LONGEST_SILENCE_MS;
        piece->count = count;
        piece->pause =
            (int32_t)(ms / 1000 * TTS_SAMPLE_RATE + (ms % 1000 * TTS_SAMPLE_RATE + 500) / 1000);
    }
    return count != 0;
}

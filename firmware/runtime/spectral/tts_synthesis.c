/* Samples, for a voice whose last layers are a spectrum: the inverse STFT. */
#include "tts_engine.h"
#include "tts_spectral.h"

/* The parts of the work on a frame. tts_trace numbers them after the layers. */
enum { TTS_PART_SPECTRUM, TTS_PART_TRANSFORM, TTS_PART_OVERLAP, TTS_PART_FINISH };

/* Frames are centred, so the first two blocks are cut, and the third frame completes the first. */
#define TTS_FIRST_BLOCK 3
#define TTS_EDGE_COST (88 * TTS_HOP) /* to correct the first or the last block */

/* Counts the block at the start of the frame's buffer, and offers it unless it is cut. */
static void tts_complete_block(tts_t *engine) {
    tts_synthesis_t *synthesis = &engine->synthesis;
    if (synthesis->frames <= TTS_FIRST_BLOCK) {
        synthesis->frames++;
    }
    if (synthesis->frames >= TTS_FIRST_BLOCK) {
        const bool first = synthesis->frames == TTS_FIRST_BLOCK;
        if (first || synthesis->ended) {
            tts_mend_edge(tts_at(engine, TTS_FRAME_OFFSET), first, synthesis->ended);
        }
        synthesis->unread = TTS_HOP;
    }
}

/* Works on the wave stage's next column, for as many parts as the budget covers. */
static void tts_add_frame(tts_t *engine) {
    tts_synthesis_t *synthesis = &engine->synthesis;
    tts_cursor_t *wave = &engine->cursors[TTS_STAGE_WAVE];
    tts_complex_t *points = tts_at(engine, TTS_FRAME_OFFSET);
    int32_t *pending = tts_at(engine, TTS_PENDING_OFFSET);
    if (synthesis->part == TTS_PART_SPECTRUM && tts_pay(engine, 42 * TTS_POINTS)) {
        const tts_layer_t *phase = tts_output_layer(TTS_STAGE_WAVE), *magnitude = phase - 1;
        tts_spectrum(points, tts_column(engine, magnitude, wave->next),
                     tts_column(engine, phase, wave->next));
        tts_trace(TTS_LAYER_COUNT + TTS_PART_SPECTRUM, NULL, 0, 1);
        synthesis->part++;
    }
    if (synthesis->part == TTS_PART_TRANSFORM && tts_pay(engine, 62 * TTS_POINTS)) {
        tts_first_pass(points);
        tts_last_passes(points);
        tts_trace(TTS_LAYER_COUNT + TTS_PART_TRANSFORM, NULL, 0, 1);
        synthesis->part++;
    }
    const int32_t edge_cost = synthesis->frames < TTS_FIRST_BLOCK ? TTS_EDGE_COST : 0;
    if (synthesis->part == TTS_PART_OVERLAP && tts_pay(engine, 16 * TTS_POINTS + edge_cost)) {
        if (synthesis->frames == 0) {
            memset(pending, 0, 3 * TTS_HOP * sizeof *pending);
        }
        tts_overlap(tts_at(engine, TTS_FRAME_OFFSET), pending);
        tts_trace(TTS_LAYER_COUNT + TTS_PART_OVERLAP, NULL, 0, 1);
        tts_complete_block(engine);
        synthesis->part = TTS_PART_SPECTRUM;
        wave->next++;
    }
}

int32_t tts_emit(tts_t *engine, int16_t *pcm, int32_t capacity, int32_t gain, int32_t cost) {
    tts_synthesis_t *synthesis = &engine->synthesis;
    const tts_cursor_t *wave = &engine->cursors[TTS_STAGE_WAVE];
    int32_t *block = tts_at(engine, TTS_FRAME_OFFSET);
    if (synthesis->unread == 0) {
        if (wave->next < wave->end) {
            tts_add_frame(engine);
        } else if (synthesis->ended || !tts_finished(engine, TTS_STAGE_WAVE)) {
            return TTS_USED_UP;
        } else if (tts_pay(engine, TTS_EDGE_COST)) {
            memcpy(block, tts_at(engine, TTS_PENDING_OFFSET), TTS_HOP * sizeof *block);
            synthesis->ended = true;
            tts_complete_block(engine);
        }
    }
    const int32_t count = tts_afford(engine, tts_min(synthesis->unread, capacity), cost, 1);
    if (count > 0) {
        block += TTS_HOP - synthesis->unread;
        synthesis->dc = tts_finish(pcm, block, count, synthesis->dc, gain);
        synthesis->unread -= count;
        tts_trace(TTS_LAYER_COUNT + TTS_PART_FINISH, NULL, 0, count);
    }
    return count;
}

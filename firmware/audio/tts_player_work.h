/* Part of tts_player.h: turns items into samples. */
#ifndef TTS_PLAYER_WORK_H
#define TTS_PLAYER_WORK_H

#include "tts_player_items.h"

#define TTS_PHASE_PER_HERTZ (UINT32_MAX / TTS_SAMPLE_RATE) /* a whole turn is 2^32 */

/* The size of a sine, up to 2^15: a parabola, corrected to within 0.1% by its own square. */
static inline uint32_t tts_sine_size(uint32_t phase) {
    const uint32_t x = phase >> 16 & 0x7FFF;
    const uint32_t parabola = x * (0x8000 - x) >> 13;
    return parabola - (parabola - (parabola * parabola >> 15)) * 230 / 1024;
}

/* Computes the block from sample `done` of a note. Returns its size, which is 0 at the note's end.
 * At volume 100 the peak is an eighth of full scale, about that of speech. */
static inline uint32_t tts_player_sound_note(tts_player_t *player, uint32_t hertz, uint32_t done,
                                             uint32_t length) {
    const uint32_t count = tts_smaller(length - done, TTS_PLAYER_BLOCK);
    const bool dies_away = player->current->kind == TTS_ITEM_CHIME;
    const uint32_t peak = player->current->options.volume * 4096u / 100;
    const uint32_t fall = count ? UINT32_MAX / length : 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t at = done + i, left = length - 1 - at;
        const uint32_t phase = at * hertz * TTS_PHASE_PER_HERTZ;
        uint32_t size = tts_sine_size(phase) * peak >> 15;
        size = size * tts_smaller(tts_smaller(at, left), TTS_FADE_SAMPLES) / TTS_FADE_SAMPLES;
        if (dies_away) {
            const uint32_t share_left = left * fall >> 16;
            size = size * (share_left * share_left >> 16) >> 16;
        }
        player->block[i] = (int16_t)(phase >> 31 ? -(int32_t)size : (int32_t)size);
    }
    return count;
}

static inline uint32_t tts_player_sound_chime(tts_player_t *player) {
    for (const tts_item_t *item = player->current; player->note < item->length; player->note++) {
        tts_note_t note;
        tts_copy_bytes(&note, (const tts_note_t *)item->data + player->note, sizeof note);
        const uint32_t done = player->position - player->note_from;
        if (done < tts_samples_in(note.ms)) {
            return tts_player_sound_note(player, note.hertz, done, tts_samples_in(note.ms));
        }
        player->note_from = player->position;
    }
    return 0;
}

static inline bool tts_is_speech(const tts_item_t *item) {
    return item->kind != TTS_ITEM_CHIME && item->kind != TTS_ITEM_TONE;
}

/* Computes the current item's next block. Returns its size, which is 0 at the item's end. */
static inline uint32_t tts_player_compute(tts_player_t *player) {
    const tts_item_t *item = player->current;
    if (tts_is_speech(item)) {
        const int count = tts_read(player->engine, player->block, TTS_PLAYER_BLOCK);
        return count > 0 ? (uint32_t)count : 0;
    }
    return item->kind == TTS_ITEM_CHIME
               ? tts_player_sound_chime(player)
               : tts_player_sound_note(player, item->detail, player->position, item->length);
}

/* The item was checked when it was queued, so the engine takes it. */
static inline void tts_player_begin(tts_player_t *player) {
    const tts_item_t *item = player->current;
    if (item->kind == TTS_ITEM_IDS) {
        tts_begin_in_steps(player->engine, (const uint8_t *)item->data, item->length,
                           &item->options);
    }
#if TTS_HAS_TEXT
    if (item->kind == TTS_ITEM_TEXT) {
        tts_say(player->engine, (const char *)item->data, &item->options);
    }
#endif
#ifdef TTS_PHRASES_H
    if (item->kind == TTS_ITEM_PHRASE) {
        tts_begin_phrase_in_steps(player->engine, (tts_phrase_t)item->detail,
                                  (const tts_value_t *)item->data, item->length, &item->options);
    }
#endif
    player->begun = true;
    player->position = player->note = player->note_from = 0;
    tts_pacer_begin(&player->pacer, &player->ring);
}

static inline bool tts_player_work(tts_player_t *player) {
    player->block_samples = 0;
    tts_queue_retire(player);
    tts_item_t *item = player->current;
    /* The ring holds items of one priority only, so nothing is ever put in between them. */
    if (!item || item->priority != player->first->priority) {
        return false;
    }
    if (!player->begun) {
        tts_player_begin(player);
    }
    if (tts_is_speech(item) && tts_step(player->engine)) {
        tts_pacer_count_step(&player->pacer, &player->ring, player->engine, player->reserve);
        return true;
    }
    if (!item->muted && tts_ring_room(&player->ring) < TTS_PLAYER_BLOCK) {
        return false;
    }
    player->block_samples = tts_player_compute(player);
    if (player->block_samples == 0) {
        tts_ring_finish(&player->ring);
        item->end = player->ring.written;
        player->current = item->next;
        player->begun = false;
        tts_queue_retire(player);
    } else if (!item->muted) {
        tts_ring_write(&player->ring, player->block, player->block_samples);
        tts_pacer_count_block(&player->pacer, &player->ring, player->reserve);
    }
    player->position += player->block_samples;
    return true;
}

static inline bool tts_player_busy(const tts_player_t *player) {
    return player->current || player->ring.played != player->ring.written;
}

#endif

/* Part of tts_player.h: the queue's order and its memory.
 *
 * The items form a list in the order of playing. Those before `current` lie whole in the ring, and
 * stay in the list until they have been heard, because an interruption empties the ring. */
#ifndef TTS_PLAYER_QUEUE_H
#define TTS_PLAYER_QUEUE_H

#define TTS_ABOVE_ALL_PRIORITIES 256u

static inline void tts_copy_bytes(void *to, const void *from, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
}

static inline int tts_player_init(tts_player_t *player, tts_t *engine, int16_t *buffer,
                                  size_t samples, tts_item_t *queue, size_t slots) {
    if (!player) {
        return TTS_ERROR_ARGUMENT;
    }
    for (size_t i = 0; i < sizeof *player; i++) {
        ((uint8_t *)player)[i] = 0;
    }
    if (!buffer || samples < 2 * TTS_PLAYER_BLOCK || samples > INT32_MAX / 2 || !queue || !slots) {
        return TTS_ERROR_ARGUMENT;
    }
    player->engine = engine;
    player->ring.samples = buffer;
    player->ring.size = (uint32_t)samples;
    player->queue = queue;
    player->queue_slots = slots < UINT16_MAX ? (uint32_t)slots : UINT16_MAX;
    return engine ? 0 : TTS_ERROR_ARGUMENT;
}

/* Takes out the item that `link` points to. */
static inline void tts_queue_remove(tts_player_t *player, tts_item_t **link,
                                    tts_outcome_t outcome) {
    tts_item_t *item = *link;
    *link = item->next;
    if (player->current == item) {
        player->current = item->next;
    }
    if (item->outcome) {
        *item->outcome = outcome;
    }
}

/* Takes out the items that have been heard. */
static inline void tts_queue_retire(tts_player_t *player) {
    while (player->first != player->current &&
           (player->first->end == player->first_from ||
            !tts_is_before(player->ring.played, player->first->end))) {
        player->first_from = player->first->end;
        tts_queue_remove(player, &player->first, TTS_HEARD);
    }
}

/* Fades out, and forgets all that was computed. */
static inline void tts_queue_rewind(tts_player_t *player) {
    if (player->begun || player->current != player->first) {
        tts_stop(player->engine);
        tts_ring_cut(&player->ring);
    }
    player->first_from = player->ring.written;
    player->current = player->first;
    player->begun = false;
}

static inline void tts_player_stop(tts_player_t *player) {
    tts_queue_retire(player);
    tts_queue_rewind(player);
    while (player->first) {
        tts_queue_remove(player, &player->first, TTS_DROPPED);
    }
}

/* An item that nobody has heard any of is never dropped: it only waits longer. */
static inline void tts_queue_interrupt(tts_player_t *player) {
    const bool partly_heard = tts_is_before(player->first_from, player->ring.played);
    tts_queue_rewind(player);
    if (partly_heard && !player->first->repeat) {
        tts_queue_remove(player, &player->first, TTS_DROPPED);
    }
}

/* Returns the first run of `slots` from `start` on that no item of at least this priority uses. */
static inline tts_item_t *tts_queue_search(const tts_player_t *player, size_t start, size_t slots,
                                           unsigned priority) {
    for (const tts_item_t *item = player->first; item && item->priority >= priority;) {
        const size_t at = (size_t)(item - player->queue);
        const bool overlaps = at < start + slots && start < at + item->slots;
        start = overlaps ? at + item->slots : start;
        item = overlaps ? player->first : item->next;
    }
    return start + slots <= player->queue_slots ? player->queue + start : NULL;
}

/* Slots are given out in a circle, so items that play in order leave no holes. */
static inline tts_item_t *tts_queue_find_room(const tts_player_t *player, size_t slots,
                                              unsigned priority) {
    tts_item_t *room = tts_queue_search(player, player->next_slot, slots, priority);
    return room ? room : tts_queue_search(player, 0, slots, priority);
}

/* Interrupts and drops what a new item displaces. Returns its slots, or NULL if it cannot fit. */
static inline tts_item_t *tts_queue_make_room(tts_player_t *player, size_t slots,
                                              const tts_request_t *request) {
    tts_queue_retire(player);
    const unsigned kept = request->replace ? TTS_ABOVE_ALL_PRIORITIES : request->priority;
    if (!tts_queue_find_room(player, slots, kept)) {
        return NULL;
    }
    if (request->replace) {
        tts_player_stop(player);
    } else if (player->first && player->first->priority < request->priority) {
        tts_queue_interrupt(player);
    }
    tts_item_t *room;
    while (!(room = tts_queue_find_room(player, slots, 0))) {
        tts_item_t **last = &player->first;
        while ((*last)->next) {
            last = &(*last)->next;
        }
        tts_queue_remove(player, last, TTS_DROPPED);
    }
    return room;
}

/* Puts an item after the others of its priority. */
static inline void tts_queue_insert(tts_player_t *player, tts_item_t *item) {
    tts_item_t **link = &player->first;
    while (*link && (*link)->priority >= item->priority) {
        link = &(*link)->next;
    }
    item->next = *link;
    *link = item;
    player->next_slot = (uint32_t)(item - player->queue) + item->slots;
    if (player->current == item->next) {
        player->current = item;
    }
}

#endif

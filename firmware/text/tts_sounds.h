/* English sounds, a byte each, numbered as in mcu_gen/text/lexicon/sounds.py. */
#ifndef TTS_SOUNDS_H
#define TTS_SOUNDS_H

#include <stdint.h>

/* Consonants start at 1: p k f th t, the sibilants s sh ch z zh j, then the rest. */
enum {
    TTS_SOUND_T = 5,
    TTS_SOUND_S,
    TTS_SOUND_CH = 8,
    TTS_SOUND_Z,
    TTS_SOUND_J = 11,
    TTS_SOUND_D,
    TTS_SOUND_FLAP,
    TTS_SOUND_R,
    TTS_SOUND_NG,
    TTS_CONSONANT_COUNT = 26
};

/* A vowel's sound is its stress plus its number. The first five vowels are diphthongs. */
enum { TTS_UNSTRESSED = 32, TTS_SECONDARY = 64, TTS_PRIMARY = 96 };
enum {
    TTS_VOWEL_PRICE = 1,
    TTS_VOWEL_FLEECE = 5,
    TTS_VOWEL_SCHWA,
    TTS_VOWEL_NURSE,
    TTS_VOWEL_KIT,
    TTS_VOWEL_ROSES,
    TTS_VOWEL_ARTICLE = 17, /* this one and the next never take stress */
    TTS_VOWEL_SYLLABIC
};

enum { TTS_MAX_SOUNDS = 111 };

/* Words are worked out from the right, so the last sound comes first. */
typedef struct {
    uint8_t count;
    uint8_t sounds[TTS_MAX_SOUNDS];
} tts_sounds_t;

static inline int tts_vowel_of(uint8_t sound) {
    return sound % TTS_UNSTRESSED;
}

#endif

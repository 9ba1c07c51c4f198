/* Gives a build each kind of input that it takes, in an unaligned arena of the exact size. Prints a
 * line with the samples' count and hash for each, and last a line with the deepest stack. */
#include "machine.h"
#include "tts.h"
#ifndef TTS_MELS
#include "tts_text.h"
#endif
#ifdef WITH_PHRASES
#include "tts_phrases.h"
#endif

#define GUARD_BYTES 257
#define PAINT 0xA5
#define PAINTED_BYTES 4096
#define UNPAINTED_BYTES 32 /* Xtensa keeps registers just below the stack pointer */
#define INLINE static inline __attribute__((always_inline))

static uint8_t memory[GUARD_BYTES + TTS_ARENA_BYTES + GUARD_BYTES] __attribute__((aligned(16)));
static int16_t pcm[300];
static uint32_t samples, hash;

static void print(uint32_t value, char end) {
    for (int shift = 28; shift >= 0; shift -= 4) {
        machine_put((uint8_t)"0123456789abcdef"[value >> shift & 15]);
    }
    machine_put((uint8_t)end);
}

INLINE void require(int holds, int status) {
    if (!holds) {
        machine_exit(status);
    }
}

/* Reads in uneven sizes, with steps between some of the reads. */
INLINE void drain(tts_t *engine) {
    for (int count; (count = tts_read(engine, pcm, 1 + samples % 299)) != 0;) {
        require(count > 0, 10);
        for (int i = 0; i < count; i++) {
            hash = hash * 31 + (uint16_t)pcm[i];
        }
        samples += (uint32_t)count;
        while (hash % 3 == 0 && tts_step(engine)) {
        }
    }
}

INLINE void finish(tts_t *engine) {
    drain(engine);
    print(samples, ' ');
    print(hash, '\n');
    samples = hash = 0;
}

INLINE void speak(tts_t *engine) {
#ifdef TTS_MELS
    static int16_t mel[TTS_MELS];
    for (int frame = 0; frame < 24; drain(engine)) {
        for (int band = 0; band < TTS_MELS; band++) {
            mel[band] = (int16_t)((band * 7 + frame * 13) % 9 * TTS_MEL_ONE / 2 - 4 * TTS_MEL_ONE);
        }
        frame += tts_push(engine, mel, 1);
    }
    tts_flush(engine);
    finish(engine);
#else
    static const uint8_t ids[] = {1, 22, 42, 26, 2};
    static const tts_options_t loud = {170, 300, 7};
    require(tts_begin(engine, ids, sizeof ids, &loud) == 0, 11);
    finish(engine);
#if TTS_HAS_TEXT
    require(tts_say(engine, "Dr. Zyx: $3. Go!", &loud) == 0, 12);
    finish(engine);
#endif
#ifdef WITH_PHRASES
    static tts_value_t value;
    value = tts_decimal(-75, 1);
    require(tts_begin_phrase(engine, TTS_PHRASE_LEVEL, &value, 1, &loud) == 0, 13);
    finish(engine);
#endif
#endif
}

/* Every call into the engine is inlined here, so all start from the same stack pointer. */
static __attribute__((noinline)) uint32_t stack_used(void) {
    volatile uint8_t *top = 0;
#if defined(ON_HOST)
#elif defined(__riscv)
    __asm__ volatile("mv %0, sp" : "=r"(top));
#else
    __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
    for (int depth = UNPAINTED_BYTES; top && depth <= PAINTED_BYTES; depth++) {
        top[-depth] = PAINT;
    }
    require(!tts_init(memory + GUARD_BYTES, TTS_ARENA_BYTES - 1), 14);
    speak(tts_init(memory + GUARD_BYTES, TTS_ARENA_BYTES));
    int depth = top ? PAINTED_BYTES : 0;
    while (depth > UNPAINTED_BYTES && top[-depth] == PAINT) {
        depth--;
    }
    return (uint32_t)depth;
}

int main(void) {
    machine_init();
    for (size_t i = 0; i < sizeof memory; i++) {
        memory[i] = PAINT;
    }
    print(stack_used(), '\n');
    for (size_t i = 0; i < GUARD_BYTES; i++) {
        require(memory[i] == PAINT && memory[sizeof memory - 1 - i] == PAINT, 15);
    }
    return 0;
}

/* Resamples `input` in blocks and reads of changing sizes, and prints the samples in hex. On an
 * emulator, the last line is the instructions that whole blocks take for all of it. */
#include "input.h"
#include "machine.h"
#include "tts_test_filter.h"

#define BLOCK 256
#define INPUTS (int32_t)(sizeof input / sizeof *input)

static int16_t window[TTS_TEST_FILTER_TAPS + BLOCK], output[6 * INPUTS + BLOCK];

static void print(uint32_t number) {
    for (int shift = 28; shift >= 0; shift -= 4) {
        machine_put((uint8_t)"0123456789abcdef"[number >> shift & 15]);
    }
    machine_put('\n');
}

__attribute__((noinline)) static int32_t read(tts_resampler_t *state, int16_t *pcm, int32_t size) {
    return tts_resample(&tts_test_filter, state, window, pcm, size);
}

static uint32_t spent;

static int32_t resample(bool uneven) {
    tts_resampler_t state;
    int32_t taken = 0, written = 0;
    bool finished = false;
    spent = 0;
    tts_resampler_start(&tts_test_filter, &state, window);
    for (int32_t turn = 0;; turn++) {
        const int32_t size = uneven ? 1 + turn * turn % 23 : BLOCK;
        const uint32_t start = machine_instructions();
        const int32_t count = read(&state, output + written, size);
        spent += machine_instructions() - start;
        written += count;
        if (count == size) {
            continue;
        }
        if (taken < INPUTS) {
            int16_t *block = tts_resampler_input(&state, window);
            for (int32_t i = 0; i < size && taken < INPUTS; i++) {
                block[i] = input[taken++];
                tts_resampler_add(&state, 1);
            }
        } else if (!finished) {
            tts_resampler_finish(&tts_test_filter, &state, window);
            finished = true;
        } else {
            return written;
        }
    }
}

int main(void) {
    machine_init();
    for (int uneven = 1; uneven >= 0; uneven--) {
        const int32_t count = resample(uneven);
        for (int32_t i = 0; i < count; i++) {
            print((uint16_t)output[i]);
        }
    }
    print(spent);
    return 0;
}

/* Audio on the RP2040 and RP2350: two DMA channels take turns to feed a PIO or a PWM slice. */
#include "hardware/clocks.h"
#include "hardware/dma.h"
#include "hardware/pio.h"
#include "hardware/pwm.h"

#include "port_audio.h"
#include "port_settings.h"

const uint16_t tts_audio_latency = 2 * TTS_AUDIO_BLOCK + TTS_I2S_TAPS;

/* A register that takes words, and the signal by which it asks for one. */
typedef struct {
    volatile void *address;
    uint request;
} tts_port_sink_t;

static tts_app_t *tts_port_source;

#ifdef TTS_PORT_I2S
#define TTS_PORT_BLOCK_WORDS TTS_I2S_FRAMES
#define TTS_PORT_SLOT_BITS 16
#define TTS_PORT_SLOT_INSTRUCTIONS 4

static uint16_t tts_port_clocked(uint instruction, uint ws, uint bclk) {
    return (uint16_t)(instruction | pio_encode_sideset(2, ws << 1 | bclk));
}

/* A bit takes two cycles, and changes as BCLK falls. WS turns one bit before its slot ends. */
static uint tts_port_load_program(void) {
    uint16_t code[2 * TTS_PORT_SLOT_INSTRUCTIONS];
    for (uint ws = 0; ws < 2; ws++) {
        const uint start = ws * TTS_PORT_SLOT_INSTRUCTIONS;
        code[start] = tts_port_clocked(pio_encode_set(pio_x, TTS_PORT_SLOT_BITS - 2), ws, 1);
        code[start + 1] = tts_port_clocked(pio_encode_out(pio_pins, 1), ws, 0);
        code[start + 2] = tts_port_clocked(pio_encode_jmp_x_dec(start + 1), ws, 1);
        code[start + 3] = tts_port_clocked(pio_encode_out(pio_pins, 1), !ws, 0);
    }
    const pio_program_t program = {.instructions = code, .length = count_of(code), .origin = -1};
    return (uint)pio_add_program(pio0, &program);
}

static tts_port_sink_t tts_port_start_sink(void) {
    const uint machine = (uint)pio_claim_unused_sm(pio0, true);
    const uint start = tts_port_load_program();
    pio_sm_config config = pio_get_default_sm_config();
    sm_config_set_wrap(&config, start, start + 2 * TTS_PORT_SLOT_INSTRUCTIONS - 1);
    sm_config_set_sideset(&config, 2, false, false);
    sm_config_set_sideset_pins(&config, TTS_PORT_BCLK); /* and WS, the pin after it */
    sm_config_set_out_pins(&config, TTS_PORT_DATA, 1);
    sm_config_set_out_shift(&config, false, true, 2 * TTS_PORT_SLOT_BITS);
    sm_config_set_clkdiv(&config, (float)SYS_CLK_HZ / (TTS_I2S_RATE * 2 * TTS_PORT_SLOT_BITS * 2));
    const uint pins[] = {TTS_PORT_BCLK, TTS_PORT_WS, TTS_PORT_DATA};
    for (size_t i = 0; i < count_of(pins); i++) {
        pio_gpio_init(pio0, pins[i]);
        pio_sm_set_consecutive_pindirs(pio0, machine, pins[i], 1, true);
    }
    pio_sm_init(pio0, machine, start, &config);
    pio_sm_set_enabled(pio0, machine, true);
    return (tts_port_sink_t){&pio0->txf[machine], pio_get_dreq(pio0, machine, true)};
}

static void tts_port_fill(uint32_t *words) {
    tts_i2s_pull(tts_port_source, words);
}
#else
/* Four pulses a sample put the carrier far above hearing. */
#define TTS_PORT_PULSES 4
#define TTS_PORT_BLOCK_WORDS (TTS_PORT_PULSES * TTS_AUDIO_BLOCK)
#define TTS_PORT_PERIOD                                                                            \
    ((SYS_CLK_HZ + TTS_PORT_PULSES * TTS_SAMPLE_RATE / 2) / (TTS_PORT_PULSES * TTS_SAMPLE_RATE))

static tts_port_sink_t tts_port_start_sink(void) {
    const uint slice = pwm_gpio_to_slice_num(TTS_PORT_PIN);
    pwm_config config = pwm_get_default_config();
    pwm_config_set_wrap(&config, TTS_PORT_PERIOD - 1);
    pwm_init(slice, &config, true);
    gpio_set_function(TTS_PORT_PIN, GPIO_FUNC_PWM);
    return (tts_port_sink_t){&pwm_hw->slice[slice].cc, pwm_get_dreq(slice)};
}

static void tts_port_fill(uint32_t *words) {
    static uint16_t levels[TTS_AUDIO_BLOCK];
    tts_app_pull_levels(tts_port_source, levels, TTS_AUDIO_BLOCK, TTS_PORT_PERIOD);
    for (size_t i = 0; i < TTS_PORT_BLOCK_WORDS; i++) {
        words[i] = levels[i / TTS_PORT_PULSES] * 0x10001u; /* for either pin of the slice */
    }
}
#endif

/* Aligned, so that the DMA wraps to a block's start by itself, even if the interrupt is late. */
static uint32_t tts_port_blocks[2][TTS_PORT_BLOCK_WORDS]
    __attribute__((aligned(TTS_PORT_BLOCK_WORDS * sizeof(uint32_t))));
static uint tts_port_channels[2];

static void tts_port_on_block_played(void) {
    for (size_t i = 0; i < 2; i++) {
        if (dma_channel_get_irq0_status(tts_port_channels[i])) {
            dma_channel_acknowledge_irq0(tts_port_channels[i]);
            tts_port_fill(tts_port_blocks[i]);
        }
    }
}

void tts_audio_start(tts_app_t *app) {
    tts_port_source = app;
    const tts_port_sink_t sink = tts_port_start_sink();
    for (size_t i = 0; i < 2; i++) {
        tts_port_channels[i] = (uint)dma_claim_unused_channel(true);
    }
    for (size_t i = 0; i < 2; i++) {
        dma_channel_config config = dma_channel_get_default_config(tts_port_channels[i]);
        channel_config_set_ring(&config, false, (uint)__builtin_ctz(sizeof tts_port_blocks[i]));
        channel_config_set_dreq(&config, sink.request);
        channel_config_set_chain_to(&config, tts_port_channels[1 - i]);
        dma_channel_configure(tts_port_channels[i], &config, sink.address, tts_port_blocks[i],
                              TTS_PORT_BLOCK_WORDS, false);
        dma_channel_set_irq0_enabled(tts_port_channels[i], true);
    }
    irq_set_exclusive_handler(DMA_IRQ_0, tts_port_on_block_played);
    irq_set_enabled(DMA_IRQ_0, true);
    dma_channel_start(tts_port_channels[0]);
}

/* Audio on the STM32F4: DMA plays two blocks in turn, to I2S2 or to a PWM timer. */
#include "port_audio.h"
#include "port_settings.h"
#include "port_system.h"

/* The USART holds only one byte, so its interrupt must be able to interrupt this one. */
#define TTS_AUDIO_PRIORITY 0x80

const uint16_t tts_audio_latency = 2 * TTS_AUDIO_BLOCK + TTS_I2S_TAPS;

static tts_app_t *tts_audio_source;

#ifdef TTS_PORT_I2S
#define TTS_STREAM DMA1_Stream4_BASE
#define TTS_STREAM_IRQ DMA1_Stream4_IRQn
#define TTS_STREAM_CHANNEL 0u /* SPI2_TX */
#define TTS_SINK SPI2_DR

static uint32_t tts_audio_blocks[2][TTS_I2S_FRAMES];

static void tts_start_sink(void) {
    tts_system_connect_pin(TTS_PORT_BCLK, GPIO_AF5_SPI2);
    tts_system_connect_pin(TTS_PORT_WS, GPIO_AF5_SPI2);
    tts_system_connect_pin(TTS_PORT_DATA, GPIO_AF5_SPI2);
    /* The divider gives the master clock if that is on, and otherwise the bit clock. */
#ifdef TTS_PORT_MCLK
    const uint32_t clocks_a_frame = 256, master_clock = SPI_I2SPR_MCKOE;
    tts_system_connect_pin(TTS_PORT_MCLK, GPIO_AF5_SPI2);
#else
    const uint32_t clocks_a_frame = 32, master_clock = 0;
#endif
    const uint32_t divider = tts_system_start_i2s_clock(clocks_a_frame * TTS_I2S_RATE);
    SPI2_I2SPR = divider / 2 | (divider % 2 ? SPI_I2SPR_ODD : 0) | master_clock;
    SPI2_I2SCFGR = SPI_I2SCFGR_I2SMOD | I2S_MODE_MASTER_TX; /* Philips framing, 16 bits */
    SPI2_CR2 = SPI_CR2_TXDMAEN;
    SPI2_I2SCFGR = SPI_I2SCFGR_I2SMOD | I2S_MODE_MASTER_TX | SPI_I2SCFGR_I2SE;
}

static void tts_refill(unsigned block) {
    DMA1_HIFCR = DMA_HIFCR_CTCIF4;
    tts_i2s_pull(tts_audio_source, tts_audio_blocks[block]);
}
#else
#define TTS_STREAM DMA2_Stream5_BASE
#define TTS_STREAM_IRQ DMA2_Stream5_IRQn
#define TTS_STREAM_CHANNEL 6u /* TIM1_UP */
#define TTS_SINK TIM1_CCR1
/* Four pulses a sample put the carrier far above hearing. */
#define TTS_PULSES 4
#define TTS_PERIOD TTS_DIVIDE_ROUNDED(TTS_SYSTEM_HZ, (TTS_PULSES * TTS_SAMPLE_RATE))

static uint16_t tts_audio_blocks[2][TTS_AUDIO_BLOCK];

static void tts_start_sink(void) {
    TIM1_ARR = TTS_PERIOD - 1;
    TIM1_RCR = TTS_PULSES - 1;
    TIM1_CCMR1 = TIM_OCMODE_PWM1 | TIM_CCMR1_OC1PE;
    TIM1_CCER = TIM_CCER_CC1E;
    TIM1_BDTR = TIM_BDTR_MOE;
    TIM1_EGR = TIM_EGR_UG;
    TIM1_DIER = TIM_DIER_UDE;
    TIM1_CR1 = TIM_CR1_CEN;
    tts_system_connect_pin(TTS_PORT_PIN, GPIO_AF1_TIM1);
}

static void tts_refill(unsigned block) {
    DMA2_HIFCR = DMA_HIFCR_CTCIF5;
    tts_app_pull_levels(tts_audio_source, tts_audio_blocks[block], TTS_AUDIO_BLOCK, TTS_PERIOD);
}
#endif

void tts_on_block_played(void) {
    const bool playing_second = DMA_Stream_CR(TTS_STREAM) & DMA_SxCR_CT;
    tts_refill(playing_second ? 0 : 1);
}

void tts_audio_start(tts_app_t *app) {
    const uint32_t mode = TTS_STREAM_CHANNEL << DMA_SxCR_CHSEL_Pos | DMA_SxCR_DBM | DMA_SxCR_CIRC |
                          DMA_MEMORY_TO_PERIPH | DMA_SxCR_MINC | DMA_MDATAALIGN_HALFWORD |
                          DMA_PDATAALIGN_HALFWORD | DMA_SxCR_TCIE;
    tts_audio_source = app;
    DMA_Stream_PAR(TTS_STREAM) = (uintptr_t)&TTS_SINK;
    DMA_Stream_M0AR(TTS_STREAM) = (uintptr_t)tts_audio_blocks[0];
    DMA_Stream_M1AR(TTS_STREAM) = (uintptr_t)tts_audio_blocks[1];
    DMA_Stream_NDTR(TTS_STREAM) = sizeof tts_audio_blocks[0] / sizeof(uint16_t);
    DMA_Stream_CR(TTS_STREAM) = mode;
    DMA_Stream_CR(TTS_STREAM) = mode | DMA_SxCR_EN;
    NVIC_IP(TTS_STREAM_IRQ) = TTS_AUDIO_PRIORITY;
    NVIC_ISER(TTS_STREAM_IRQ) = TTS_NVIC_BIT(TTS_STREAM_IRQ);
    tts_start_sink();
}

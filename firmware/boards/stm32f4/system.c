/* Reset, the vector table, clocks, time and the watchdog. */
#include "board.h"
#include "port_system.h"

#define TTS_TICK_CYCLES (TTS_SYSTEM_HZ / 1000)
#define TTS_WAIT_TURNS 200000 /* over 50 ms, at the 16 MHz that the chip starts with */
#define TTS_INTERNAL_MHZ 16
#define TTS_PLL_INPUT_MHZ (TTS_PORT_HSE_MHZ % 2 ? 1 : 2)      /* 2 gives less jitter */
#define TTS_FLASH_WAIT_STATES ((TTS_PORT_CLOCK_MHZ - 1) / 30) /* at 3.3 V */
#define TTS_CORE_VECTORS 16
#define TTS_SYSTICK_VECTOR 15

extern uint32_t tts_stack_top[], tts_data_load[], tts_data_start[], tts_data_end[], tts_bss_start[],
    tts_bss_end[];

static volatile uint32_t tts_ticks;

/* Waits until the watchdog resets the chip. */
static void tts_on_fault(void) {
    for (;;) {
    }
}

void tts_on_reset(void);

typedef union {
    void (*handler)(void);
    uint32_t *stack;
} tts_vector_t;

__attribute__((section(".vectors"), used)) static const tts_vector_t tts_vectors[] = {
    {.stack = tts_stack_top},
    {tts_on_reset},
    {tts_on_fault}, /* NMI */
    {tts_on_fault}, /* hard fault, which the other faults turn into */
    [TTS_SYSTICK_VECTOR] = {tts_on_tick},
    [TTS_CORE_VECTORS + DMA1_Stream4_IRQn] = {tts_on_block_played},
    [TTS_CORE_VECTORS + USART1_IRQn] = {tts_on_serial},
    [TTS_CORE_VECTORS + USART2_IRQn] = {tts_on_serial},
    [TTS_CORE_VECTORS + DMA2_Stream5_IRQn] = {tts_on_block_played},
};

void tts_on_reset(void) {
    SCB_VTOR = (uintptr_t)tts_vectors;
    SCB_CPACR |= 0xFu << 20; /* the compiler may keep integers in the FPU's registers */
    __asm__ volatile("dsb\n isb" ::: "memory");
    const uint32_t *from = tts_data_load;
    for (uint32_t *word = tts_data_start; word != tts_data_end; word++) {
        *word = *from++;
    }
    for (uint32_t *word = tts_bss_start; word != tts_bss_end; word++) {
        *word = 0;
    }
    __asm__ volatile("cpsie i"); /* a bootloader may have masked the interrupts */
    main();
}

static bool tts_wait_for(volatile uint32_t *status, uint32_t mask, uint32_t value) {
    for (int turn = 0; turn < TTS_WAIT_TURNS; turn++) {
        if ((*status & mask) == value) {
            return true;
        }
    }
    return false;
}

/* Starts the board's own clock or, if that fails, uses the internal one, which is good to 1%.
 * Returns the source and its divider, as RCC_PLLCFGR holds them. */
static uint32_t tts_start_oscillator(void) {
    RCC_CR |= TTS_PORT_HSE_BYPASS ? RCC_CR_HSEBYP : 0;
    RCC_CR |= RCC_CR_HSEON;
    if (tts_wait_for(&RCC_CR, RCC_CR_HSERDY, RCC_CR_HSERDY)) {
        return RCC_PLLCFGR_PLLSRC_HSE | TTS_PORT_HSE_MHZ / TTS_PLL_INPUT_MHZ;
    }
    RCC_CR &= ~RCC_CR_HSEON;
    return TTS_INTERNAL_MHZ / TTS_PLL_INPUT_MHZ;
}

static void tts_start_clocks(void) {
    /* The ROM bootloader may have left the PLL running, and it can be set only while it is off. */
    RCC_CFGR = 0;
    tts_wait_for(&RCC_CFGR, RCC_CFGR_SWS, RCC_CFGR_SWS_HSI);
    RCC_CR &= ~(RCC_CR_PLLON | RCC_CR_HSEON);
    tts_wait_for(&RCC_CR, RCC_CR_PLLRDY | RCC_CR_HSERDY, 0);

    RCC_AHB1ENR |= RCC_AHB1ENR_GPIOAEN | RCC_AHB1ENR_GPIOBEN | RCC_AHB1ENR_GPIOCEN |
                   RCC_AHB1ENR_DMA1EN | RCC_AHB1ENR_DMA2EN;
    RCC_APB1ENR |= RCC_APB1ENR_PWREN | RCC_APB1ENR_USART2EN | RCC_APB1ENR_SPI2EN;
    RCC_APB2ENR |= RCC_APB2ENR_TIM1EN | RCC_APB2ENR_USART1EN;
    const uint32_t source = tts_start_oscillator();
#if TTS_PORT_CLOCK_MHZ > 84
    PWR_CR |= PWR_CR_VOS; /* the highest core voltage */
#endif
    FLASH_ACR = TTS_FLASH_WAIT_STATES | FLASH_ACR_PRFTEN | FLASH_ACR_ICEN | FLASH_ACR_DCEN;

    /* The core gets a quarter of the PLL's oscillator, and the unused USB clock an eighth. */
    const uint32_t multiplier = 4 * TTS_PORT_CLOCK_MHZ / TTS_PLL_INPUT_MHZ;
    RCC_PLLCFGR = source | multiplier << RCC_PLLCFGR_PLLN_Pos |
                  (4u / 2 - 1) << RCC_PLLCFGR_PLLP_Pos | 8u << RCC_PLLCFGR_PLLQ_Pos;
    /* The F411's I2S PLL has an input divider of its own. The F401 ignores these bits. */
    RCC_PLLI2SCFGR = (RCC_PLLI2SCFGR & ~RCC_PLLCFGR_PLLM) | (source & RCC_PLLCFGR_PLLM);
    RCC_CR |= RCC_CR_PLLON;
    tts_wait_for(&RCC_CR, RCC_CR_PLLRDY, RCC_CR_PLLRDY);
    tts_wait_for(&PWR_CSR, PWR_CSR_VOSRDY, PWR_CSR_VOSRDY);
    RCC_CFGR = RCC_CFGR_PPRE1_DIV2;
    RCC_CFGR |= RCC_CFGR_SW_PLL;
    tts_wait_for(&RCC_CFGR, RCC_CFGR_SWS, RCC_CFGR_SWS_PLL);
}

/* Tries every divider of the PLL's output (R) and of the I2S unit, within the PLL's range. */
uint32_t tts_system_start_i2s_clock(uint32_t hz) {
    const uint32_t input = TTS_PLL_INPUT_MHZ * 1000000u, lowest = 192000000, highest = 384000000;
    uint32_t least_error = UINT32_MAX, best_setting = 0, best_divider = 0;
    for (uint32_t r = 2; r <= 7; r++) {
        for (uint32_t divider = 4; divider <= 511 && hz * divider * r <= highest; divider++) {
            const uint32_t wanted = hz * divider * r, n = TTS_DIVIDE_ROUNDED(wanted, input);
            const uint32_t error = n * input > wanted ? n * input - wanted : wanted - n * input;
            if (wanted >= lowest && error / n < least_error) {
                least_error = error / n;
                best_setting = n << RCC_PLLI2SCFGR_PLLI2SN_Pos | r << RCC_PLLI2SCFGR_PLLI2SR_Pos;
                best_divider = divider;
            }
        }
    }
    RCC_PLLI2SCFGR = (RCC_PLLI2SCFGR & RCC_PLLCFGR_PLLM) | best_setting;
    RCC_CR |= RCC_CR_PLLI2SON;
    tts_wait_for(&RCC_CR, RCC_CR_PLLI2SRDY, RCC_CR_PLLI2SRDY);
    return best_divider;
}

void tts_system_start(void) {
    /* 4096 counts of 32 kHz / 64: about 8 s. */
    IWDG_KR = IWDG_KEY_ENABLE;
    IWDG_KR = IWDG_KEY_WRITE_ACCESS_ENABLE;
    IWDG_PR = IWDG_PRESCALER_64;
    tts_start_clocks();
    IWDG_KR = IWDG_KEY_RELOAD;
    SysTick_LOAD = TTS_TICK_CYCLES - 1;
    SysTick_VAL = 0;
    SysTick_CTRL = SysTick_CTRL_CLKSOURCE_Msk | SysTick_CTRL_TICKINT_Msk | SysTick_CTRL_ENABLE_Msk;
}

void tts_system_connect_pin(unsigned pin, uint32_t function) {
    const unsigned port = pin / 16, line = pin % 16;
    /* These fields are 0 after reset, for every pin that the port can use. */
    GPIO_AFR(port, line / 8) |= function << line % 8 * 4;
    GPIO_OSPEEDR(port) |= GPIO_SPEED_FREQ_MEDIUM << line * 2;
    GPIO_PUPDR(port) |= GPIO_PULLUP << line * 2;
    GPIO_MODER(port) |= GPIO_MODE_AF_PP << line * 2;
}

void tts_on_tick(void) {
    tts_ticks++;
}

uint32_t tts_board_millis(void) {
    return tts_ticks;
}

uint32_t tts_board_cycles(void) {
    uint32_t before, left;
    do {
        before = tts_ticks;
        left = SysTick_VAL;
    } while (before != tts_ticks);
    /* A tick comes as the counter reaches 0, one cycle before it reloads. */
    return before * TTS_TICK_CYCLES + (TTS_TICK_CYCLES - left) % TTS_TICK_CYCLES;
}

void tts_board_yield(bool idle) {
    IWDG_KR = IWDG_KEY_RELOAD;
    if (idle) {
        __asm__ volatile("wfi");
    }
}

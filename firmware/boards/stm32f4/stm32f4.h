/* The STM32F401 and F411 registers that this port uses, under the names in ST's headers. */
#ifndef TTS_STM32F4_H
#define TTS_STM32F4_H

#include <stdint.h>

#define TTS_REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

#define SCB_CPACR TTS_REGISTER(0xE000ED88)
#define SCB_VTOR TTS_REGISTER(0xE000ED08)
#define NVIC_ISER(irq) TTS_REGISTER(0xE000E100 + (irq) / 32 * 4)
#define NVIC_ISPR(irq) TTS_REGISTER(0xE000E200 + (irq) / 32 * 4)
#define NVIC_IP(irq) (*(volatile uint8_t *)(uintptr_t)(0xE000E400 + (irq)))
#define DMA1_Stream4_IRQn 15
#define USART1_IRQn 37
#define USART2_IRQn 38
#define DMA2_Stream5_IRQn 68

#define SysTick_CTRL TTS_REGISTER(0xE000E010)
#define SysTick_LOAD TTS_REGISTER(0xE000E014)
#define SysTick_VAL TTS_REGISTER(0xE000E018)
#define SysTick_CTRL_ENABLE_Msk (1u << 0)
#define SysTick_CTRL_TICKINT_Msk (1u << 1)
#define SysTick_CTRL_CLKSOURCE_Msk (1u << 2)

#define RCC_CR TTS_REGISTER(0x40023800)
#define RCC_PLLCFGR TTS_REGISTER(0x40023804)
#define RCC_CFGR TTS_REGISTER(0x40023808)
#define RCC_AHB1ENR TTS_REGISTER(0x40023830)
#define RCC_APB1ENR TTS_REGISTER(0x40023840)
#define RCC_APB2ENR TTS_REGISTER(0x40023844)
#define RCC_PLLI2SCFGR TTS_REGISTER(0x40023884)
#define RCC_CR_HSEON (1u << 16)
#define RCC_CR_HSERDY (1u << 17)
#define RCC_CR_HSEBYP (1u << 18)
#define RCC_CR_PLLON (1u << 24)
#define RCC_CR_PLLRDY (1u << 25)
#define RCC_CR_PLLI2SON (1u << 26)
#define RCC_CR_PLLI2SRDY (1u << 27)
#define RCC_PLLCFGR_PLLM 0x3Fu
#define RCC_PLLCFGR_PLLN_Pos 6
#define RCC_PLLCFGR_PLLP_Pos 16
#define RCC_PLLCFGR_PLLSRC_HSE (1u << 22)
#define RCC_PLLCFGR_PLLQ_Pos 24
#define RCC_PLLI2SCFGR_PLLI2SN_Pos 6
#define RCC_PLLI2SCFGR_PLLI2SR_Pos 28
#define RCC_CFGR_SW_PLL (2u << 0)
#define RCC_CFGR_SWS (3u << 2)
#define RCC_CFGR_SWS_HSI 0u
#define RCC_CFGR_SWS_PLL (2u << 2)
#define RCC_CFGR_PPRE1_DIV2 (4u << 10)
#define RCC_AHB1ENR_GPIOAEN (1u << 0)
#define RCC_AHB1ENR_GPIOBEN (1u << 1)
#define RCC_AHB1ENR_GPIOCEN (1u << 2)
#define RCC_AHB1ENR_DMA1EN (1u << 21)
#define RCC_AHB1ENR_DMA2EN (1u << 22)
#define RCC_APB1ENR_SPI2EN (1u << 14)
#define RCC_APB1ENR_USART2EN (1u << 17)
#define RCC_APB1ENR_PWREN (1u << 28)
#define RCC_APB2ENR_TIM1EN (1u << 0)
#define RCC_APB2ENR_USART1EN (1u << 4)

#define PWR_CR TTS_REGISTER(0x40007000)
#define PWR_CSR TTS_REGISTER(0x40007004)
#define PWR_CR_VOS (3u << 14)
#define PWR_CSR_VOSRDY (1u << 14)

#define FLASH_ACR TTS_REGISTER(0x40023C00)
#define FLASH_ACR_PRFTEN (1u << 8)
#define FLASH_ACR_ICEN (1u << 9)
#define FLASH_ACR_DCEN (1u << 10)

#define IWDG_KR TTS_REGISTER(0x40003000)
#define IWDG_PR TTS_REGISTER(0x40003004)
#define IWDG_KEY_WRITE_ACCESS_ENABLE 0x5555u
#define IWDG_KEY_RELOAD 0xAAAAu
#define IWDG_KEY_ENABLE 0xCCCCu
#define IWDG_PRESCALER_64 4u

/* Port A is 0. */
#define GPIO_MODER(port) TTS_REGISTER(0x40020000 + (port) * 0x400)
#define GPIO_OSPEEDR(port) TTS_REGISTER(0x40020008 + (port) * 0x400)
#define GPIO_PUPDR(port) TTS_REGISTER(0x4002000C + (port) * 0x400)
#define GPIO_AFR(port, half) TTS_REGISTER(0x40020020 + (port) * 0x400 + (half) * 4)
#define GPIO_MODE_AF_PP 2u
#define GPIO_SPEED_FREQ_MEDIUM 1u
#define GPIO_PULLUP 1u
#define GPIO_AF1_TIM1 1u
#define GPIO_AF5_SPI2 5u
#define GPIO_AF7_USART1 7u /* and USART2 */

#define USART1_BASE 0x40011000u
#define USART2_BASE 0x40004400u
#define USART_SR(base) TTS_REGISTER((base) + 0x00)
#define USART_DR(base) TTS_REGISTER((base) + 0x04)
#define USART_BRR(base) TTS_REGISTER((base) + 0x08)
#define USART_CR1(base) TTS_REGISTER((base) + 0x0C)
#define USART_SR_ORE (1u << 3)
#define USART_SR_RXNE (1u << 5)
#define USART_SR_TXE (1u << 7)
#define USART_CR1_RE (1u << 2)
#define USART_CR1_TE (1u << 3)
#define USART_CR1_RXNEIE (1u << 5)
#define USART_CR1_TXEIE (1u << 7)
#define USART_CR1_UE (1u << 13)

#define SPI2_CR2 TTS_REGISTER(0x40003804)
#define SPI2_DR TTS_REGISTER(0x4000380C)
#define SPI2_I2SCFGR TTS_REGISTER(0x4000381C)
#define SPI2_I2SPR TTS_REGISTER(0x40003820)
#define SPI_CR2_TXDMAEN (1u << 1)
#define SPI_I2SCFGR_I2SE (1u << 10)
#define SPI_I2SCFGR_I2SMOD (1u << 11)
#define SPI_I2SPR_ODD (1u << 8)
#define SPI_I2SPR_MCKOE (1u << 9)
#define I2S_MODE_MASTER_TX (2u << 8)

#define TIM1_CR1 TTS_REGISTER(0x40010000)
#define TIM1_DIER TTS_REGISTER(0x4001000C)
#define TIM1_EGR TTS_REGISTER(0x40010014)
#define TIM1_CCMR1 TTS_REGISTER(0x40010018)
#define TIM1_CCER TTS_REGISTER(0x40010020)
#define TIM1_ARR TTS_REGISTER(0x4001002C)
#define TIM1_RCR TTS_REGISTER(0x40010030)
#define TIM1_CCR1 TTS_REGISTER(0x40010034)
#define TIM1_BDTR TTS_REGISTER(0x40010044)
#define TIM_CR1_CEN (1u << 0)
#define TIM_DIER_UDE (1u << 8)
#define TIM_EGR_UG (1u << 0)
#define TIM_CCMR1_OC1PE (1u << 3)
#define TIM_OCMODE_PWM1 (6u << 4)
#define TIM_CCER_CC1E (1u << 0)
#define TIM_BDTR_MOE (1u << 15)

#define DMA1_HIFCR TTS_REGISTER(0x4002600C)
#define DMA2_HIFCR TTS_REGISTER(0x4002640C)
#define DMA1_Stream4_BASE 0x40026070u
#define DMA2_Stream5_BASE 0x40026488u
#define DMA_Stream_CR(base) TTS_REGISTER((base) + 0x00)
#define DMA_Stream_NDTR(base) TTS_REGISTER((base) + 0x04)
#define DMA_Stream_PAR(base) TTS_REGISTER((base) + 0x08)
#define DMA_Stream_M0AR(base) TTS_REGISTER((base) + 0x0C)
#define DMA_Stream_M1AR(base) TTS_REGISTER((base) + 0x10)
#define DMA_HIFCR_CTCIF4 (1u << 5)
#define DMA_HIFCR_CTCIF5 (1u << 11)
#define DMA_SxCR_EN (1u << 0)
#define DMA_SxCR_TCIE (1u << 4)
#define DMA_MEMORY_TO_PERIPH (1u << 6)
#define DMA_SxCR_CIRC (1u << 8)
#define DMA_SxCR_MINC (1u << 10)
#define DMA_PDATAALIGN_HALFWORD (1u << 11)
#define DMA_MDATAALIGN_HALFWORD (1u << 13)
#define DMA_SxCR_DBM (1u << 18)
#define DMA_SxCR_CT (1u << 19)
#define DMA_SxCR_CHSEL_Pos 25

#endif

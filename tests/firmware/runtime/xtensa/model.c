/* Prints what the PIE model does in the corners that the kernels never reach. */
#include "pie.h"
#include "support.h"

static int16_t values[16] __attribute__((aligned(16))) = {-32768, 32767, 1, 0, 0, 0, 0, -1};

static void count_a_loop(void) {
    uint32_t before, after;
    __asm__ volatile("rsr %0, icount\n loop %2, 1f\n ee.zero.q q0\n ee.zero.qacc\n"
                     "1: rsr %1, icount"
                     : "=&r"(before), "=&r"(after)
                     : "r"(100));
    put_hex(" ", after - before);
}

static void copy_unaligned(void) {
    const int16_t *from = values + 3;
    int16_t *to = values + 15;
    __asm__ volatile("ee.vld.128.ip q0, %0, 16\n ee.vst.128.ip q0, %1, -32"
                     : "+r"(from), "+r"(to)::"memory");
    put_hex(" ", (uint32_t)(values[9] << 16 | (uint16_t)values[15]));
    put_hex(" ", (uint32_t)((uintptr_t)from - (uintptr_t)to));
}

/* Multiplies `values` by its first, 600 times over. */
static void saturate(void) {
    const int16_t *from = values;
    uint32_t words[4];
    __asm__ volatile("ee.zero.qacc\n ee.vld.128.ip q0, %4, 0\n loop %5, 1f\n"
                     "ee.vsmulas.s16.qacc.ld.incp q1, %4, q0, q0, 0\n addi %4, %4, -16\n"
                     "1: rur.qacc_l_0 %0\n rur.qacc_l_1 %1\n rur.qacc_l_2 %2\n rur.qacc_h_4 %3"
                     : "=&r"(words[0]), "=&r"(words[1]), "=&r"(words[2]), "=&r"(words[3]),
                       "+&r"(from)
                     : "r"(600)
                     : "memory");
    for (int i = 0; i < 4; i++) {
        put_hex(" ", words[i]);
    }
}

int main(void) {
    machine_init();
    /* The first call into the model may spill register windows. */
    __asm__ volatile("ee.zero.qacc");
    count_a_loop();
    copy_unaligned();
    saturate();
    return 0;
}

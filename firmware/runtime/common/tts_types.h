/* The types of the generated tables. tts_model.h defines tts_index_t before it includes this. */
#ifndef TTS_TYPES_H
#define TTS_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __GNUC__
#define TTS_INLINE static inline __attribute__((always_inline, unused))
/* Only tuned kernels rely on alignment, and they all need GNU C. */
#define TTS_ALIGNED __attribute__((aligned(16)))
#else
#define TTS_INLINE static inline
#define TTS_ALIGNED
#endif

enum tts_kind {
    TTS_KIND_INPUT,
    TTS_KIND_EXTEND,
    TTS_KIND_DENSE,
    TTS_KIND_DEPTHWISE,
    TTS_KIND_NORM,
    TTS_KIND_TABLE,
    TTS_KIND_LEAKY,
    TTS_KIND_ADD
};

/* What only one kind of layer has. */
typedef union {
    struct {
        uint16_t channels;
        int16_t one; /* the code that stands for 1.0 */
    } input;
    struct {
        uint16_t kept, drawn; /* channels copied from the input, and channels of noise */
        int16_t one;
    } extend;
    struct {
        /* An output column depends on `runs` stretches of input, `run_stride` values apart. */
        uint16_t runs, run_length, run_stride;
        int16_t other_gain; /* of the residual, over 2^shift */
        uint8_t upsample;   /* output columns for each input column */
        bool packed;        /* the weights are in tts_packed */
        bool wide;          /* the weights are int16 */
        bool wraps;         /* the output is an angle */
    } dense;
    struct {
        uint16_t taps;
    } depthwise;
    struct {
        uint32_t epsilon; /* added to the variance, in 256ths of a squared input code */
        uint16_t channels;
        uint8_t exponent; /* one standard deviation is 2^exponent before rescaling */
    } norm;
    struct {
        uint8_t spacing; /* there is an entry every 2^spacing input codes */
    } table;
    struct {
        int16_t slope; /* Q15 */
    } leaky;
    struct {
        int16_t input_gain, other_gain; /* Q14 */
    } add;
} tts_details_t;

/* A layer writes int16 columns, one for each step in time. Its history, the earlier columns that
 * its readers still need, is saved between passes and put back just before the new columns. */
typedef struct {
    tts_details_t as;
    uint32_t weights; /* its first element in tts_weights8, tts_weights16 or tts_packed */
    tts_index_t rows; /* its first element in tts_multipliers and tts_biases */
    tts_index_t lag;  /* how many of its columns it runs behind the stage's input */
    /* Byte offsets in the arena. `other` is the second input, or 0. */
    tts_index_t input, other, output, sums, work, history;
    tts_index_t history_bytes;
    uint16_t stride, input_stride; /* values from one column to the next */
    uint16_t rate;                 /* its columns for each column of the stage's input */
    uint8_t kind;
    uint8_t shift;      /* the right shift that gives its output */
    uint8_t bias_shift; /* if the biases are int16: the left shift that restores them */
} tts_layer_t;

/* Layers that advance together. The first is the input, and the last the output. */
typedef struct {
    uint16_t first, last;
    uint16_t columns; /* the most in one pass */
} tts_stage_t;

#endif

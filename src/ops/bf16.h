// bfloat16: the upper half of a float.
#ifndef CLSEQ_OPS_BF16_H
#define CLSEQ_OPS_BF16_H

#include <math.h>
#include <stdint.h>
#include <string.h>

// To the nearest, ties to even.
static inline uint16_t bf16_from_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)(isnan(value) ? 0x7fffU : (bits + 0x7fffU + (bits >> 16 & 1)) >> 16);
}

static inline float bf16_to_float(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif

// Counter-based noise for sampling. cl/sample_step.cl draws the same on a device.
#ifndef CLSEQ_OPS_SAMPLING_H
#define CLSEQ_OPS_SAMPLING_H

#include "ops/dropout.h"

#include <math.h>

// A standard Gumbel variate. The token with the highest sum of this and its logit is a draw from their softmax.
static inline float sampling_noise(uint32_t key, int hypothesis, int step, int token) {
    uint32_t row_key = dropout_mix(dropout_mix(key ^ (uint32_t)hypothesis) + (uint32_t)step);
    uint32_t bits = dropout_mix(row_key + (uint32_t)token * 0x9e3779b9U);
    return -logf(-logf(((float)(bits >> 9) + 0.5F) * 0x1p-23F));
}

#endif

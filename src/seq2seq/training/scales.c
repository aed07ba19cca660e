#include "seq2seq/training/scales.h"

#include "base/memory.h"

#include <math.h>

// clang-format off
static const Scale STACK[] = {
//   tokens layers width batch subwords steps  dropout consistency rate    feed-forward batch tokens
    {1e4,   1,     128,  32,   30,      4000,  0.3,    1.5,        4e-3,   0,           0},
    {1e5,   1,     256,  64,   1000,    6000,  0.3,    1.5,        4e-3,   0,           0},
    {1e6,   2,     512,  256,  7600,    11400, 0.3,    1.5,        4e-3,   0,           0},
    {3e6,   2,     512,  256,  7600,    10000, 0.2,    1,          3e-3,   0,           0},
    {5e7,   2,     1024, 256,  16000,   60000, 0.15,   0,          2e-3,   0,           0},
};

static const Scale BLOCKS[] = {
    {1e4,   2,     128,  32,   30,      4000,  0.3,    1.5,        2e-3,   256,         0},
    {1e5,   2,     256,  64,   1000,    6000,  0.3,    1.5,        2e-3,   512,         0},
    {1e6,   2,     512,  256,  7600,    10300, 0.3,    1.5,        2e-3,   1024,        0},
    {3e6,   3,     512,  512,  7600,    3800,  0.15,   1,          2e-3,   1024,        0},
    {3e7,   4,     512,  0,    12500,   15500, 0.15,   1,          2e-3,   2048,        16000},
    {5e8,   4,     1024, 0,    32000,   1e5,   0.1,    0,          1.5e-3, 4096,        24000},
};

static const Scale WORD_BLOCKS[] = { // by rows
    {1e3,   2,     96,   32,   30,      5000,  0.2,    1.5,        4e-3,   192,         0},
    {1e4,   2,     192,  64,   1000,    8000,  0.2,    1.5,        2e-3,   384,         0},
    {1e5,   6,     256,  1024, 7600,    19100, 0.25,   1,          3e-3,   1024,        0},
};
// clang-format on

static double between(double low, double high, double share) {
    return low + share * (high - low);
}

double in_steps_of(double step, double value) {
    return round(value / step) / round(1 / step);
}

// The shape is that of the nearest row, and the rest lies between two rows, both on a logarithmic scale.
static Scale look_up(const Scale *table, size_t rows, double size) {
    const Scale *low = table;
    while (low + 2 < table + rows && size > low[1].size)
        low++;
    const Scale *high = low + 1;
    double share = fmax(0, fmin(1, log(size / low->size) / log(high->size / low->size)));
    Scale scale = share < 0.5 ? *low : *high;
    scale.subwords = exp(between(log(low->subwords), log(high->subwords), share));
    scale.steps = exp(between(log(low->steps), log(high->steps), share));
    scale.dropout = in_steps_of(0.05, between(low->dropout, high->dropout, share));
    return scale;
}

Scale scale_of_stack(double tokens) {
    return look_up(STACK, COUNT_OF(STACK), tokens);
}

Scale scale_of_blocks(double tokens) {
    return look_up(BLOCKS, COUNT_OF(BLOCKS), tokens);
}

Scale scale_of_word_blocks(size_t rows) {
    return look_up(WORD_BLOCKS, COUNT_OF(WORD_BLOCKS), (double)rows);
}

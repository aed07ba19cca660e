// The operations of a convolution and its pooling.
#include "jobs/check/cases.h"

#include <math.h>

enum { PARTS = 13 }; // more than the smallest case has pixels

static int pixels_of(const CheckCase *test) {
    return test->map.images * test->map.height * test->map.width;
}

void check_unfold(Trial *trial, const CheckCase *test) {
    Patches op = {.height = test->map.height, .width = test->map.width};
    op.map = trial_input(trial, "map", REAL, pixels_of(test), test->map.channels, 1);
    op.patches = trial_output(trial, "patches", REAL, pixels_of(test), FILTER_TAPS * test->map.channels);
    ops_unfold(trial_start(trial), op);
}

void check_fold(Trial *trial, const CheckCase *test) {
    Patches op = {.height = test->map.height, .width = test->map.width};
    op.map = trial_output(trial, "map", REAL, pixels_of(test), test->map.channels);
    op.patches = trial_input(trial, "patches", REAL, pixels_of(test), FILTER_TAPS * test->map.channels, 1);
    ops_fold(trial_start(trial), op);
}

void check_filter_gradient(Trial *trial, const CheckCase *test) {
    int inputs = test->gemm.m, channels = test->gemm.n, pixels = test->gemm.k;
    FilterGradient op = {0};
    op.patches = trial_input(trial, "patches", REAL, pixels, inputs, 1);
    op.d_output = trial_input(trial, "d_output", REAL, pixels, channels, 2 / sqrtf((float)pixels));
    op.gradient = trial_updated(trial, "gradient", GAPLESS_F32, inputs, channels, 1);
    op.parts = trial_scratch(trial, "parts", GAPLESS_F32, PARTS, inputs * channels);
    ops_filter_gradient(trial_start(trial), op);
}

void check_max_pool(Trial *trial, const CheckCase *test) {
    MaxPool op = {.height = test->map.height, .width = test->map.width};
    int channels = test->map.channels, windows = test->map.images * pooled_side(op.height) * pooled_side(op.width);
    op.dropout = trial_dropout(trial, test->flags & DROPOUT, test->map.images);
    op.map = trial_updated(trial, "map", REAL, pixels_of(test), channels, 1);
    op.bias = trial_input(trial, "bias", F32, 1, channels, 1);
    op.pooled = trial_output(trial, "pooled", REAL, windows, channels);
    op.d_pooled = trial_updated(trial, "d_pooled", REAL, windows, channels, 1);
    trial_fill(trial, op.map, 1); // few values, so that windows hold ties and sums are exactly zero
    trial_fill(trial, op.bias, 1);
    Ops *ops = trial_start(trial);
    ops_max_pool_forward(ops, op);
    ops_max_pool_backward(ops, op);
}

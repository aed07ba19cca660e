#include "ops/reference/internal.h"

static Status expect_patches(const Patches *op) {
    EXPECT_MATRIX(op->map);
    EXPECT_FLOATS(op->patches, op->map.rows, FILTER_TAPS * op->map.columns);
    EXPECT(op->map.rows % (op->height * op->width) == 0);
    return OK;
}

// The row of the pixel that a tap reads, or -1 outside the image.
static int neighbour(const Patches *op, int row, int tap) {
    int down = tap / FILTER_SIDE - 1, across = tap % FILTER_SIDE - 1;
    int y = row / op->width % op->height + down, x = row % op->width + across;
    return y >= 0 && y < op->height && x >= 0 && x < op->width ? row + down * op->width + across : -1;
}

Status reference_unfold(Ops *ops, const Patches *op) {
    (void)ops;
    TRY(expect_patches(op));
    int channels = op->map.columns;
    for (int row = 0; row < op->map.rows; row++) {
        for (int tap = 0; tap < FILTER_TAPS; tap++) {
            int source = neighbour(op, row, tap);
            float *patch = float_row(op->patches, row) + tap * channels;
            for (int channel = 0; channel < channels; channel++)
                patch[channel] = source < 0 ? 0 : float_row(op->map, source)[channel];
        }
    }
    return OK;
}

Status reference_fold(Ops *ops, const Patches *op) {
    (void)ops;
    TRY(expect_patches(op));
    int channels = op->map.columns;
    reference_zero(op->map);
    for (int row = 0; row < op->map.rows; row++) {
        for (int tap = 0; tap < FILTER_TAPS; tap++) {
            int source = neighbour(op, row, tap);
            const float *patch = float_row(op->patches, row) + tap * channels;
            for (int channel = 0; channel < channels && source >= 0; channel++)
                float_row(op->map, source)[channel] += patch[channel];
        }
    }
    return OK;
}

Status reference_filter_gradient(Ops *ops, const FilterGradient *op) {
    EXPECT_FLOATS(op->parts, op->parts.rows, op->gradient.rows * op->gradient.columns);
    return reference_gemm(
        ops, &(Gemm){.a = op->patches, .transpose_a = true, .b = op->d_output, .c = op->gradient, .accumulate = true});
}

static Status expect_pool(const MaxPool *op, Tensor pooled) {
    int images = op->map.rows / (op->height * op->width);
    EXPECT_FLOATS(op->map, images * op->height * op->width, op->map.columns);
    EXPECT_FLOATS(op->bias, 1, op->map.columns);
    EXPECT_FLOATS(pooled, images * pooled_side(op->height) * pooled_side(op->width), op->map.columns);
    return OK;
}

typedef struct {
    int image, place; // among the windows of its image
    float *pixels[4];
    int count;
} Window;

static Window window_at(const MaxPool *op, int index) {
    int across = pooled_side(op->width), per_image = pooled_side(op->height) * across;
    Window window = {.image = index / per_image, .place = index % per_image};
    int top = window.place / across * 2, left = window.place % across * 2;
    for (int y = top; y < top + 2 && y < op->height; y++)
        for (int x = left; x < left + 2 && x < op->width; x++)
            window.pixels[window.count++] = float_row(op->map, (window.image * op->height + y) * op->width + x);
    return window;
}

static float *highest_in(const Window *window, int channel) {
    float *highest = window->pixels[0] + channel;
    for (int i = 1; i < window->count; i++)
        if (window->pixels[i][channel] > *highest)
            highest = window->pixels[i] + channel;
    return highest;
}

// The slope of dropout(relu(x)) at `value`.
static float slope(const MaxPool *op, const Window *window, int channel, float value) {
    return value > 0 ? dropout_factor(op->dropout, window->image, window->place * op->map.columns + channel) : 0;
}

Status reference_max_pool_forward(Ops *ops, const MaxPool *op) {
    (void)ops;
    TRY(expect_pool(op, op->pooled));
    for (int row = 0; row < op->pooled.rows; row++) {
        Window window = window_at(op, row);
        for (int channel = 0; channel < op->map.columns; channel++) {
            float value = *highest_in(&window, channel) + float_row(op->bias, 0)[channel];
            float_row(op->pooled, row)[channel] = value * slope(op, &window, channel, value);
        }
    }
    return OK;
}

Status reference_max_pool_backward(Ops *ops, const MaxPool *op) {
    (void)ops;
    TRY(expect_pool(op, op->d_pooled));
    for (int row = 0; row < op->d_pooled.rows; row++) {
        Window window = window_at(op, row);
        for (int channel = 0; channel < op->map.columns; channel++) {
            float *highest = highest_in(&window, channel), *gradient = float_row(op->d_pooled, row) + channel;
            *gradient *= slope(op, &window, channel, *highest + float_row(op->bias, 0)[channel]);
            for (int i = 0; i < window.count; i++)
                window.pixels[i][channel] = 0;
            *highest = *gradient;
        }
    }
    return OK;
}

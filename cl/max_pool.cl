// 2 x 2 max pooling with its bias, ReLU and dropout: an item for each window and vector of channels.
#include "dropout.cl"

typedef struct {
    int rows[4]; // in half a window, a pixel's row stands in for its missing neighbour's
    floatv values[4], highest;
    floatv peak;  // the highest value, plus the bias
    floatv slope; // of dropout(relu(x)) there
} Window;

INLINE Window read_window(TENSOR(const real, map), TENSOR(const float, bias), int index, int column, int height,
                          int width, Dropout dropout) {
    uint across = (width + 1) / 2, per_image = (height + 1) / 2 * across;
    int image = (uint)index / per_image, place = (uint)index % per_image;
    int top = (uint)place / across * 2, left = (uint)place % across * 2;
    Window window;
    UNROLL
    for (int i = 0; i < 4; i++) {
        window.rows[i] = (image * height + min(top + i / 2, height - 1)) * width + min(left + i % 2, width - 1);
        window.values[i] = load_real(ROW(map, window.rows[i]) + column);
    }
    window.highest = window.values[0];
    UNROLL
    for (int i = 1; i < 4; i++)
        window.highest = window.values[i] > window.highest ? window.values[i] : window.highest;
    window.peak = window.highest + load_float(ROW(bias, 0) + column);
    window.slope = window.peak > 0.0f ? dropout_factor(dropout, image, place * COLUMNS(map) + column) : (floatv)0.0f;
    return window;
}

KERNEL max_pool_forward(TENSOR(const real, map), TENSOR(const float, bias), TENSOR(real, pooled), int windows,
                        int height, int width, Dropout dropout) {
    EACH_VECTOR(windows, COLUMNS(map));
    Window window = read_window(map_buffer, map_view, bias_buffer, bias_view, row, column, height, width, dropout);
    store_real(ROW(pooled, row) + column, window.peak * window.slope);
}

KERNEL max_pool_backward(TENSOR(real, map), TENSOR(const float, bias), TENSOR(real, d_pooled), int windows, int height,
                         int width, Dropout dropout) {
    EACH_VECTOR(windows, COLUMNS(map));
    Window window = read_window(map_buffer, map_view, bias_buffer, bias_view, row, column, height, width, dropout);
    floatv unclaimed = load_real(ROW(d_pooled, row) + column) * window.slope;
    store_real(ROW(d_pooled, row) + column, unclaimed);
    UNROLL
    for (int i = 0; i < 4; i++) {
        floatv share = window.values[i] == window.highest ? unclaimed : (floatv)0.0f;
        unclaimed -= share;
        window.values[i] = share;
    }
    UNROLL
    for (int i = 3; i >= 0; i--) // a row that is listed twice gets its first share last
        store_real(ROW(map, window.rows[i]) + column, window.values[i]);
}

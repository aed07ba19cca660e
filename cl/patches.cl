// A 3 x 3 convolution's patches, their transpose, and the gradient of its filters. See src/ops/convolution.h.
#include "common.cl"

#define EACH_TAP                                                                                                       \
    UNROLL                                                                                                             \
    for (int tap = 0; tap < 9; tap++)

// The row of the pixel that a tap reads, or -1 outside the image.
INLINE int neighbour(int row, int tap, int height, int width) {
    int down = tap / 3 - 1, across = tap % 3 - 1;
    uint y = (uint)row / (uint)width % (uint)height + down, x = (uint)row % (uint)width + across;
    return y < height && x < width ? row + down * width + across : -1;
}

KERNEL unfold(TENSOR(const real, map), TENSOR(real, patches), int rows, int height, int width) {
    EACH_VECTOR(rows, COLUMNS(map));
    EACH_TAP {
        int source = neighbour(row, tap, height, width);
        floatv value = 0.0f;
        if (source >= 0)
            value = load_real(ROW(map, source) + column);
        store_real(ROW(patches, row) + tap * COLUMNS(map) + column, value);
    }
}

// A pixel's neighbour holds it at the opposite tap.
KERNEL fold(TENSOR(real, map), TENSOR(const real, patches), int rows, int height, int width) {
    EACH_VECTOR(rows, COLUMNS(map));
    floatv sum = 0.0f;
    EACH_TAP {
        int reader = neighbour(row, tap, height, width);
        if (reader >= 0)
            sum += load_real(ROW(patches, reader) + (8 - tap) * COLUMNS(map) + column);
    }
    store_real(ROW(map, row) + column, sum);
}

// parts[p] = patches^T * d_output over the p-th run of `span` pixels.
KERNEL filter_parts(TENSOR(const real, patches), TENSOR(const real, d_output), TENSOR(float, parts), int part_count,
                    int pixels, int span) {
    EACH_VECTOR(part_count * COLUMNS(patches), COLUMNS(d_output));
    int part = row / COLUMNS(patches), input = row % COLUMNS(patches);
    int end = min(pixels, (part + 1) * span);
    floatv sum = 0.0f;
    UNROLL_BY(8)
    for (int pixel = part * span; pixel < end; pixel++)
        sum += widen(ROW(patches, pixel)[input]) * load_real(ROW(d_output, pixel) + column);
    store_float(ROW(parts, part) + input * COLUMNS(d_output) + column, sum);
}

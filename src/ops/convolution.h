// The operations of a convolution and its pooling. A row of a feature map is a pixel and a column is a channel:
// row = (image * height + y) * width + x.
#ifndef CLSEQ_OPS_CONVOLUTION_H
#define CLSEQ_OPS_CONVOLUTION_H

#include "ops/dropout.h"
#include "ops/tensor.h"

enum { FILTER_SIDE = 3, FILTER_TAPS = FILTER_SIDE * FILTER_SIDE };

// unfold lays each pixel's 3 x 3 neighbourhood out as a row (im2col), by y, then x, then channel. Pixels outside the
// image are zero. fold is its transpose: it sets each pixel of `map` to the sum of its places in `patches`.
typedef struct {
    int height, width;
    Tensor map;     // [pixels, C]
    Tensor patches; // [pixels, 9 C]
} Patches;

// gradient += patches^T * d_output. It is no plain Gemm because it has few results and a very long sum, which a GPU
// must split to have work for its cores.
typedef struct {
    Tensor patches, d_output; // [pixels, K], [pixels, C]
    Tensor gradient;          // f32 gapless [K, C]
    Tensor parts;             // scratch: f32 gapless [any number, K C]
} FilterGradient;

// pooled = dropout(relu(the highest of each 2 x 2 window + bias)). An odd side ends in half a window. For dropout, the
// row is the image and the unit is the place in its part of `pooled`.
//
// Backward needs the same `map`, and overwrites it with its gradient; of equal values, the first counts as highest.
// It turns `d_pooled` into rows that sum to the bias's gradient.
typedef struct {
    int height, width; // before pooling
    Tensor map;        // [pixels, C]
    Tensor bias;       // f32 [1, C]
    Tensor pooled;     // [windows, C], forward only
    Tensor d_pooled;   // [windows, C], backward only
    Dropout dropout;
} MaxPool;

static inline int pooled_side(int side) {
    return (side + 1) / 2;
}

#define CONVOLUTION_OPERATIONS(X)                                                                                      \
    X(unfold, Patches)                                                                                                 \
    X(fold, Patches)                                                                                                   \
    X(filter_gradient, FilterGradient)                                                                                 \
    X(max_pool_forward, MaxPool)                                                                                       \
    X(max_pool_backward, MaxPool)

#endif

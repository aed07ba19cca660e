// A 3 x 3 convolution that keeps the image's size, then ReLU and 2 x 2 max pooling. ops/convolution.h has the layout.
#ifndef CLSEQ_NN_CONVOLUTION_H
#define CLSEQ_NN_CONVOLUTION_H

#include "nn/parameters.h"

typedef struct {
    int height, width, channels;
} MapShape;

typedef struct {
    MapShape input, output;
    const Parameter *weight, *bias; // [9 input channels, output channels], [1, output channels]
} Convolution;

// What a pass keeps, for up to some number of images.
typedef struct {
    Tensor patches, map, parts;
    Tensor output; // gapless. The caller overwrites it with its gradient before the backward pass
    MaxPool pool;  // of the last forward pass
} ConvolutionBuffers;

static inline int map_pixels(MapShape shape) {
    return shape.height * shape.width;
}

// Declares "<name>.weight" and "<name>.bias".
Convolution convolution_declare(Parameters *parameters, const char *name, MapShape input, int channels);
ConvolutionBuffers convolution_allocate(const Convolution *layer, Pool *pool, int images);

// Returns the part of `buffers->output` that it filled.
Tensor convolution_forward(const Convolution *layer, Ops *ops, ConvolutionBuffers *buffers, Tensor x, Dropout dropout);
// Adds to the weights' gradients, and sets d_x unless that is absent. d_x may be the forward pass's x.
void convolution_backward(const Convolution *layer, Ops *ops, const ConvolutionBuffers *buffers, Tensor d_x);

#endif

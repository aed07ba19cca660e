#include "nn/convolution.h"

#include "base/memory.h"

#include <math.h>

enum {
    ROW_ALIGNMENT = 16,
    PART_PIXELS = 128,          // in each part of the filters' gradient
    MOST_PART_FLOATS = 4 << 20, // in all of them
};

Convolution convolution_declare(Parameters *parameters, const char *name, MapShape input, int channels) {
    int inputs = FILTER_TAPS * input.channels;
    Convolution layer = {.input = input, .output = {pooled_side(input.height), pooled_side(input.width), channels}};
    layer.weight = parameters_declare(parameters, inputs, channels);
    layer.bias = parameters_declare(parameters, 1, channels);
    parameters_name(parameters, layer.weight->master, 2, INIT_NORMAL, 1 / sqrtf((float)inputs), "%s.weight", name);
    parameters_name(parameters, layer.bias->master, 1, INIT_ZERO, 0, "%s.bias", name);
    return layer;
}

ConvolutionBuffers convolution_allocate(const Convolution *layer, Pool *pool, int images) {
    ElementType real = pool->ops->real;
    int inputs = FILTER_TAPS * layer->input.channels, channels = layer->output.channels;
    int64_t pixels = (int64_t)images * map_pixels(layer->input), weights = (int64_t)inputs * channels;
    int64_t parts =
        pixels / PART_PIXELS < MOST_PART_FLOATS / weights ? pixels / PART_PIXELS : MOST_PART_FLOATS / weights;
    ConvolutionBuffers buffers = {0};
    buffers.patches = tensor_columns(pool_tensor(pool, real, pixels, round_up(inputs, ROW_ALIGNMENT)), 0, inputs);
    buffers.map = pool_tensor(pool, real, pixels, channels);
    buffers.parts = pool_tensor(pool, TYPE_F32, parts ? parts : 1, weights);
    buffers.output = pool_tensor(pool, real, (int64_t)images * map_pixels(layer->output), channels);
    return buffers;
}

Tensor convolution_forward(const Convolution *layer, Ops *ops, ConvolutionBuffers *buffers, Tensor x, Dropout dropout) {
    MapShape input = layer->input;
    Tensor patches = tensor_rows(buffers->patches, 0, x.rows), map = tensor_rows(buffers->map, 0, x.rows);
    Tensor output = tensor_rows(buffers->output, 0, x.rows / map_pixels(input) * map_pixels(layer->output));
    buffers->pool = (MaxPool){input.height, input.width, map, layer->bias->master, output, output, dropout};
    ops_unfold(ops, (Patches){input.height, input.width, x, patches});
    ops_gemm(ops, (Gemm){.a = patches, .b = layer->weight->value, .c = map});
    ops_max_pool_forward(ops, buffers->pool);
    return output;
}

// Each buffer's gradient takes its place.
void convolution_backward(const Convolution *layer, Ops *ops, const ConvolutionBuffers *buffers, Tensor d_x) {
    Tensor d_map = buffers->pool.map, patches = tensor_rows(buffers->patches, 0, d_map.rows);
    ops_max_pool_backward(ops, buffers->pool);
    ops_column_sum(ops, (ColumnSum){buffers->pool.d_pooled, layer->bias->gradient});
    ops_filter_gradient(ops, (FilterGradient){patches, d_map, layer->weight->gradient, buffers->parts});
    if (!tensor_present(d_x))
        return;
    ops_gemm(ops, (Gemm){.a = d_map, .b = layer->weight->value, .transpose_b = true, .c = patches});
    ops_fold(ops, (Patches){layer->input.height, layer->input.width, d_x, patches});
}

// The image classifier: convolutions with pooling until the map is small, then dropout and a linear layer.
#ifndef CLSEQ_IMAGE_CNN_H
#define CLSEQ_IMAGE_CNN_H

#include "image/image_set.h"

enum { MAX_CONVOLUTIONS = 9, MAX_FILTERS = 256 };

// What a model file holds beside the weights.
typedef struct {
    MapShape image;
    int classes;
    int filters;            // of the first convolution
    double mean, deviation; // of the training pixels
} CnnDesign;

// Start from (Cnn){.design = ...}. Must not move.
typedef struct {
    CnnDesign design;
    Parameters parameters;
    Convolution layers[MAX_CONVOLUTIONS];
    int layer_count;
    const Parameter *weight, *bias; // [classes, features], [1, classes]
} Cnn;

// Release the network even if these two fail. The weights of a new one are zero.
MUST_CHECK Status cnn_create(Cnn *cnn, Ops *ops, bool trainable);
// `path` is a model file or a run folder.
MUST_CHECK Status cnn_load(Cnn *cnn, Ops *ops, const char *path);
MUST_CHECK Status cnn_save(const Cnn *cnn, const char *path);
void cnn_release(Cnn *cnn);

#endif

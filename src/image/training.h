// A pair of IDX files in, a run folder with an image classifier out.
#ifndef CLSEQ_IMAGE_TRAINING_H
#define CLSEQ_IMAGE_TRAINING_H

#include "train/run.h"

// clang-format off
#define IMAGE_ROWS(ROW)                                                                                                \
    ROW(INT, filters, "filters", "N", "of the first convolution; later ones double them", RANGE(1, MAX_FILTERS),       \
        .fallback = "16")                                                                                              \
    ROW(INT, shift, "shift", "N", "move training images by up to N pixels (1/14 of a side)", RANGE(0, MAX_IMAGE_SIDE)) \
    ROW(REAL, dropout, "dropout", "P", "the share of features dropped", RANGE(0, 0.99), .fallback = "0.3")             \
    ROW(REAL, smoothing, "label-smoothing", "P", "the share of each label spread evenly", RANGE(0, 0.99),              \
        .fallback = "0.1")
// clang-format on

// Any field may be UNSET.
typedef struct {
    IMAGE_ROWS(SETTING_FIELD)
} ImageRecipe;

extern const Setting IMAGE_SETTINGS[];

typedef struct {
    const char *images, *labels;
    const char *valid_images, *valid_labels; // without them, some training images are held out
    ImageRecipe recipe;
} ImageRequest;

MUST_CHECK Status image_train(Run *run, const ImageRequest *request);

#endif

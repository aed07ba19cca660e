// A pair of IDX files in, a run folder with an image classifier out.
#ifndef CLSEQ_IMAGE_TRAINING_H
#define CLSEQ_IMAGE_TRAINING_H

#include "train/run.h"

// Any field may be UNSET.
typedef struct {
    int filters, shift;
    double dropout, smoothing;
} ImageRecipe;

extern const Setting IMAGE_SETTINGS[];

typedef struct {
    const char *images, *labels;
    const char *valid_images, *valid_labels; // without them, some training images are held out
    ImageRecipe recipe;
} ImageRequest;

MUST_CHECK Status image_train(Run *run, const ImageRequest *request);

#endif

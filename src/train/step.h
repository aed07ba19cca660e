// The share of one update's batch that falls to this process: all of it, unless several ranks train together.
#ifndef CLSEQ_TRAIN_STEP_H
#define CLSEQ_TRAIN_STEP_H

#include "nn/parameters.h"

enum { READ_BACK_STEPS = 10 }; // the most updates that are queued without waiting

typedef struct {
    int number;          // from 0. The same step may be asked for again
    uint64_t key;        // for dropout and other draws; from the seed and the number alone
    const int *examples; // [count]: indices into the training set
    int count;           // at least 1
    // The place of examples[0] in the whole batch. Dropout's first_example counts from there, so that any division of
    // the batch draws the same masks.
    int first;
    // The part of the whole batch's items that the update is made from: 1, unless each rank updates from its own share.
    double batch_part;
    float gradient_scale; // the factor on the gradient of the summed loss: 1 / the items that the update is made from
    Tensor loss;          // f32 [1, 1]
    GradientWatch watch;
} Step;

#endif

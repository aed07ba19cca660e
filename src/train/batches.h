// The batches of a training run: examples of about one length together, drawn anew for each epoch.
#ifndef CLSEQ_TRAIN_BATCHES_H
#define CLSEQ_TRAIN_BATCHES_H

#include "base/status.h"

#include <stdint.h>

typedef struct {
    int items; // the terms that it adds to the loss, such as target tokens; at least 1
    int other; // a second length, by which examples with like items are grouped; may be 0
} ExampleSize;

// Without `size_of`, each example is one item.
typedef struct {
    int count;
    ExampleSize (*size_of)(void *context, int example);
    void *context;
} ExampleSizes;

static inline ExampleSize example_size(ExampleSizes sizes, int example) {
    return sizes.size_of ? sizes.size_of(sizes.context, example) : (ExampleSize){1, 0};
}

typedef struct Batches Batches;

// An epoch has divide_up(count, batch) batches, whose sizes differ by at most one.
MUST_CHECK Status batches_create(ExampleSizes sizes, int batch, uint64_t seed, Batches **batches);
void batches_free(Batches *batches);

// The examples of update `step`, which depend on nothing else but the seed. They last until the next call.
const int *batches_at(Batches *batches, int step, int *count);

#endif

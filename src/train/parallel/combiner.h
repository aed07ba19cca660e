// Merges arrays that are laid out like the weights, across ranks.
//
// An array is cut into buckets of whole rows, and each bucket into one part for each rank: its owner.
#ifndef CLSEQ_TRAIN_PARALLEL_COMBINER_H
#define CLSEQ_TRAIN_PARALLEL_COMBINER_H

#include "collective/ranks.h"
#include "nn/parameters.h"
#include "ops/host_copy.h"

typedef struct {
    Ranks *ranks;
    const Parameters *parameters;
    HostCopy *host_copy;
    int bucket_count;
    size_t *starts; // [bucket_count * ranks + 1]: of each part, in floats
    float *scratch;
    int unfetched; // the buckets of the gradient, from the first, that are not yet on their way to the host
} Combiner;

// Rank r owns the fractions from bounds[r] to bounds[r + 1] of each bucket. Release the combiner even if this fails.
MUST_CHECK Status combiner_create(const Parameters *parameters, Ranks *ranks, const double *bounds, Combiner *combiner);
void combiner_release(Combiner *combiner);

// For a backward pass, so that each bucket sets off as soon as it is finished.
GradientWatch combiner_watch(Combiner *combiner);
// Once the pass is queued: sums the gradient from the last bucket to the first, while the device works on. Each owner
// keeps the sums of its parts on the host, and gets the sum of their `squares`.
MUST_CHECK Status combiner_sum_gradient(Combiner *combiner, double *squares);
// Uploads `factor` times those sums to this rank's parts of the gradient.
void combiner_return_gradient(Combiner *combiner, float factor);

// The rows of this rank's part of a bucket. There may be none.
RowRange combiner_own_rows(const Combiner *combiner, int bucket);
// Every rank gets each part of the array from its owner.
MUST_CHECK Status combiner_spread(Combiner *combiner, Tensor array);
// Every rank gets the sum over ranks of `weight` times the array, with the same bits.
MUST_CHECK Status combiner_blend(Combiner *combiner, Tensor array, float weight);

#endif

// Greedy k-means++ (Arthur and Vassilvitskii, 2007). Each centre is the best of a few points, which are drawn in
// proportion to their squared distance from the centres so far.
#ifndef CLSEQ_CLASSIC_SEEDING_H
#define CLSEQ_CLASSIC_SEEDING_H

#include "classic/points.h"

// Fills `centres` [k, width] with points, the same on every rank.
MUST_CHECK Status seed_centres(const Points *points, int k, uint64_t seed, float *centres);

#endif

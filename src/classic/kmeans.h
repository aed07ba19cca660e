// k-means by Lloyd's rounds: each point joins its nearest centre, and each centre moves to the mean of its points.
#ifndef CLSEQ_CLASSIC_KMEANS_H
#define CLSEQ_CLASSIC_KMEANS_H

#include "collective/ranks.h"
#include "io/formats/vectors.h"
#include "ops/ops.h"

typedef struct {
    int k;
    int rounds; // at most; with 0 the points only join the first centres
    // The rounds end once the centres' squared moves add up to at most this times the points' mean variance.
    double tolerance;
    uint64_t seed;
    const Vectors *start; // the first centres, in place of k-means++; optional
} KMeansOptions;

// All zeros is empty.
typedef struct {
    int32_t *clusters; // for each point: its nearest centre
    double *distances; // for each point: the squared distance from that
    Vectors centres;
    double inertia; // the sum of `distances`
    int rounds, empty_clusters;
    bool converged;
} Clustering;

MUST_CHECK Status kmeans_check(const Vectors *vectors, const KMeansOptions *options);
// Every rank gives the same checked vectors and options, and gets the whole result. With devices of one kind, its bits
// do not depend on the number of ranks. `ops` computes in fp32. Free the result even if this fails.
MUST_CHECK Status kmeans_run(Ops *ops, Ranks *ranks, const Vectors *vectors, const KMeansOptions *options,
                             Clustering *result);
void clustering_free(Clustering *result);

#endif

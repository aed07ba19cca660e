// The operations of k-means and naive Bayes. Their tensors are f32 or i32 at any precision.
//
// A wide tensor is i32 [rows, 2 n], and holds n 64-bit integers a row, low word first. Their sums are exact, so they do
// not depend on the order of the terms or on which device adds which.
#ifndef CLSEQ_OPS_CORPUS_OPERATIONS_H
#define CLSEQ_OPS_CORPUS_OPERATIONS_H

#include "ops/tensor.h"

// points[r] = points[r] * scale - origin
typedef struct {
    Tensor points; // f32 [n, width]
    Tensor origin; // f32 [1, width]
    float scale;   // a power of two, so that a fused multiply-add gives the same bits
} Reframe;

// clusters[r] = the first j with the least half_norms[j] - products[r, j]
typedef struct {
    Tensor products;   // f32 [points, k]: point . centre
    Tensor half_norms; // f32 [1, k]: centre . centre / 2
    Tensor clusters;   // i32 [points, 1]
} Nearest;

// distances[r, j] = min(|points[r] - centres[j]|^2, caps[r]). With `clusters` there is one column, of j = clusters[r].
typedef struct {
    Tensor points, centres; // f32 [n, width] and [k, width]
    Tensor clusters;        // i32 [n, 1], optional
    Tensor caps;            // f32 [n, 1], optional
    Tensor distances;       // f32 [n, k] or [n, 1]
} Distances;

// Takes each point out of the sums of cluster from[r], and adds it to those of to[r]. A point counts as its coordinates
// times `unit`, rounded to the nearest even, and then a 1.
typedef struct {
    Tensor points;   // f32 [n, width], within +-1
    Tensor from, to; // i32 [n, 1]; `from` is optional
    Tensor sums;     // wide [k, width + 1]
    float unit;      // a power of two, at most 2^62
} Regroup;

// A row of text is a chunk of a line: code points, then zeros if the line ends. Its n-grams are the runs of 1 to
// `order` code points that start before column `columns - order + 1`.
//
// An n-gram's bucket: from h = 0x811c9dc5, each code point c makes h = (h ^ c) * 0x9e3779b1, then h ^= h >> 15, in 32
// bits. The bucket is the high word of h * buckets. Saved models depend on this.
typedef struct {
    Tensor text; // i32 [chunks, columns >= order]
    int order;
} Grams;

// counts[classes[r], bucket] += 1 for each n-gram of row r
typedef struct {
    Grams grams;
    Tensor classes; // i32 [chunks, 1]
    Tensor counts;  // wide [classes, buckets]
} CountGrams;

// scores[r] = the sum of weights[bucket] over the n-grams of row r
typedef struct {
    Grams grams;
    Tensor weights; // f32 [buckets, classes]
    Tensor scores;  // f32 [chunks, classes]
} ScoreGrams;

#define CORPUS_OPERATIONS(X)                                                                                           \
    X(reframe, Reframe)                                                                                                \
    X(nearest, Nearest)                                                                                                \
    X(distances, Distances)                                                                                            \
    X(regroup, Regroup)                                                                                                \
    X(count_grams, CountGrams)                                                                                         \
    X(score_grams, ScoreGrams)

#endif

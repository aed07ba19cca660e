// The points of k-means on the devices.
//
// They are cut into blocks whose size depends on the problem alone, and each rank takes whole blocks. So a point meets
// the same arithmetic however many ranks there are.
#ifndef CLSEQ_CLASSIC_POINTS_H
#define CLSEQ_CLASSIC_POINTS_H

#include "collective/ranks.h"
#include "io/formats/vectors.h"
#include "ops/ops.h"

enum { BLOCK_MULTIPLE = 256 }; // of `block_rows`

// A device holds vector * scale - origin, which is within +-1. Distances by GEMM lose precision far from the origin.
typedef struct {
    Ranks *ranks;
    const Vectors *vectors; // all of them, on every rank
    float *origin;          // [width]
    float scale;            // a power of two
    int width, block_rows, block_count;
    int first_block, own_count; // this rank's blocks
    Tensor *blocks;             // [own_count] of f32 [rows, width]
    Pool pool;
} Points;

// Uploads this rank's blocks, sized for `k` centres. Release the points even if this fails.
MUST_CHECK Status points_upload(Ops *ops, Ranks *ranks, const Vectors *vectors, int k, Points *points);
void points_release(Points *points);

// Between a vector and the point that stands for it.
void point_from_vector(const Points *points, const float *vector, float *point);
void point_to_vector(const Points *points, const float *point, float *vector);
// Of the points, averaged over the columns. Beyond a few thousand it is that of an even sample.
double points_variance(const Points *points);

// The row at which a block starts. For `block_count` that is the number of points.
size_t points_block_start(const Points *points, int block);
// A tensor with a 4-byte value for each of this rank's points, and the part of it that belongs to one block.
Tensor points_column(const Points *points, Pool *pool, ElementType type);
Tensor points_part(const Points *points, Tensor column, int own_block);
// Every rank gets the `values` of all ranks' columns.
MUST_CHECK Status points_collect(const Points *points, Tensor column, void *values);

#endif

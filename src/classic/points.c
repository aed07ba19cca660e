#include "classic/points.h"

#include "base/memory.h"
#include "ops/budget.h"

#include <math.h>

enum {
    WANTED_BLOCKS = 24,      // deals evenly to 1, 2, 3, 4, 6, 8 and 12 ranks
    BLOCK_FLOATS = 16 << 20, // the most in a block, or in its products with the centres
    ORIGIN_SAMPLE = 127,
    VARIANCE_SAMPLE = 4096,
    FLOATS_BESIDE_POINT = 24, // room for its clusters, and for its distances while seeding
};

static size_t sample_size(const Vectors *vectors, size_t wanted) {
    return vectors->count < wanted ? vectors->count : wanted;
}

static const float *sample_at(const Vectors *vectors, size_t index, size_t size) {
    return vector_at(vectors, index * vectors->count / size);
}

static int compare_floats(const void *first, const void *second) {
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

// The origin is a median, which an outlier does not drag away from the other points.
static Status choose_frame(Points *points) {
    const Vectors *vectors = points->vectors;
    int exponent = 0;
    (void)frexpf(vectors->largest, &exponent);
    points->scale = ldexpf(1, min_int(-exponent - 1, 126));
    TRY(ALLOCATE(points->origin, points->width));
    float sample[ORIGIN_SAMPLE];
    size_t size = sample_size(vectors, ORIGIN_SAMPLE);
    for (int column = 0; column < points->width; column++) {
        for (size_t i = 0; i < size; i++)
            sample[i] = sample_at(vectors, i, size)[column];
        qsort(sample, size, sizeof *sample, compare_floats);
        points->origin[column] = sample[size / 2] * points->scale;
    }
    return OK;
}

static void cut_blocks(Points *points, int k) {
    int count = (int)points->vectors->count, own = ranks_own(points->ranks);
    int most_rows = max_int(1, BLOCK_FLOATS / BLOCK_MULTIPLE / max_int(k, points->width)) * BLOCK_MULTIPLE;
    points->block_rows = min_int(round_up(divide_up(count, WANTED_BLOCKS), BLOCK_MULTIPLE), most_rows);
    points->block_count = divide_up(count, points->block_rows);
    points->first_block = (int)ranks_part_start(points->ranks, own, (size_t)points->block_count);
    points->own_count =
        (int)ranks_part_start(points->ranks, own + 1, (size_t)points->block_count) - points->first_block;
}

static size_t own_rows(const Points *points) {
    return points_block_start(points, points->first_block + points->own_count) -
           points_block_start(points, points->first_block);
}

static Status check_room(const Points *points, int k) {
    const Ops *ops = points->pool.ops;
    size_t rows = own_rows(points);
    size_t products = (size_t)points->block_rows * (size_t)k, sums = 3 * (size_t)k * (size_t)(points->width + 1);
    size_t bytes = (rows * (size_t)(points->width + FLOATS_BESIDE_POINT) + products + sums) * sizeof(float);
    if (bytes <= budget_free_bytes(ops))
        return OK;
    return fail(FAULT_MEMORY, "%zu points need %.1f MiB, and %s has %.1f: share them among more devices with mpirun",
                rows, mebibytes(bytes), ops->name, mebibytes(budget_free_bytes(ops)));
}

Status points_upload(Ops *ops, Ranks *ranks, const Vectors *vectors, int k, Points *points) {
    *points = (Points){.ranks = ranks, .vectors = vectors, .width = (int)vectors->width, .pool.ops = ops};
    cut_blocks(points, k);
    TRY(check_room(points, k));
    TRY(choose_frame(points));
    TRY(ALLOCATE(points->blocks, points->own_count));
    Tensor origin = pool_tensor(&points->pool, TYPE_F32, 1, points->width);
    ops_upload(ops, origin, points->origin);
    for (int i = 0; i < points->own_count; i++) {
        size_t start = points_block_start(points, points->first_block + i);
        size_t rows = points_block_start(points, points->first_block + i + 1) - start;
        points->blocks[i] = pool_tensor(&points->pool, TYPE_F32, (int64_t)rows, points->width);
        ops_upload(ops, points->blocks[i], vector_at(vectors, start));
        ops_reframe(ops, (Reframe){points->blocks[i], origin, points->scale});
    }
    return ops_status(ops);
}

void points_release(Points *points) {
    pool_release(&points->pool);
    free(points->origin);
    free(points->blocks);
}

void point_from_vector(const Points *points, const float *vector, float *point) {
    for (int column = 0; column < points->width; column++)
        point[column] = vector[column] * points->scale - points->origin[column];
}

void point_to_vector(const Points *points, const float *point, float *vector) {
    for (int column = 0; column < points->width; column++)
        vector[column] = (point[column] + points->origin[column]) / points->scale;
}

double points_variance(const Points *points) {
    size_t size = sample_size(points->vectors, VARIANCE_SAMPLE);
    double total = 0;
    for (int column = 0; column < points->width; column++) {
        double sum = 0, squares = 0;
        for (size_t i = 0; i < size; i++) {
            double value = sample_at(points->vectors, i, size)[column] * points->scale - points->origin[column];
            sum += value;
            squares += value * value;
        }
        total += fmax(0, squares - sum * sum / (double)size) / (double)size;
    }
    return total / points->width;
}

size_t points_block_start(const Points *points, int block) {
    size_t start = (size_t)block * (size_t)points->block_rows;
    return start < points->vectors->count ? start : points->vectors->count;
}

Tensor points_column(const Points *points, Pool *pool, ElementType type) {
    return pool_tensor(pool, type, max_int(1, (int)own_rows(points)), 1);
}

Tensor points_part(const Points *points, Tensor column, int own_block) {
    return tensor_rows(column, own_block * points->block_rows, points->blocks[own_block].rows);
}

Status points_collect(const Points *points, Tensor column, void *values) {
    if (points->own_count)
        TRY(ops_download(points->pool.ops, column,
                         (int32_t *)values + points_block_start(points, points->first_block)));
    int count = ranks_count(points->ranks);
    size_t *starts = NULL;
    TRY(ALLOCATE(starts, count + 1));
    for (int rank = 0; rank <= count; rank++)
        starts[rank] =
            points_block_start(points, (int)ranks_part_start(points->ranks, rank, (size_t)points->block_count));
    Status status = ranks_gather_parts(points->ranks, values, sizeof(int32_t), starts);
    free(starts);
    return status;
}

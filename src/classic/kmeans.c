// Each device keeps integer sums of its points by cluster, and corrects them for the points that move. Being exact,
// they neither drift nor depend on the order of the terms.
#include "classic/kmeans.h"

#include "base/memory.h"
#include "classic/seeding.h"

#include <math.h>
#include <string.h>

static const float FARTHEST_START = 0x1p40F; // in the points' frame, so that squares stay finite

typedef struct {
    Ops *ops;
    Points points;
    Pool pool;
    int k, width;
    float unit; // what 1 counts in the sums
    bool has_sums;

    Tensor centres, half_norms, products, sums;
    Tensor clusters, previous, distances; // [own points, 1]

    float *host_centres, *host_half_norms; // [k, width] and [k]
    int64_t *totals;                       // [k, width + 1]: the sums of all ranks, each row ending in its count
    float *host_distances;                 // of all points
    float *point;                          // scratch
    Clustering *result;
} KMeans;

Status kmeans_check(const Vectors *vectors, const KMeansOptions *options) {
    const Vectors *start = options->start;
    if (vectors->count > INT32_MAX / 2)
        return fail(FAULT_INPUT, "at most %d points can be clustered, not %zu", INT32_MAX / 2, vectors->count);
    if (options->k < 1)
        return fail(FAULT_INPUT, "--k must be at least 1");
    if ((size_t)options->k > vectors->count && (options->rounds || !start))
        return fail(FAULT_INPUT, "%d clusters need as many points, and there are %zu", options->k, vectors->count);
    if (start && start->count != (size_t)options->k)
        return fail(FAULT_INPUT, "--k is %d, but --centroids has %zu rows", options->k, start->count);
    if (start && start->width != vectors->width)
        return fail(FAULT_INPUT, "the points have %zu columns, but --centroids has %zu", vectors->width, start->width);
    return OK;
}

static Status allocate(KMeans *kmeans) {
    const Points *points = &kmeans->points;
    size_t k = (size_t)kmeans->k, width = (size_t)kmeans->width, count = points->vectors->count;
    Clustering *result = kmeans->result;
    result->centres = (Vectors){.count = k, .width = width};
    TRY(ALLOCATE(result->centres.values, k * width));
    TRY(ALLOCATE(result->clusters, count));
    TRY(ALLOCATE(result->distances, count));
    TRY(ALLOCATE(kmeans->host_centres, k * width));
    TRY(ALLOCATE(kmeans->host_half_norms, k));
    TRY(ALLOCATE(kmeans->totals, k * (width + 1)));
    TRY(ALLOCATE(kmeans->host_distances, count));
    TRY(ALLOCATE(kmeans->point, width));
    kmeans->clusters = points_column(points, &kmeans->pool, TYPE_I32);
    kmeans->previous = points_column(points, &kmeans->pool, TYPE_I32);
    kmeans->distances = points_column(points, &kmeans->pool, TYPE_F32);
    kmeans->centres = pool_tensor(&kmeans->pool, TYPE_F32, kmeans->k, kmeans->width);
    kmeans->half_norms = pool_tensor(&kmeans->pool, TYPE_F32, 1, kmeans->k);
    kmeans->products = pool_tensor(&kmeans->pool, TYPE_F32, points->block_rows, kmeans->k);
    kmeans->sums = pool_tensor(&kmeans->pool, TYPE_I32, kmeans->k, 2 * (kmeans->width + 1));
    return ops_status(kmeans->ops);
}

static float *centre_of(const KMeans *kmeans, int cluster) {
    return kmeans->host_centres + (size_t)cluster * (size_t)kmeans->width;
}

static int64_t *totals_of(const KMeans *kmeans, int cluster) {
    return kmeans->totals + (size_t)cluster * (size_t)(kmeans->width + 1);
}

static Status adopt_centres(KMeans *kmeans, const Vectors *start) {
    for (int cluster = 0; cluster < kmeans->k; cluster++) {
        float *centre = centre_of(kmeans, cluster);
        point_from_vector(&kmeans->points, vector_at(start, (size_t)cluster), centre);
        for (int column = 0; column < kmeans->width; column++)
            if (!(fabsf(centre[column]) <= FARTHEST_START))
                return fail(FAULT_INPUT, "row %d of --centroids is too far from all points", cluster + 1);
    }
    return OK;
}

static void upload_centres(KMeans *kmeans) {
    for (int cluster = 0; cluster < kmeans->k; cluster++) {
        const float *centre = centre_of(kmeans, cluster);
        double squares = 0;
        for (int column = 0; column < kmeans->width; column++)
            squares += (double)centre[column] * centre[column];
        kmeans->host_half_norms[cluster] = (float)(squares / 2);
    }
    ops_upload(kmeans->ops, kmeans->centres, kmeans->host_centres);
    ops_upload(kmeans->ops, kmeans->half_norms, kmeans->host_half_norms);
}

// Gives each point its nearest centre, and brings `totals` up to date.
static Status assign_points(KMeans *kmeans) {
    Ops *ops = kmeans->ops;
    const Points *points = &kmeans->points;
    Tensor previous = kmeans->clusters;
    kmeans->clusters = kmeans->previous;
    kmeans->previous = previous;
    upload_centres(kmeans);
    for (int i = 0; i < points->own_count; i++) {
        Tensor block = points->blocks[i], products = tensor_rows(kmeans->products, 0, block.rows);
        Tensor from = points_part(points, previous, i), to = points_part(points, kmeans->clusters, i);
        ops_gemm(ops, (Gemm){.a = block, .b = kmeans->centres, .transpose_b = true, .c = products});
        ops_nearest(ops, (Nearest){products, kmeans->half_norms, to});
        ops_regroup(ops, (Regroup){block, kmeans->has_sums ? from : (Tensor){0}, to, kmeans->sums, kmeans->unit});
    }
    kmeans->has_sums = true;
    TRY(ops_download(ops, kmeans->sums, kmeans->totals));
    return ranks_sum(points->ranks, SUM_I64, kmeans->totals, (size_t)kmeans->k * (size_t)(kmeans->width + 1));
}

// Brings every point's cluster and distance to every rank.
static Status collect_points(KMeans *kmeans) {
    const Points *points = &kmeans->points;
    for (int i = 0; i < points->own_count; i++)
        ops_distances(kmeans->ops, (Distances){.points = points->blocks[i],
                                               .centres = kmeans->centres,
                                               .clusters = points_part(points, kmeans->clusters, i),
                                               .distances = points_part(points, kmeans->distances, i)});
    TRY(points_collect(points, kmeans->clusters, kmeans->result->clusters));
    return points_collect(points, kmeans->distances, kmeans->host_distances);
}

static int count_empty(const KMeans *kmeans) {
    int count = 0;
    for (int cluster = 0; cluster < kmeans->k; cluster++)
        count += totals_of(kmeans, cluster)[kmeans->width] == 0;
    return count;
}

// Moves a point to another cluster in `totals`, and so for this round alone.
static void lend_point(KMeans *kmeans, size_t row, int cluster) {
    int64_t *from = totals_of(kmeans, kmeans->result->clusters[row]), *to = totals_of(kmeans, cluster);
    point_from_vector(&kmeans->points, vector_at(kmeans->points.vectors, row), kmeans->point);
    for (int column = 0; column <= kmeans->width; column++) {
        to[column] = column < kmeans->width ? llrintf(kmeans->point[column] * kmeans->unit) : 1;
        from[column] -= to[column];
    }
}

// Each empty cluster takes the point that is farthest from its centre.
static Status refill_empty(KMeans *kmeans) {
    TRY(collect_points(kmeans));
    float *distances = kmeans->host_distances;
    for (int cluster = 0; cluster < kmeans->k; cluster++) {
        if (totals_of(kmeans, cluster)[kmeans->width])
            continue;
        size_t farthest = 0;
        for (size_t row = 1; row < kmeans->points.vectors->count; row++)
            if (distances[row] > distances[farthest])
                farthest = row;
        if (distances[farthest] == 0)
            break;
        distances[farthest] = 0;
        lend_point(kmeans, farthest, cluster);
    }
    return OK;
}

// Returns the sum of the squared moves.
static double move_centres(KMeans *kmeans) {
    double moves = 0;
    for (int cluster = 0; cluster < kmeans->k; cluster++) {
        const int64_t *totals = totals_of(kmeans, cluster);
        double divisor = (double)totals[kmeans->width] * kmeans->unit;
        float *centre = centre_of(kmeans, cluster);
        for (int column = 0; divisor > 0 && column < kmeans->width; column++) {
            float mean = (float)((double)totals[column] / divisor);
            moves += ((double)mean - centre[column]) * ((double)mean - centre[column]);
            centre[column] = mean;
        }
    }
    return moves;
}

static Status finish(KMeans *kmeans) {
    const Points *points = &kmeans->points;
    Clustering *result = kmeans->result;
    TRY(collect_points(kmeans));
    for (size_t row = 0; row < points->vectors->count; row++) {
        result->distances[row] = kmeans->host_distances[row] / ((double)points->scale * points->scale);
        result->inertia += result->distances[row];
    }
    for (int cluster = 0; cluster < kmeans->k; cluster++)
        point_to_vector(points, centre_of(kmeans, cluster), vector_at(&result->centres, (size_t)cluster));
    result->empty_clusters = count_empty(kmeans);
    return OK;
}

static Status iterate(KMeans *kmeans, const KMeansOptions *options) {
    Clustering *result = kmeans->result;
    TRY(allocate(kmeans));
    TRY(options->start ? adopt_centres(kmeans, options->start)
                       : seed_centres(&kmeans->points, kmeans->k, options->seed, kmeans->host_centres));
    double enough = options->tolerance * points_variance(&kmeans->points);
    TRY(assign_points(kmeans));
    while (result->rounds < options->rounds && !result->converged) {
        if (count_empty(kmeans))
            TRY(refill_empty(kmeans));
        result->converged = move_centres(kmeans) <= enough;
        result->rounds++;
        TRY(assign_points(kmeans));
    }
    return finish(kmeans);
}

Status kmeans_run(Ops *ops, Ranks *ranks, const Vectors *vectors, const KMeansOptions *options, Clustering *result) {
    KMeans kmeans = {.ops = ops, .pool.ops = ops, .k = options->k, .width = (int)vectors->width, .result = result};
    kmeans.unit = ldexpf(1, 61 - ilogb((double)vectors->count)); // all points together stay below 2^62
    Status status = points_upload(ops, ranks, vectors, options->k, &kmeans.points);
    if (!status)
        status = iterate(&kmeans, options);
    points_release(&kmeans.points);
    pool_release(&kmeans.pool);
    free(kmeans.host_centres);
    free(kmeans.host_half_norms);
    free(kmeans.totals);
    free(kmeans.host_distances);
    free(kmeans.point);
    return status;
}

void clustering_free(Clustering *result) {
    free(result->clusters);
    free(result->distances);
    free(result->centres.values);
    *result = (Clustering){0};
}

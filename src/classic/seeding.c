#include "classic/seeding.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

enum { MOST_CANDIDATES = 8 };

typedef struct {
    const Points *points;
    Ops *ops;
    Pool pool;
    Random random;
    int count;                     // of candidates
    int64_t rows[MOST_CANDIDATES]; // which points they are
    int best;                      // the one that was taken last; -1 at first

    Tensor candidates; // [count, width]
    // For each own block, [block_rows, count] with zeros after its points: their squared distance from the nearest
    // centre, were that candidate taken. `previous` is the same for the step before.
    Tensor *distances, *previous;
    Tensor partial_sums; // [own blocks, BLOCK_MULTIPLE * count]
    Tensor weights;      // [block_rows, 1]

    float *staged;     // room for any one of `candidates`, `partial_sums` and `weights`
    float *potentials; // [count, all blocks]: the sums of `distances`
} Seeder;

static Status allocate(Seeder *seeder) {
    const Points *points = seeder->points;
    int sums = BLOCK_MULTIPLE * seeder->count, blocks = max_int(1, points->own_count);
    TRY(ALLOCATE(seeder->distances, blocks));
    TRY(ALLOCATE(seeder->previous, blocks));
    TRY(ALLOCATE(seeder->potentials, seeder->count * points->block_count));
    TRY(ALLOCATE(seeder->staged, max_int(max_int(seeder->count * points->width, blocks * sums), points->block_rows)));
    for (int i = 0; i < points->own_count; i++) {
        seeder->distances[i] = pool_tensor(&seeder->pool, TYPE_F32, points->block_rows, seeder->count);
        seeder->previous[i] = pool_tensor(&seeder->pool, TYPE_F32, points->block_rows, seeder->count);
    }
    seeder->candidates = pool_tensor(&seeder->pool, TYPE_F32, seeder->count, points->width);
    seeder->partial_sums = pool_tensor(&seeder->pool, TYPE_F32, blocks, sums);
    seeder->weights = pool_tensor(&seeder->pool, TYPE_F32, points->block_rows, 1);
    return ops_status(seeder->ops);
}

// Each own block's distances from the centres so far.
static Tensor taken_column(const Seeder *seeder, int block) {
    return tensor_rows(tensor_columns(seeder->previous[block], seeder->best, 1), 0, seeder->points->blocks[block].rows);
}

static void measure_candidates(Seeder *seeder) {
    const Points *points = seeder->points;
    for (int j = 0; j < seeder->count; j++)
        point_from_vector(points, vector_at(points->vectors, (size_t)seeder->rows[j]),
                          seeder->staged + j * points->width);
    ops_upload(seeder->ops, seeder->candidates, seeder->staged);
    ops_clear(seeder->ops, (Clear){seeder->partial_sums});
    for (int i = 0; i < points->own_count; i++) {
        ops_distances(seeder->ops,
                      (Distances){.points = points->blocks[i],
                                  .centres = seeder->candidates,
                                  .caps = seeder->best < 0 ? (Tensor){0} : taken_column(seeder, i),
                                  .distances = tensor_rows(seeder->distances[i], 0, points->blocks[i].rows)});
        // A few long columns would leave the device idle.
        Tensor folded =
            tensor_reshape(seeder->distances[i], points->block_rows / BLOCK_MULTIPLE, seeder->partial_sums.columns);
        ops_column_sum(seeder->ops, (ColumnSum){folded, tensor_rows(seeder->partial_sums, i, 1)});
    }
}

static Status share_potentials(Seeder *seeder) {
    const Points *points = seeder->points;
    size_t size = (size_t)seeder->count * (size_t)points->block_count;
    TRY(ops_download(seeder->ops, seeder->partial_sums, seeder->staged));
    memset(seeder->potentials, 0, size * sizeof *seeder->potentials);
    const float *partial = seeder->staged;
    for (int block = points->first_block; block < points->first_block + points->own_count; block++)
        for (int fold = 0; fold < BLOCK_MULTIPLE; fold++)
            for (int j = 0; j < seeder->count; j++)
                seeder->potentials[j * points->block_count + block] += *partial++;
    return ranks_sum(points->ranks, SUM_F32, seeder->potentials, size); // exact: all terms but one are zero
}

static double sum_of(const float *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void take_best(Seeder *seeder, float *centre) {
    const Points *points = seeder->points;
    double least = INFINITY;
    for (int j = 0; j < seeder->count; j++) {
        double potential = sum_of(seeder->potentials + j * points->block_count, points->block_count);
        if (potential < least) {
            least = potential;
            seeder->best = j;
        }
    }
    point_from_vector(points, vector_at(points->vectors, (size_t)seeder->rows[seeder->best]), centre);
    Tensor *taken = seeder->distances;
    seeder->distances = seeder->previous;
    seeder->previous = taken;
}

// An index with a chance in proportion to its weight, given 64 random bits.
static int draw(const float *weights, int count, uint64_t bits) {
    double goal = (double)(bits >> 11) * 0x1p-53 * sum_of(weights, count), sum = weights[0];
    int index = 0;
    while (sum <= goal && index + 1 < count)
        sum += weights[++index];
    return index;
}

// All ranks draw the same block, and its owner draws a point in it.
static Status draw_candidates(Seeder *seeder) {
    const Points *points = seeder->points;
    const float *potentials = seeder->potentials + seeder->best * points->block_count;
    for (int j = 0; j < seeder->count; j++) {
        int block = draw(potentials, points->block_count, random_next(&seeder->random)),
            own = block - points->first_block;
        uint64_t bits = random_next(&seeder->random);
        seeder->rows[j] = 0;
        if (own < 0 || own >= points->own_count)
            continue;
        Tensor weights = tensor_rows(seeder->weights, 0, points->blocks[own].rows);
        ops_gather(seeder->ops, (Gather){.from = taken_column(seeder, own), .to = weights});
        TRY(ops_download(seeder->ops, weights, seeder->staged));
        seeder->rows[j] = (int64_t)points_block_start(points, block) + draw(seeder->staged, weights.rows, bits);
    }
    return ranks_sum(points->ranks, SUM_I64, seeder->rows, (size_t)seeder->count);
}

static Status choose_all(Seeder *seeder, int k, float *centres) {
    TRY(allocate(seeder));
    int64_t first = (int64_t)random_below(&seeder->random, seeder->points->vectors->count);
    for (int j = 0; j < seeder->count; j++)
        seeder->rows[j] = first;
    for (int index = 0; index < k; index++) {
        if (index > 0)
            TRY(draw_candidates(seeder));
        measure_candidates(seeder);
        TRY(share_potentials(seeder));
        take_best(seeder, centres + (size_t)index * (size_t)seeder->points->width);
    }
    return OK;
}

Status seed_centres(const Points *points, int k, uint64_t seed, float *centres) {
    Seeder seeder = {.points = points,
                     .ops = points->pool.ops,
                     .pool.ops = points->pool.ops,
                     .random = {seed},
                     .count = min_int(2 + (int)log(k), MOST_CANDIDATES),
                     .best = -1};
    Status status = choose_all(&seeder, k, centres);
    pool_release(&seeder.pool);
    free(seeder.distances);
    free(seeder.previous);
    free(seeder.staged);
    free(seeder.potentials);
    return status;
}

// The matrices hold small integers, so every device must get a * b exactly. Comparing c * x with a * (b * x) for a
// random x then takes quadratic time, and no single wrong element can hide.
#include "jobs/self_test/product.h"

#include "base/memory.h"
#include "base/random.h"

enum { LARGEST_ELEMENT = 8, LARGEST_WEIGHT = 1024, WHOLE_TILE = 128, DEEPEST = 1 << 15 };

typedef struct {
    Pool pool;
    Random random;
    float *elements;                      // of one matrix at a time
    double *x, *bx, *expected, *computed; // parts of one array
} Probe;

// y += matrix * x, or its transpose, for the matrix now in `elements`.
static void add_product(const Probe *probe, Tensor matrix, bool transposed, const double *x, double *y) {
    const float *element = probe->elements;
    for (int row = 0; row < matrix.rows; row++)
        for (int column = 0; column < matrix.columns; column++)
            y[transposed ? column : row] += *element++ * x[transposed ? row : column];
}

// Uploads a random matrix that is rows x columns once transposed, and adds its product with x to y.
static Tensor add_random(Probe *probe, ElementType type, int rows, int columns, bool transposed, const double *x,
                         double *y) {
    Tensor matrix = pool_tensor(&probe->pool, type, transposed ? columns : rows, transposed ? rows : columns);
    for (int i = 0; i < rows * columns; i++)
        probe->elements[i] = (float)(random_next(&probe->random) % (2 * LARGEST_ELEMENT + 1)) - LARGEST_ELEMENT;
    ops_upload(probe->pool.ops, matrix, probe->elements);
    add_product(probe, matrix, transposed, x, y);
    return matrix;
}

static Status compare(Probe *probe, Gemm gemm, int m, int n, int k) {
    Ops *ops = probe->pool.ops;
    for (int i = 0; i < n; i++)
        probe->x[i] = 1 + (double)random_below(&probe->random, LARGEST_WEIGHT);
    gemm.b = add_random(probe, ops->real, k, n, gemm.transpose_b, probe->x, probe->bx);
    gemm.a = add_random(probe, ops->real, m, k, gemm.transpose_a, probe->bx, probe->expected);
    gemm.c = gemm.accumulate ? add_random(probe, TYPE_F32, m, n, false, probe->x, probe->expected)
                             : pool_tensor(&probe->pool, TYPE_F32, m, n);
    ops_gemm(ops, gemm);
    TRY(ops_download(ops, gemm.c, probe->elements));
    add_product(probe, gemm.c, false, probe->x, probe->computed);
    for (int row = 0; row < m; row++)
        if (probe->computed[row] != probe->expected[row])
            return fail(FAULT_COMPUTE, "row %d of a product of %d x %d x %d is wrong", row, m, n, k);
    return OK;
}

static Status self_test_product(Ops *ops, Gemm layout, int m, int n, int k) {
    long longest = max_int(k, max_int(m, n));
    float *elements = calloc((size_t)longest * (size_t)max_int(m, n), sizeof *elements);
    double *vectors = calloc(4 * (size_t)longest, sizeof *vectors);
    Status status = elements && vectors ? OK : fail_memory();
    if (!status) {
        Probe probe = {{.ops = ops},         {1}, elements, vectors, vectors + longest, vectors + 2 * longest,
                       vectors + 3 * longest};
        status = compare(&probe, layout, m, n, k);
        pool_release(&probe.pool);
    }
    free(vectors);
    free(elements);
    return status;
}

Status self_test_products(Ops *ops, int side) {
    const Gemm gradient = {.transpose_a = true, .accumulate = true};
    // These sides suit any vector and fill no tile.
    int m = round_up(side, 64) + 16, n = m + 32, k = m + 64;
    TRY(self_test_product(ops, (Gemm){0}, m, n, k));
    TRY(self_test_product(ops, (Gemm){.transpose_b = true}, m, n, k));
    TRY(self_test_product(ops, gradient, m, n, k));
    // Whole tiles are multiplied where they lie, and a deep product of one tile is split.
    int whole = round_up(side, WHOLE_TILE), tiles = whole / WHOLE_TILE;
    TRY(self_test_product(ops, gradient, 2 * whole, whole, whole / 2));
    return self_test_product(ops, gradient, WHOLE_TILE, WHOLE_TILE, min_int(DEEPEST, whole * tiles * tiles));
}

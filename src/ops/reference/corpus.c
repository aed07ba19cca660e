// The operations of k-means and naive Bayes.
#include "ops/reference/internal.h"

#include <math.h>
#include <string.h>

static const uint32_t EMPTY_HASH = 0x811c9dc5U;

static void add_wide(Tensor sums, int row, int column, int64_t term) {
    int32_t *words = int_row(sums, row) + 2 * column;
    uint64_t sum = 0;
    memcpy(&sum, words, sizeof sum);
    sum += (uint64_t)term;
    memcpy(words, &sum, sizeof sum);
}

Status reference_reframe(Ops *ops, const Reframe *op) {
    (void)ops;
    EXPECT_MATRIX(op->points);
    EXPECT_FLOATS(op->origin, 1, op->points.columns);

    for (int row = 0; row < op->points.rows; row++) {
        float *point = float_row(op->points, row);
        for (int column = 0; column < op->points.columns; column++)
            point[column] = point[column] * op->scale - float_row(op->origin, 0)[column];
    }
    return OK;
}

Status reference_nearest(Ops *ops, const Nearest *op) {
    (void)ops;
    EXPECT_MATRIX(op->products);
    EXPECT_FLOATS(op->half_norms, 1, op->products.columns);
    EXPECT_INTS(op->clusters, op->products.rows, 1);

    const float *half_norms = float_row(op->half_norms, 0);
    for (int row = 0; row < op->products.rows; row++) {
        const float *products = float_row(op->products, row);
        int best = 0;
        for (int j = 1; j < op->products.columns; j++)
            if (half_norms[j] - products[j] < half_norms[best] - products[best])
                best = j;
        *int_row(op->clusters, row) = best;
    }
    return OK;
}

Status reference_distances(Ops *ops, const Distances *op) {
    (void)ops;
    bool assigned = tensor_present(op->clusters), capped = tensor_present(op->caps);
    EXPECT_MATRIX(op->points);
    EXPECT_FLOATS(op->centres, op->centres.rows, op->points.columns);
    EXPECT_FLOATS(op->distances, op->points.rows, assigned ? 1 : op->centres.rows);
    if (assigned)
        EXPECT_LIST(op->clusters, op->points.rows, 0, op->centres.rows - 1);
    if (capped)
        EXPECT_FLOATS(op->caps, op->points.rows, 1);

    for (int row = 0; row < op->points.rows; row++) {
        const float *point = float_row(op->points, row);
        for (int j = 0; j < op->distances.columns; j++) {
            const float *centre = float_row(op->centres, assigned ? *int_row(op->clusters, row) : j);
            double squares = 0;
            for (int at = 0; at < op->points.columns; at++)
                squares += ((double)point[at] - centre[at]) * ((double)point[at] - centre[at]);
            float_row(op->distances, row)[j] = fminf((float)squares, capped ? *float_row(op->caps, row) : INFINITY);
        }
    }
    return OK;
}

Status reference_regroup(Ops *ops, const Regroup *op) {
    (void)ops;
    int width = op->points.columns;
    EXPECT_MATRIX(op->points);
    EXPECT_INTS(op->sums, op->sums.rows, 2 * (width + 1));
    EXPECT_LIST(op->to, op->points.rows, 0, op->sums.rows - 1);
    if (tensor_present(op->from))
        EXPECT_LIST(op->from, op->points.rows, 0, op->sums.rows - 1);

    for (int row = 0; row < op->points.rows; row++) {
        const float *point = float_row(op->points, row);
        for (int column = 0; column <= width; column++) {
            EXPECT(column == width || fabsf(point[column]) <= 1);
            int64_t term = column < width ? llrint((double)point[column] * op->unit) : 1;
            add_wide(op->sums, *int_row(op->to, row), column, term);
            if (tensor_present(op->from))
                add_wide(op->sums, *int_row(op->from, row), column, -term);
        }
    }
    return OK;
}

// Walks through the n-grams of a row. Start from `grams`, `row` and `buckets`.
typedef struct {
    Grams grams;
    int row, buckets;
    int start, size; // of the n-gram in hand
    int bucket;
} GramWalk;

static bool next_gram(GramWalk *walk) {
    const int32_t *codes = int_row(walk->grams.text, walk->row);
    if (walk->size == walk->grams.order || codes[walk->start + walk->size] == 0) {
        walk->start++;
        walk->size = 0;
    }
    if (walk->start + walk->grams.order > walk->grams.text.columns || codes[walk->start] == 0)
        return false;
    walk->size++;
    uint32_t hash = EMPTY_HASH;
    for (int at = walk->start; at < walk->start + walk->size; at++) {
        hash = (hash ^ (uint32_t)codes[at]) * 0x9e3779b1U;
        hash ^= hash >> 15;
    }
    walk->bucket = (int)((uint64_t)hash * (uint64_t)walk->buckets >> 32);
    return true;
}

static Status expect_grams(Grams grams) {
    EXPECT_INTS(grams.text, grams.text.rows, grams.text.columns);
    EXPECT(grams.order >= 1 && grams.order <= grams.text.columns);
    return OK;
}

Status reference_count_grams(Ops *ops, const CountGrams *op) {
    (void)ops;
    int buckets = op->counts.columns / 2;
    TRY(expect_grams(op->grams));
    EXPECT_INTS(op->counts, op->counts.rows, 2 * buckets);
    EXPECT_LIST(op->classes, op->grams.text.rows, 0, op->counts.rows - 1);

    for (int row = 0; row < op->grams.text.rows; row++)
        for (GramWalk walk = {.grams = op->grams, .row = row, .buckets = buckets}; next_gram(&walk);)
            add_wide(op->counts, *int_row(op->classes, row), walk.bucket, 1);
    return OK;
}

Status reference_score_grams(Ops *ops, const ScoreGrams *op) {
    (void)ops;
    TRY(expect_grams(op->grams));
    EXPECT_MATRIX(op->weights);
    EXPECT_FLOATS(op->scores, op->grams.text.rows, op->weights.columns);

    reference_zero(op->scores);
    for (int row = 0; row < op->grams.text.rows; row++)
        for (GramWalk walk = {.grams = op->grams, .row = row, .buckets = op->weights.rows}; next_gram(&walk);)
            for (int column = 0; column < op->weights.columns; column++)
                float_row(op->scores, row)[column] += float_row(op->weights, walk.bucket)[column];
    return OK;
}

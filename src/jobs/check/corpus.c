// The operations of k-means and naive Bayes. Of a case's matrix, `vocabulary` counts the centres or the buckets.
#include "jobs/check/cases.h"

enum { CHUNK_COLUMNS = 19, GRAM_ORDER = 4 };

void check_reframe(Trial *trial, const CheckCase *test) {
    Reframe op = {.scale = 0.25F};
    op.points = trial_updated(trial, "points", F32, test->matrix.rows, test->matrix.columns, 1);
    op.origin = trial_input(trial, "origin", F32, 1, test->matrix.columns, 1);
    ops_reframe(trial_start(trial), op);
}

// Coarse values, so that the least of a row is often shared.
void check_nearest(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, centres = test->matrix.vocabulary;
    Nearest op = {0};
    op.products = trial_input(trial, "products", F32, rows, centres, 1);
    op.half_norms = trial_input(trial, "half_norms", F32, 1, centres, 1);
    op.clusters = trial_output(trial, "clusters", I32, rows, 1);
    trial_fill(trial, op.products, 1);
    trial_fill(trial, op.half_norms, 1);
    ops_nearest(trial_start(trial), op);
}

void check_distances(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, width = test->matrix.columns, centres = test->matrix.vocabulary;
    Distances op = {0};
    op.points = trial_input(trial, "points", F32, rows, width, 1);
    op.centres = trial_input(trial, "centres", F32, centres, width, 1);
    if (test->flags & LISTED)
        op.clusters = trial_list(trial, "clusters", rows, 0, centres - 1);
    if (test->flags & ACCUMULATE)
        op.caps = trial_input(trial, "caps", F32, rows, 1, 2 * (float)width);
    op.distances = trial_output(trial, "distances", F32, rows, test->flags & LISTED ? 1 : centres);
    ops_distances(trial_start(trial), op);
}

void check_regroup(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, width = test->matrix.columns, centres = test->matrix.vocabulary;
    Regroup op = {.unit = 0x1p40F};
    op.points = trial_input(trial, "points", F32, rows, width, 1);
    trial_set(trial, op.points, 0, 0, -1);
    trial_set(trial, op.points, rows - 1, width - 1, 2.5 / op.unit);
    if (test->flags & LISTED)
        op.from = trial_list(trial, "from", rows, 0, centres - 1);
    op.to = trial_list(trial, "to", rows, 0, centres - 1);
    op.sums = trial_updated(trial, "sums", I32, centres, 2 * (width + 1), 0);
    ops_regroup(trial_start(trial), op);
}

// Few letters, so that items meet in one bucket. The first row is full.
static Grams declare_grams(Trial *trial, int rows) {
    static const int LETTERS[] = {' ', 'a', 0xe4, 0x1f642};
    Grams grams = {trial_input(trial, "text", I32, rows, CHUNK_COLUMNS, 0), GRAM_ORDER};
    for (int row = 0; row < rows; row++) {
        int length = row ? trial_draw(trial, 0, CHUNK_COLUMNS) : CHUNK_COLUMNS;
        for (int column = 0; column < length; column++)
            trial_set(trial, grams.text, row, column, LETTERS[trial_draw(trial, 0, 3)]);
    }
    return grams;
}

// The first class's low words are about to wrap round.
void check_count_grams(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, classes = test->matrix.columns, buckets = test->matrix.vocabulary;
    CountGrams op = {.grams = declare_grams(trial, rows)};
    op.classes = trial_list(trial, "classes", rows, 0, classes - 1);
    op.counts = trial_updated(trial, "counts", I32, classes, 2 * buckets, 0);
    for (int bucket = 0; bucket < buckets; bucket++)
        trial_set(trial, op.counts, 0, 2 * bucket, -2);
    ops_count_grams(trial_start(trial), op);
}

void check_score_grams(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, classes = test->matrix.columns;
    ScoreGrams op = {.grams = declare_grams(trial, rows)};
    op.weights = trial_input(trial, "weights", F32, test->matrix.vocabulary, classes, 1);
    op.scores = trial_output(trial, "scores", F32, rows, classes);
    ops_score_grams(trial_start(trial), op);
}

// The operations of k-means and naive Bayes.
#include "ops/opencl/backend.h"

enum { POINT_SPAN = 16 }; // items that share a point on a GPU

static int point_span(const OpenCl *cl) {
    return min_int(POINT_SPAN, cl->group);
}

static void start_clusters(Launch *launch, const OpenCl *cl, const char *kernel, int rows, int items_in_row,
                           int vector) {
    launch_start_each(launch, cl, "clusters.cl", kernel, rows, items_in_row * vector, vector);
    launch_define(launch, "SPAN", point_span(cl));
}

Status opencl_reframe(Ops *ops, const Reframe *op) {
    OpenCl *cl = opencl_of(ops);
    int vector = VECTOR_FOR(cl, op->points.columns, op->points, op->origin);
    Launch launch;
    start_clusters(&launch, cl, "reframe", op->points.rows, op->points.columns / vector, vector);
    LAUNCH_TENSORS(&launch, op->points, op->origin);
    LAUNCH_VALUE(&launch, op->points.rows);
    LAUNCH_VALUE(&launch, op->scale);
    return launch_run(&cl->device, &launch);
}

Status opencl_nearest(Ops *ops, const Nearest *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    start_clusters(&launch, cl, "nearest", op->products.rows, point_span(cl),
                   VECTOR_FOR(cl, op->products.columns, op->products, op->half_norms));
    LAUNCH_TENSORS(&launch, op->products, op->half_norms, op->clusters);
    LAUNCH_VALUE(&launch, op->products.rows);
    return launch_run(&cl->device, &launch);
}

Status opencl_distances(Ops *ops, const Distances *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    start_clusters(&launch, cl, "squared_distances", op->points.rows, op->distances.columns,
                   VECTOR_FOR(cl, op->points.columns, op->points, op->centres));
    LAUNCH_TENSORS(&launch, op->points, op->centres, op->clusters, op->caps, op->distances);
    LAUNCH_VALUE(&launch, op->points.rows);
    return launch_run(&cl->device, &launch);
}

Status opencl_regroup(Ops *ops, const Regroup *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch; // it takes no vectors, but so it shares the program of the distances
    start_clusters(&launch, cl, "regroup", op->points.rows, point_span(cl),
                   VECTOR_FOR(cl, op->points.columns, op->points));
    LAUNCH_TENSORS(&launch, op->points, op->from, op->to, op->sums);
    LAUNCH_VALUE(&launch, op->points.rows);
    LAUNCH_VALUE(&launch, op->unit);
    return launch_run(&cl->device, &launch);
}

Status opencl_count_grams(Ops *ops, const CountGrams *op) {
    OpenCl *cl = opencl_of(ops);
    Tensor text = op->grams.text;
    Launch launch;
    launch_start_each(&launch, cl, "grams.cl", "count_grams", text.rows, text.columns - op->grams.order + 1, 1);
    LAUNCH_TENSORS(&launch, text, op->classes, op->counts);
    LAUNCH_VALUE(&launch, text.rows);
    LAUNCH_VALUE(&launch, op->grams.order);
    return launch_run(&cl->device, &launch);
}

Status opencl_score_grams(Ops *ops, const ScoreGrams *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    launch_start_each(&launch, cl, "grams.cl", "score_grams", op->scores.rows, op->scores.columns,
                      VECTOR_FOR(cl, op->scores.columns, op->weights, op->scores));
    LAUNCH_TENSORS(&launch, op->grams.text, op->weights, op->scores);
    LAUNCH_VALUE(&launch, op->scores.rows);
    LAUNCH_VALUE(&launch, op->grams.order);
    LAUNCH_VALUE(&launch, op->weights.rows);
    return launch_run(&cl->device, &launch);
}

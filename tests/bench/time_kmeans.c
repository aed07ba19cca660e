// Times k-means as a library call, from the points in memory to the clusters in memory, after one round has loaded the
// kernels. Prints one JSON object.
#include "base/clock.h"
#include "classic/kmeans.h"
#include "device_words.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIXED_WORDS = 4 };
static const double TOLERANCE = 1e-4; // the default of `clseq cluster`, and of scikit-learn

typedef struct {
    Ops *ops;
    LineList notes;
    Vectors points, start;
    Clustering clustering;
} Bench;

static Status run(Bench *bench, int argc, char **argv) {
    if (argc < FIXED_WORDS || argc % 2)
        return fail(FAULT_INPUT, "usage: time_kmeans POINTS CENTROIDS ROUNDS " DEVICE_WORDS);
    OpsRequest request;
    TRY(parse_device(argc - FIXED_WORDS, argv + FIXED_WORDS, &request));
    TRY(ops_open(&request, &bench->ops));
    TRY(vectors_read(argv[1], NULL, &(TableOptions){0}, &bench->notes, &bench->points));
    TRY(vectors_read(argv[2], NULL, &(TableOptions){0}, &bench->notes, &bench->start));
    KMeansOptions options = {.k = (int)bench->start.count, .rounds = 1, .tolerance = TOLERANCE, .start = &bench->start};
    TRY(kmeans_check(&bench->points, &options));
    TRY(kmeans_run(bench->ops, NULL, &bench->points, &options, &bench->clustering));
    clustering_free(&bench->clustering);

    options.rounds = (int)strtol(argv[3], NULL, 10);
    double began = clock_seconds();
    TRY(kmeans_run(bench->ops, NULL, &bench->points, &options, &bench->clustering));
    printf("{\"seconds\": %.6f, \"rounds\": %d, \"inertia\": %.9g}\n", clock_seconds() - began,
           bench->clustering.rounds, bench->clustering.inertia);
    return OK;
}

int main(int argc, char **argv) {
    Bench bench = {0};
    Status status = run(&bench, argc, argv);
    clustering_free(&bench.clustering);
    free(bench.points.values);
    free(bench.start.values);
    line_list_free(&bench.notes);
    if (bench.ops)
        ops_close(bench.ops);
    if (!status)
        return 0;
    fprintf(stderr, "time_kmeans: %s\n", status_message(status));
    status_free(status);
    return 1;
}

#include "train/parallel/combiner.h"

#include "base/memory.h"

#include <math.h>

enum { FEWEST_BUCKET_ROWS = 32 }; // a smaller bucket costs more in latency than it hides

// The start of each rank's part, then the bucket's end.
static const size_t *starts_of(const Combiner *combiner, int bucket) {
    return combiner->starts + (size_t)bucket * (size_t)ranks_count(combiner->ranks);
}

static RowRange rows_between(size_t start, size_t end) {
    return (RowRange){(int)(start / UPDATE_COLUMNS), (int)((end - start) / UPDATE_COLUMNS)};
}

static RowRange bucket_rows(const Combiner *combiner, int bucket) {
    return rows_between(*starts_of(combiner, bucket), *starts_of(combiner, bucket + 1));
}

RowRange combiner_own_rows(const Combiner *combiner, int bucket) {
    const size_t *own = starts_of(combiner, bucket) + ranks_own(combiner->ranks);
    return rows_between(own[0], own[1]);
}

Status combiner_create(const Parameters *parameters, Ranks *ranks, const double *bounds, Combiner *combiner) {
    int rows = parameters->master.rows, count = ranks_count(ranks), most_rows = 0;
    int buckets = min_int(max_int(rows / FEWEST_BUCKET_ROWS, 1), HOST_COPY_SLOTS);
    *combiner = (Combiner){.ranks = ranks, .parameters = parameters, .bucket_count = buckets, .unfetched = buckets};
    TRY(ALLOCATE(combiner->starts, buckets * count + 1));
    for (int bucket = 0; bucket < buckets; bucket++) {
        int first = rows * bucket / buckets, size = rows * (bucket + 1) / buckets - first;
        for (int rank = 0; rank <= count; rank++)
            combiner->starts[bucket * count + rank] = (size_t)(first + lround(size * bounds[rank])) * UPDATE_COLUMNS;
        most_rows = max_int(most_rows, combiner_own_rows(combiner, bucket).count);
    }
    TRY(ALLOCATE(combiner->scratch, (size_t)count * (size_t)most_rows * UPDATE_COLUMNS));
    return host_copy_open(parameters->pool.ops, parameters->size, &combiner->host_copy);
}

void combiner_release(Combiner *combiner) {
    host_copy_close(combiner->host_copy);
    free(combiner->starts);
    free(combiner->scratch);
    *combiner = (Combiner){0};
}

static float *on_host(const Combiner *combiner, RowRange rows) {
    return combiner->host_copy->values + (size_t)rows.first * UPDATE_COLUMNS;
}

static void fetch(Combiner *combiner, Tensor array, RowRange rows, int bucket) {
    if (rows.count)
        host_copy_fetch(combiner->host_copy, tensor_rows(array, rows.first, rows.count), bucket);
}

static void upload(Combiner *combiner, Tensor array, RowRange rows) {
    if (rows.count)
        ops_upload(combiner->host_copy->ops, tensor_rows(array, rows.first, rows.count), on_host(combiner, rows));
}

static void scale(Combiner *combiner, RowRange rows, float factor) {
    float *values = on_host(combiner, rows);
    for (int row = 0; row < rows.count && factor != 1; row++, values += UPDATE_COLUMNS)
        for (int i = 0; i < UPDATE_COLUMNS; i++)
            values[i] *= factor;
}

// In lanes, which the compiler can turn into vectors.
static double sum_of_squares(const Combiner *combiner, RowRange rows) {
    enum { LANES = 16 };
    const float *values = on_host(combiner, rows);
    double total = 0;
    for (int row = 0; row < rows.count; row++, values += UPDATE_COLUMNS) {
        float lanes[LANES] = {0};
        for (int at = 0; at < UPDATE_COLUMNS; at += LANES)
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += values[at + lane] * values[at + lane];
        for (int lane = 0; lane < LANES; lane++)
            total += lanes[lane];
    }
    return total;
}

static void fetch_gradient_from(void *context, size_t offset) {
    Combiner *combiner = context;
    while (combiner->unfetched && *starts_of(combiner, combiner->unfetched - 1) >= offset) {
        int bucket = --combiner->unfetched;
        fetch(combiner, combiner->parameters->gradient, bucket_rows(combiner, bucket), bucket);
    }
}

GradientWatch combiner_watch(Combiner *combiner) {
    return (GradientWatch){fetch_gradient_from, combiner};
}

static Status sum_bucket(Combiner *combiner, int bucket) {
    return ranks_sum_parts(combiner->ranks, combiner->host_copy->values, starts_of(combiner, bucket),
                           combiner->scratch);
}

Status combiner_sum_gradient(Combiner *combiner, double *squares) {
    fetch_gradient_from(combiner, 0);
    combiner->unfetched = combiner->bucket_count;
    *squares = 0;
    for (int bucket = combiner->bucket_count - 1; bucket >= 0; bucket--) {
        TRY(host_copy_await(combiner->host_copy, bucket));
        TRY(sum_bucket(combiner, bucket));
        *squares += sum_of_squares(combiner, combiner_own_rows(combiner, bucket));
    }
    return OK;
}

void combiner_return_gradient(Combiner *combiner, float factor) {
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++) {
        scale(combiner, combiner_own_rows(combiner, bucket), factor);
        upload(combiner, combiner->parameters->gradient, combiner_own_rows(combiner, bucket));
    }
}

static Status gather_bucket(Combiner *combiner, Tensor array, int bucket) {
    TRY(ranks_gather_parts(combiner->ranks, combiner->host_copy->values, sizeof(float), starts_of(combiner, bucket)));
    upload(combiner, array, bucket_rows(combiner, bucket));
    return ops_status(combiner->host_copy->ops);
}

Status combiner_spread(Combiner *combiner, Tensor array) {
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++)
        fetch(combiner, array, combiner_own_rows(combiner, bucket), bucket);
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++) {
        TRY(host_copy_await(combiner->host_copy, bucket));
        TRY(gather_bucket(combiner, array, bucket));
    }
    return OK;
}

Status combiner_blend(Combiner *combiner, Tensor array, float weight) {
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++)
        fetch(combiner, array, bucket_rows(combiner, bucket), bucket);
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++) {
        TRY(host_copy_await(combiner->host_copy, bucket));
        scale(combiner, bucket_rows(combiner, bucket), weight);
        TRY(sum_bucket(combiner, bucket));
        TRY(gather_bucket(combiner, array, bucket));
    }
    return OK;
}

#include "classic/bayes_counter.h"

#include "io/text/lines.h"
#include "ops/budget.h"

#include <math.h>
#include <string.h>

enum { BATCH_CHUNKS = 2048 };

static Status count_batch(void *context, Grams grams, const int32_t *tags) {
    BayesCounter *counter = context;
    Ops *ops = counter->pool.ops;
    Tensor classes = tensor_rows(counter->classes, 0, grams.text.rows);
    ops_upload(ops, classes, tags);
    ops_count_grams(ops, (CountGrams){grams, classes, counter->counts});
    return ops_status(ops);
}

Status bayes_counter_open(Ops *ops, Ranks *ranks, BayesOptions options, BayesCounter *counter) {
    *counter = (BayesCounter){.ranks = ranks, .options = options, .pool.ops = ops, .counts_pool.ops = ops};
    counter->classes = pool_tensor(&counter->pool, TYPE_I32, BATCH_CHUNKS, 1);
    return line_chunks_create(&counter->pool, BATCH_CHUNKS, options.order, count_batch, counter, &counter->chunks);
}

// The caller frees `*counts`, [rows, buckets], even if this fails.
static Status download_counts(const BayesCounter *counter, size_t rows, int64_t **counts) {
    TRY(ALLOCATE(*counts, rows * (size_t)counter->options.buckets));
    return rows ? ops_download(counter->pool.ops, tensor_rows(counter->counts, 0, (int)rows), *counts) : OK;
}

static bool counts_fit(const BayesCounter *counter, int rows) {
    Pool measured = {.ops = counter->pool.ops, .measuring = true};
    (void)pool_tensor(&measured, TYPE_I32, rows, 2 * counter->options.buckets);
    return budget_fits(&measured, budget_free_bytes(measured.ops) + counter->counts_pool.bytes);
}

// Gives every label a row. There are some to spare, since a sorted corpus brings its labels one by one.
static Status grow_counts(BayesCounter *counter) {
    Ops *ops = counter->pool.ops;
    int old_rows = counter->counts.rows, rows = (int)counter->labels.strings.count;
    if (rows <= old_rows)
        return OK;
    if (!counts_fit(counter, rows))
        return fail(FAULT_MEMORY,
                    "%d labels of %d buckets need %.0f MiB in one buffer, too much for %s: lower --buckets", rows,
                    counter->options.buckets,
                    mebibytes((size_t)rows * (size_t)counter->options.buckets * sizeof(int64_t)), ops->name);
    if (counts_fit(counter, old_rows + old_rows / 2))
        rows = max_int(rows, old_rows + old_rows / 2);
    int64_t *old = NULL;
    Status status = download_counts(counter, (size_t)old_rows, &old);
    if (!status) {
        pool_release(&counter->counts_pool);
        counter->counts = pool_tensor(&counter->counts_pool, TYPE_I32, rows, 2 * counter->options.buckets);
        if (old_rows)
            ops_upload(ops, tensor_rows(counter->counts, 0, old_rows), old);
    }
    free(old);
    return status ? status : ops_status(ops);
}

static Status number_label(BayesCounter *counter, const char *label, int32_t *number) {
    char *clean = NULL;
    size_t index = 0;
    TRY(line_clean(label, NORMALIZE_NFC, &clean));
    Status status = string_table_intern(&counter->labels, clean, strlen(clean), &index);
    free(clean);
    TRY(status);
    if (index >= MOST_LABELS)
        return fail(FAULT_INPUT, "there are over %d different labels; if the text comes first, pass --columns 2,1",
                    MOST_LABELS);
    counter->labels.values[index]++;
    *number = (int32_t)index;
    return OK;
}

static Status count_lines(BayesCounter *counter, const LineList *labels, const LineList *texts, int32_t *numbers) {
    for (size_t line = 0; line < texts->count; line++) {
        bool whole = *line_list_at(labels, line) && *line_list_at(texts, line);
        ++*(whole ? &counter->lines : &counter->skipped);
        numbers[line] = -1;
        if (whole)
            TRY(number_label(counter, line_list_at(labels, line), &numbers[line]));
    }
    TRY(grow_counts(counter));
    int own = ranks_own(counter->ranks);
    size_t end = ranks_part_start(counter->ranks, own + 1, texts->count);
    for (size_t line = ranks_part_start(counter->ranks, own, texts->count); line < end; line++)
        if (numbers[line] >= 0)
            TRY(line_chunks_add(&counter->chunks, line_list_at(texts, line), numbers[line]));
    return OK;
}

Status bayes_counter_add(BayesCounter *counter, const LineList *labels, const LineList *texts) {
    int32_t *numbers = NULL;
    TRY(ALLOCATE(numbers, texts->count));
    Status status = count_lines(counter, labels, texts, numbers);
    free(numbers);
    return status;
}

static bool was_seen(const int64_t *counts, size_t labels, size_t buckets, size_t bucket) {
    for (size_t label = 0; label < labels; label++)
        if (counts[label * buckets + bucket])
            return true;
    return false;
}

// Buckets that no label filled are no evidence. Smoothing them too would favour the labels with the least text.
static void estimate_weights(const int64_t *counts, BayesModel *model) {
    size_t labels = model->labels.count, buckets = (size_t)model->options.buckets, seen = 0;
    double smoothing = model->options.smoothing, totals[MOST_LABELS] = {0}, shares[MOST_LABELS];
    for (size_t bucket = 0; bucket < buckets; bucket++)
        seen += was_seen(counts, labels, buckets, bucket);
    for (size_t label = 0; label < labels; label++) {
        totals[label] = smoothing * (double)seen;
        for (size_t bucket = 0; bucket < buckets; bucket++)
            totals[label] += (double)counts[label * buckets + bucket];
    }
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        if (!was_seen(counts, labels, buckets, bucket))
            continue;
        double greatest = 0;
        for (size_t label = 0; label < labels; label++) {
            shares[label] = ((double)counts[label * buckets + bucket] + smoothing) / totals[label];
            greatest = fmax(greatest, shares[label]);
        }
        for (size_t label = 0; label < labels; label++)
            model->weights[bucket * labels + label] = (float)log(shares[label] / greatest);
    }
}

Status bayes_counter_finish(BayesCounter *counter, BayesModel *model) {
    const LineList *names = &counter->labels.strings;
    size_t size = names->count * (size_t)counter->options.buckets;
    if (names->count < 2)
        return fail(FAULT_INPUT, "every line has the same label, and at least two are needed");
    model->options = counter->options;
    TRY(ALLOCATE(model->log_priors, names->count));
    TRY(ALLOCATE(model->weights, size));
    for (size_t label = 0; label < names->count; label++) {
        TRY(line_list_add(&model->labels, line_list_at(names, label), line_list_size_at(names, label)));
        model->log_priors[label] = (float)log((double)counter->labels.values[label] / (double)counter->lines);
    }
    TRY(line_chunks_flush(&counter->chunks));
    int64_t *counts = NULL;
    Status status = download_counts(counter, names->count, &counts);
    if (!status)
        status = ranks_sum(counter->ranks, SUM_I64, counts, size);
    if (!status)
        estimate_weights(counts, model);
    free(counts);
    return status;
}

void bayes_counter_close(BayesCounter *counter) {
    line_chunks_release(&counter->chunks);
    pool_release(&counter->pool);
    pool_release(&counter->counts_pool);
    string_table_free(&counter->labels);
    *counter = (BayesCounter){0};
}

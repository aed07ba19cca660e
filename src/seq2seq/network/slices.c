#include "seq2seq/network/slices.h"

#include "base/memory.h"
#include "ops/budget.h"

#include <math.h>

// Slices of ROW_LIMIT rows already fill any device. A batch in tokens may have more, which spares each a small rest.
enum { ROW_LIMIT = 16384, WHOLE_BATCH_ROWS = 2 * ROW_LIMIT };

void lengths_add(LengthSummary *summary, const Example *examples, size_t count) {
    summary->examples += count;
    for (size_t i = 0; i < count; i++) {
        summary->source_tokens += (size_t)examples[i].source.length;
        summary->target_tokens += (size_t)examples[i].target.length;
        summary->longest_source = max_int(summary->longest_source, examples[i].source.length);
        summary->longest_target = max_int(summary->longest_target, examples[i].target.length);
    }
}

static int plan_rows(int sentences, LengthSummary lengths, size_t tokens, int longest, int row_limit) {
    double ordinary_length =
        lengths.batch_rows ? longest : fmin(ceil(2.5 * (double)tokens / (double)lengths.examples), longest);
    return max_int((int)fmin(sentences * ordinary_length, row_limit), longest);
}

static PassCapacity plan_capacity(LengthSummary lengths, int batch, bool twice, int row_limit) {
    int sentences = (int)fmin((double)lengths.examples, min_int(batch, row_limit));
    return (PassCapacity){
        .sentences = sentences,
        .twice = twice,
        .source_length = lengths.longest_source,
        .source_rows = plan_rows(sentences, lengths, lengths.source_tokens, lengths.longest_source, row_limit),
        .target_rows = plan_rows(sentences, lengths, lengths.target_tokens, lengths.longest_target, row_limit),
    };
}

Status sliced_pass_create(Network *network, LengthSummary lengths, int batch, bool twice, SlicedPass *sliced) {
    const Ops *ops = network->ops;
    Pool needed = {0};
    int most_rows = lengths.batch_rows > 0 ? min_int(lengths.batch_rows, WHOLE_BATCH_ROWS) : ROW_LIMIT;
    for (int row_limit = most_rows; row_limit > 0; row_limit = row_limit * 3 / 4) {
        sliced->capacity = plan_capacity(lengths, batch, twice, row_limit);
        needed = pass_measure(network, sliced->capacity);
        if (budget_fits(&needed, budget_free_bytes(ops)))
            return pass_create(network, sliced->capacity, &sliced->pass);
    }
    return fail(
        FAULT_MEMORY,
        "one pair of %d and %d tokens needs %.1f MiB (%.1f in one buffer), and beside the model's %.1f MiB, %s has "
        "%.1f MiB free (%.1f in one buffer): use a smaller model or %s",
        lengths.longest_source, lengths.longest_target, mebibytes(needed.bytes), mebibytes(needed.largest_bytes),
        mebibytes(ops->held_bytes), ops->name, mebibytes(budget_free_bytes(ops)), mebibytes(ops->buffer_limit_bytes),
        tensor_present(network->parameters.gradient) ? "a lower --max-length" : "shorter lines");
}

void sliced_pass_release(SlicedPass *sliced) {
    pass_free(sliced->pass);
    *sliced = (SlicedPass){0};
}

int sliced_pass_fitting(const SlicedPass *sliced, const Example *examples, size_t count) {
    PassCapacity capacity = sliced->capacity;
    int size = 0, source_steps = 0, target_steps = 0;
    for (; (size_t)size < count && size < capacity.sentences; size++) {
        source_steps = max_int(source_steps, examples[size].source.length);
        target_steps = max_int(target_steps, examples[size].target.length);
        if (source_steps * (size + 1) > capacity.source_rows || target_steps * (size + 1) > capacity.target_rows)
            break;
    }
    return max_int(size, 1);
}

Status sliced_pass_train(const SlicedPass *sliced, TrainingSlice whole, Tensor loss) {
    TrainingSlice slice = whole;
    for (int done = 0; done < whole.count; done += slice.count) {
        slice.examples = whole.examples + done;
        slice.first_example = whole.first_example + done;
        slice.count = sliced_pass_fitting(sliced, slice.examples, (size_t)(whole.count - done));
        slice.watch = done + slice.count == whole.count ? whole.watch : (GradientWatch){0};
        TRY(pass_train(sliced->pass, &slice, loss));
    }
    return OK;
}

static int compare_lengths(const void *left, const void *right) {
    const Example *a = *(const Example *const *)left, *b = *(const Example *const *)right;
    if (a->target.length != b->target.length)
        return a->target.length - b->target.length;
    return a->source.length != b->source.length ? a->source.length - b->source.length : (a > b) - (a < b);
}

// The examples by length, each with where it came from.
typedef struct {
    const Example **origins;
    Example *examples;
    double *logprobs;
} Sorted;

static Status score_sorted(const SlicedPass *sliced, const Example *examples, size_t count, Sorted *sorted) {
    TRY(ALLOCATE(sorted->origins, count)); // NOLINT(bugprone-sizeof-expression): an array of pointers
    TRY(ALLOCATE(sorted->examples, count));
    TRY(ALLOCATE(sorted->logprobs, count));
    for (size_t i = 0; i < count; i++)
        sorted->origins[i] = &examples[i];
    qsort(sorted->origins, count, sizeof(const Example *), compare_lengths);
    for (size_t i = 0; i < count; i++)
        sorted->examples[i] = *sorted->origins[i];
    for (size_t first = 0; first < count;) {
        int size = sliced_pass_fitting(sliced, sorted->examples + first, count - first);
        TRY(pass_score(sliced->pass, sorted->examples + first, size, sorted->logprobs + first));
        first += (size_t)size;
    }
    return OK;
}

Status sliced_pass_score(const SlicedPass *sliced, const Example *examples, size_t count, double *logprobs) {
    Sorted sorted = {0};
    Status status = score_sorted(sliced, examples, count, &sorted);
    for (size_t i = 0; !status && i < count; i++)
        logprobs[sorted.origins[i] - examples] = sorted.logprobs[i];
    free(sorted.origins);
    free(sorted.examples);
    free(sorted.logprobs);
    return status;
}

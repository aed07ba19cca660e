#include "classic/bayes_classifier.h"

#include <math.h>

enum { BATCH_CHUNKS = 8192, NO_LINE = -1 };

// Gives the line in hand its verdict, and takes up another.
static void turn_to_line(BayesClassifier *classifier, int32_t line) {
    size_t labels = classifier->model->labels.count, best = 0;
    double *sums = classifier->sums, odds = 0;
    for (size_t label = 1; label < labels; label++)
        if (sums[label] > sums[best])
            best = label;
    for (size_t label = 0; label < labels; label++)
        odds += exp(sums[label] - sums[best]);
    if (classifier->line != NO_LINE)
        classifier->verdicts[classifier->line] = (Verdict){(int32_t)best, (float)(1 / odds)};
    classifier->line = line;
    for (size_t label = 0; label < labels; label++)
        sums[label] = classifier->model->log_priors[label];
}

static Status score_batch(void *context, Grams grams, const int32_t *lines) {
    BayesClassifier *classifier = context;
    Tensor scores = tensor_rows(classifier->scores, 0, grams.text.rows);
    ops_score_grams(classifier->pool.ops, (ScoreGrams){grams, classifier->weights, scores});
    TRY(ops_download(classifier->pool.ops, scores, classifier->host_scores));
    for (int chunk = 0; chunk < scores.rows; chunk++) {
        if (lines[chunk] != classifier->line)
            turn_to_line(classifier, lines[chunk]);
        for (int label = 0; label < scores.columns; label++)
            classifier->sums[label] += classifier->host_scores[chunk * scores.columns + label];
    }
    return OK;
}

Status bayes_classifier_open(Ops *ops, Ranks *ranks, const BayesModel *model, BayesClassifier *classifier) {
    int labels = (int)model->labels.count;
    *classifier = (BayesClassifier){.model = model, .ranks = ranks, .pool.ops = ops, .line = NO_LINE};
    TRY(ALLOCATE(classifier->host_scores, BATCH_CHUNKS * labels));
    TRY(ALLOCATE(classifier->sums, labels));
    classifier->weights = pool_tensor(&classifier->pool, TYPE_F32, model->options.buckets, labels);
    classifier->scores = pool_tensor(&classifier->pool, TYPE_F32, BATCH_CHUNKS, labels);
    ops_upload(ops, classifier->weights, model->weights);
    return line_chunks_create(&classifier->pool, BATCH_CHUNKS, model->options.order, score_batch, classifier,
                              &classifier->chunks);
}

static Status classify_part(BayesClassifier *classifier, const LineList *lines, size_t first, size_t end) {
    for (size_t line = first; line < end; line++) {
        classifier->verdicts[line] = (Verdict){NO_LABEL, 0};
        if (*line_list_at(lines, line))
            TRY(line_chunks_add(&classifier->chunks, line_list_at(lines, line), (int32_t)line));
    }
    TRY(line_chunks_flush(&classifier->chunks));
    turn_to_line(classifier, NO_LINE);
    return OK;
}

Status bayes_classify(BayesClassifier *classifier, const LineList *lines) {
    int count = ranks_count(classifier->ranks), own = ranks_own(classifier->ranks);
    size_t *starts = NULL;
    TRY(RESERVE(classifier->verdicts, classifier->capacity, lines->count));
    TRY(ALLOCATE(starts, count + 1));
    for (int rank = 0; rank <= count; rank++)
        starts[rank] = ranks_part_start(classifier->ranks, rank, lines->count);
    Status status = classify_part(classifier, lines, starts[own], starts[own + 1]);
    if (!status)
        status = ranks_gather_parts(classifier->ranks, classifier->verdicts, sizeof(Verdict), starts);
    free(starts);
    return status;
}

void bayes_classifier_close(BayesClassifier *classifier) {
    line_chunks_release(&classifier->chunks);
    pool_release(&classifier->pool);
    free(classifier->host_scores);
    free(classifier->sums);
    free(classifier->verdicts);
    *classifier = (BayesClassifier){0};
}

// Labels lines with a naive Bayes model. Each rank scores its part of them on its device.
#ifndef CLSEQ_CLASSIC_BAYES_CLASSIFIER_H
#define CLSEQ_CLASSIC_BAYES_CLASSIFIER_H

#include "classic/bayes_model.h"
#include "classic/line_chunks.h"
#include "collective/ranks.h"

enum { NO_LABEL = -1 }; // of a blank line

typedef struct {
    int32_t label; // an index into the model's
    float probability;
} Verdict;

// All zeros is closed. An open classifier must not move.
typedef struct {
    const BayesModel *model;
    Ranks *ranks;
    LineChunks chunks;
    Pool pool;
    Tensor weights, scores;
    float *host_scores;
    double *sums;      // [labels]: the scores so far of the line in hand
    int32_t line;      // which that is
    Verdict *verdicts; // for each of the last lines given
    size_t capacity;
} BayesClassifier;

// Borrows the model. Close the classifier even if this fails.
MUST_CHECK Status bayes_classifier_open(Ops *ops, Ranks *ranks, const BayesModel *model, BayesClassifier *classifier);
// Every rank gives all lines, and gets all `verdicts`.
MUST_CHECK Status bayes_classify(BayesClassifier *classifier, const LineList *lines);
void bayes_classifier_close(BayesClassifier *classifier);

#endif

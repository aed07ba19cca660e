// Multinomial naive Bayes over hashed character n-grams: the model and its file.
#ifndef CLSEQ_CLASSIC_BAYES_MODEL_H
#define CLSEQ_CLASSIC_BAYES_MODEL_H

#include "io/text/line_list.h"
#include "store/settings.h"

#include <stdint.h>

enum { MOST_LABELS = 1024 };

typedef struct {
    int order; // n-grams have 1 to this many characters
    int buckets;
    double smoothing; // added to every count
} BayesOptions;

extern const Setting BAYES_SETTINGS[];
extern const BayesOptions BAYES_DEFAULTS;

// All zeros is empty.
typedef struct {
    BayesOptions options;
    LineList labels;
    float *log_priors; // [labels]
    // [buckets, labels]: log p(bucket | label), less the greatest of its row. A bucket that training never saw is
    // zeros.
    float *weights;
} BayesModel;

MUST_CHECK Status bayes_model_save(const BayesModel *model, const char *path);
// Free the model even if this fails.
MUST_CHECK Status bayes_model_load(const char *path, BayesModel *model);
void bayes_model_free(BayesModel *model);

#endif

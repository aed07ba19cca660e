// Trains naive Bayes: each rank counts the n-grams of its part of the lines on its device, and the counts are added.
// They are integers, so the model is the same on any devices and any number of ranks.
#ifndef CLSEQ_CLASSIC_BAYES_COUNTER_H
#define CLSEQ_CLASSIC_BAYES_COUNTER_H

#include "classic/bayes_model.h"
#include "classic/line_chunks.h"
#include "collective/ranks.h"
#include "io/text/string_table.h"

// All zeros is closed. An open counter must not move.
typedef struct {
    Ranks *ranks;
    BayesOptions options;
    StringTable labels; // the values count each one's lines
    size_t lines, skipped;
    LineChunks chunks;
    Pool pool, counts_pool;
    Tensor classes; // of a batch's chunks
    Tensor counts;  // wide [labels, buckets]
} BayesCounter;

// The options are checked. Close the counter even if this fails.
MUST_CHECK Status bayes_counter_open(Ops *ops, Ranks *ranks, BayesOptions options, BayesCounter *counter);
// Every rank gives all lines. One with a blank label or text is skipped.
MUST_CHECK Status bayes_counter_add(BayesCounter *counter, const LineList *labels, const LineList *texts);
// Every rank gets the model. Free it even if this fails.
MUST_CHECK Status bayes_counter_finish(BayesCounter *counter, BayesModel *model);
void bayes_counter_close(BayesCounter *counter);

#endif

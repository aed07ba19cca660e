// The scores by which a run can pick its best model.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_METRIC_H
#define CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_METRIC_H

#include "io/text/line_list.h"

typedef enum { METRIC_BLEU, METRIC_CHRF, METRIC_EXACT, METRIC_LOSS } ValidMetric;
// Indexed by ValidMetric, and ended by NULL.
extern const char *const VALID_METRIC_NAMES[];

// Exact match for lists of words, BLEU for sentences of spaced words, and otherwise chrF. There is at least one pair.
ValidMetric valid_metric_for(const LineList *sources, const LineList *targets);

#endif

// Judges a model in training by its loss on the validation pairs, and by its translations of them.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_H
#define CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_H

#include "report/page.h"
#include "seq2seq/network/slices.h"
#include "seq2seq/training/corpus.h"
#include "seq2seq/training/validator_metric.h"

typedef struct Validator Validator;

// Borrows all three, and allocates the device memory that it needs. The pass has room for the validation examples.
MUST_CHECK Status validator_create(Model *model, const Corpus *corpus, const SlicedPass *pass, ValidMetric metric,
                                   Validator **validator);
void validator_free(Validator *validator);

// A model with letter n-grams gets that weight for them, unless another scores better.
MUST_CHECK Status validator_run(Validator *validator, double ngram_weight, Validation *validation);
// Shows some translations of the last run, whose loss was finite and whose weights the model still has.
MUST_CHECK Status validator_illustrate(Validator *validator, Showcase *showcase);

#endif

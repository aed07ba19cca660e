// What a model learns from its corpus by counting, beside its weights. It has its tokeniser.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_CORPUS_KNOWLEDGE_H
#define CLSEQ_SEQ2SEQ_TRAINING_CORPUS_KNOWLEDGE_H

#include "seq2seq/training/plan.h"

// The lexicon and habits of the text layer.
MUST_CHECK Status knowledge_learn_text(Model *model, const TrainingPlan *plan, const ParallelText *text);
// After that: the tokens that sources held, and any letter n-grams.
MUST_CHECK Status knowledge_learn_examples(Model *model, const TrainingPlan *plan, const ExampleSet *set,
                                           Observer *observer);

#endif

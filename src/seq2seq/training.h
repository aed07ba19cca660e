// Raw text in, a run folder with a translation model out.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_H
#define CLSEQ_SEQ2SEQ_TRAINING_H

#include "io/pairs.h"
#include "seq2seq/recipe.h"
#include "train/progress.h"

typedef struct {
    PairFiles training, validation; // the latter may name no file; both get the recipe's normalisation
    const char *spm_path;           // optional
    const char *folder;
    bool resume;
    Recipe recipe;
} TrainingRequest;

MUST_CHECK Status seq2seq_train(Ops *ops, const TrainingRequest *request, Observer *observer);

#endif

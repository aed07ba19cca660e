// Raw text in, a run folder with a translation model out.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_H
#define CLSEQ_SEQ2SEQ_TRAINING_H

#include "collective/ranks.h"
#include "seq2seq/training/files.h"
#include "seq2seq/training/recipe.h"
#include "train/progress.h"

typedef struct {
    TrainingFiles files;
    const char *config; // optional: a file or run folder whose settings stand in for those left unset
    const char *folder;
    bool resume;
    Recipe recipe;
    Ranks *ranks;       // optional
    const char *shares; // as in RunRequest
    double began;       // as in Run
} TrainingRequest;

MUST_CHECK Status seq2seq_train(Ops *ops, const TrainingRequest *request, Observer *observer);

#endif

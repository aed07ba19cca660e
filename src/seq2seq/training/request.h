// What the caller asks of a training run.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_REQUEST_H
#define CLSEQ_SEQ2SEQ_TRAINING_REQUEST_H

#include "collective/ranks.h"
#include "seq2seq/training/files.h"
#include "seq2seq/training/recipe.h"
#include "train/progress.h"

typedef struct {
    TrainingFiles files;
    const char *config;       // optional: a file or run folder whose settings stand in for those left unset
    const char *switches_off; // optional: those that stay off whatever the config says, as "residual,layer-norm"
    const char *folder;
    bool resume;
    Recipe recipe;
    Ranks *ranks;       // optional
    const char *shares; // as in RunRequest
    double began;       // as in Run
} TrainingRequest;

#endif

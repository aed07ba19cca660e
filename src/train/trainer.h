// The training loop of every model: updates, validation, the best model, early stopping, checkpoints, log and report.
#ifndef CLSEQ_TRAIN_TRAINER_H
#define CLSEQ_TRAIN_TRAINER_H

#include "train/run.h"

// Goes on from the folder's checkpoint if it has one, and closes that. The schedule is complete. A cancelled run saves
// a checkpoint and returns OK, without EVENT_END.
MUST_CHECK Status trainer_run(const Task *task, Run *run);

#endif

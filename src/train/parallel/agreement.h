// Makes sure that all ranks start the same run.
#ifndef CLSEQ_TRAIN_PARALLEL_AGREEMENT_H
#define CLSEQ_TRAIN_PARALLEL_AGREEMENT_H

#include "collective/ranks.h"
#include "train/task.h"

// Every rank gets rank 0's value, which may be NULL, in place of its own.
MUST_CHECK Status agree_on_json(Ranks *ranks, json_t **value);
// Refuses ranks whose data, settings or vocabulary differ, and gives all the weights of rank 0.
MUST_CHECK Status agree_on_task(Ranks *ranks, const Task *task);

#endif

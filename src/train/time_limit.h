// Turns --minutes into a number of steps, before the first update.
#ifndef CLSEQ_TRAIN_TIME_LIMIT_H
#define CLSEQ_TRAIN_TIME_LIMIT_H

#include "train/memory_plan.h"
#include "train/optimizer.h"

// Times trial updates, a validation and a save, and gives every rank's run the longest schedule that ends in time by
// rank 0's clock. The run is then the one that --max-steps would have made: the trials leave no trace.
MUST_CHECK Status time_limit_fit(Run *run, MemoryPlan *memory, Optimizer *optimizer);

#endif

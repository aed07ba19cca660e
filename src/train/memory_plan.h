// Gives a task its device memory, in smaller slices if the device has less free than it reports.
#ifndef CLSEQ_TRAIN_MEMORY_PLAN_H
#define CLSEQ_TRAIN_MEMORY_PLAN_H

#include "train/checkpoint.h"
#include "train/run.h"
#include "train/sampler.h"

typedef struct {
    // Set these first.
    const Task *task;
    const Run *run;
    Sampler *sampler;
    RunPlan *plan;

    double first_seconds; // of the first rehearsal, which built the kernels
    double step_seconds;  // of the last, scaled to a whole batch
    size_t limit;         // if not 0, the one that was taken because the device of some rank refused more
} MemoryPlan;

// Prepares the task and rehearses a step. A resumed run starts from its saved limit. All ranks end with the same limit,
// so that one --memory-limit repeats the run.
MUST_CHECK Status memory_plan_make(MemoryPlan *memory);
// Plans anew, after the task's settings have changed.
MUST_CHECK Status memory_plan_renew(MemoryPlan *memory);
// Runs a typical batch forward and backward, and leaves no trace.
MUST_CHECK Status memory_plan_rehearse(MemoryPlan *memory);

#endif

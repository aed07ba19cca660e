// The updates of several ranks that train one model.
//
// Each rank runs its share of the batch. The gradients are summed, and each weight is updated by its owner alone and
// sent to the rest, so that unlike devices cannot drift apart. With Schedule.sync_every above 1, each rank instead
// updates all weights from its own share, and every so many steps they are averaged.
#ifndef CLSEQ_TRAIN_PARALLEL_DATA_PARALLEL_H
#define CLSEQ_TRAIN_PARALLEL_DATA_PARALLEL_H

#include "train/optimizer.h"
#include "train/parallel/combiner.h"
#include "train/parallel/shares.h"

typedef struct {
    // Set these first.
    const Task *task;
    const Run *run;
    Optimizer *optimizer;
    Sampler *sampler;

    Shares shares;
    Combiner combiner;
    struct RankReport *reports;  // [ranks]
    double own_items, all_items; // since the weights were last averaged
    bool stopping;               // some rank's observer has cancelled the run
} DataParallel;

// Adds to `plan`. Release it even if this fails.
MUST_CHECK Status data_parallel_start(DataParallel *parallel, char plan[PLAN_SIZE]);
void data_parallel_release(DataParallel *parallel);

// Makes one update from a whole batch, waits for it, and adds it to `state`, which is the same on every rank.
MUST_CHECK Status data_parallel_update(DataParallel *parallel, Step whole, float rate, UpdateState *state);
// Completes rank 0's moving average of the weights, for a validation.
MUST_CHECK Status data_parallel_collect_average(DataParallel *parallel);
// Completes all of rank 0's optimiser, for a checkpoint. Ranks that step alone keep their own moments, and are saved as
// rank 0 stands, so that the time of a checkpoint does not change the run.
MUST_CHECK Status data_parallel_collect_optimizer(DataParallel *parallel);

#endif

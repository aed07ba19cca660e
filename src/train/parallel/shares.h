// How ranks divide a batch, and the weights that they update.
#ifndef CLSEQ_TRAIN_PARALLEL_SHARES_H
#define CLSEQ_TRAIN_PARALLEL_SHARES_H

#include "train/run.h"
#include "train/sampler.h"

typedef struct {
    double *bounds; // [ranks + 1], from 0 to 1: rank r has the fractions from bounds[r] to bounds[r + 1]
    json_t *record; // for the checkpoint and the log
} Shares;

// Rank 0's --shares; or those of the checkpoint, on the same devices; or equal ones, on devices that are alike; or else
// in proportion to the speed of a few backward passes, whose gradients are cleared again. Adds the choice to this
// rank's `plan`. Release the shares even if this fails.
MUST_CHECK Status shares_choose(const Task *task, const Run *run, Sampler *sampler, char plan[PLAN_SIZE],
                                Shares *shares);
void shares_release(Shares *shares);

#endif

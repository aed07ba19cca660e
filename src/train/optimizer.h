// AdamW with clipping and a moving average of the weights. All of its state is on the device.
#ifndef CLSEQ_TRAIN_OPTIMIZER_H
#define CLSEQ_TRAIN_OPTIMIZER_H

#include "nn/parameters.h"
#include "train/schedule.h"

typedef struct {
    Pool pool;
    Parameters *parameters;
    Update update; // backward passes add into its `loss`
} Optimizer;

// The average starts from the weights as they are. Release the optimiser even if this fails.
MUST_CHECK Status optimizer_create(Parameters *parameters, const Schedule *schedule, Optimizer *optimizer);
void optimizer_release(Optimizer *optimizer);

// Forgets all updates, as if it had just been created.
void optimizer_reset(Optimizer *optimizer);

// Queues an update from the gradients, and clears them.
void optimizer_update(Optimizer *optimizer, float rate);
// The same for some rows alone, whose gradient is clipped already, as the update that follows `before`. It leaves the
// working weights to parameters_refresh.
void optimizer_update_rows(Optimizer *optimizer, float rate, UpdateState before, RowRange rows);
// Waits for the queued updates. The loss is summed anew from here.
MUST_CHECK Status optimizer_read_back(Optimizer *optimizer, UpdateState *state);
void optimizer_set_state(Optimizer *optimizer, UpdateState state);

// Between these two the model has the averaged weights, and must not run backward.
void optimizer_use_average(Optimizer *optimizer);
void optimizer_use_raw(Optimizer *optimizer);

#endif

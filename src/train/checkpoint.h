// All that a resumed run needs to go on bit for bit.
#ifndef CLSEQ_TRAIN_CHECKPOINT_H
#define CLSEQ_TRAIN_CHECKPOINT_H

#include "train/optimizer.h"
#include "train/run_folder.h"
#include "train/task.h"

enum { NEVER_VALIDATED = -1 };
enum { CHECKPOINT_ARRAYS = 4 }; // each of the size of the weights

// How far a run has come.
typedef struct {
    UpdateState updates;
    Validation best;    // of the model in the folder
    double lowest_loss; // of any validation
    int stale;          // validations since either of those improved
    int validated;      // the step of the last validation, or NEVER_VALIDATED
    double seconds;
    size_t log_size;
} RunState;

// What decides the bits of a run's results, beside its settings.
typedef struct {
    char text[PLAN_SIZE];
    json_t *shares;     // of several ranks, or NULL
    size_t asked_limit; // --memory-limit in bytes, or 0. That in `text` may be lower
} RunPlan;

// Before the first update it leaves out weights that follow from the seed.
MUST_CHECK Status checkpoint_save(const RunFolder *folder, const Task *task, const Optimizer *optimizer,
                                  const RunState *state, const RunPlan *plan);
// The most bytes that a run folder holds: the model, the checkpoint and the next one.
size_t checkpoint_room(const Task *task);
// Part of checkpoint_restore. A model may call it sooner, to refuse before slow preparations.
MUST_CHECK Status checkpoint_check_data(const Archive *checkpoint, uint64_t data_hash);
// The Task.origin of the run that saved it, which belongs to the checkpoint.
json_t *checkpoint_origin(const Archive *checkpoint);
// The same for its RunPlan.shares.
json_t *checkpoint_shares(const Archive *checkpoint);
// Its RunPlan.text, or "".
const char *checkpoint_plan(const Archive *checkpoint);
size_t checkpoint_asked_limit(const Archive *checkpoint);
// `*plan` is the RunPlan.text of the run that saved it, and lasts as long as the folder's checkpoint is open.
MUST_CHECK Status checkpoint_restore(const RunFolder *folder, const Task *task, Optimizer *optimizer, RunState *state,
                                     const char **plan);

#endif

// A training run from its flags to its end, for any model: run_open, then load the data and make the network, then
// run_train.
#ifndef CLSEQ_TRAIN_RUN_H
#define CLSEQ_TRAIN_RUN_H

#include "train/run_folder.h"
#include "train/schedule.h"
#include "train/task.h"

// For Schedule.minutes. Chooses the schedule, and all else that depends on the length, as the flags would have with
// `steps` for their length, or with their own for UNSET. Refills the task's settings and config.
typedef struct {
    Status (*set)(void *context, int steps, Schedule *schedule);
    void *context;
} LengthSetter;

// What a run needs beside its model.
typedef struct {
    Ops *ops;
    Ranks *ranks; // NULL for a process that is alone
    RunRequest request;
    Observer *observer;
    Schedule schedule;   // as the flags gave it; the model fills in its defaults between the two calls
    double began;        // the clock at the command's start, from which its minutes count
    LengthSetter length; // set by run_train
    // Set by run_open.
    RunFolder *folder;
    const Setting *table;
    void *values;
} Run;

// `table` describes the model's own settings in `values`. Checks them and the schedule, and opens the folder. On
// resuming it fills in what is unset from the checkpoint, and refuses what differs. `kind` is as "parser checkpoint".
MUST_CHECK Status run_open(Run *run, const char *kind, const Setting *table, void *values);
// For parameters_randomize.
uint64_t run_weights_seed(const Run *run);
// Completes the schedule, in which the model has chosen the batch, rate, weight decay, average and a length. Then
// puts the settings in the task, and trains.
MUST_CHECK Status run_train(Run *run, Task task, int validation_examples);
// Whoever made the run closes it.
void run_close(Run *run);

#endif

// How long a run will take, and what to tell the user of a long one.
#ifndef CLSEQ_TRAIN_FORECAST_H
#define CLSEQ_TRAIN_FORECAST_H

#include "train/run.h"

enum { LONG_RUN_SECONDS = 3600 };

// In seconds.
typedef struct {
    double step, validation, model_save;
} Costs;

// From the time of a step alone.
Costs costs_from_step(const Task *task, const Schedule *schedule, double step_seconds);
// Of the run from `first_step` on, with its validations and checkpoints.
double forecast_seconds(const Task *task, const Schedule *schedule, int first_step, Costs costs);
// Says that the steps from `step` on will take `seconds`, and which flags would end them in about an hour.
void forecast_warn(const Task *task, const Run *run, bool resumed, int step, double seconds);

#endif

// Turns a step's number into a Step for the model.
#ifndef CLSEQ_TRAIN_SAMPLER_H
#define CLSEQ_TRAIN_SAMPLER_H

#include "train/schedule.h"
#include "train/task.h"

typedef struct {
    ExampleSizes sizes;
    Batches *batches;
    uint64_t key;
    Tensor loss;
    int epoch_steps;
    double mean_items; // in a batch
} Sampler;

// Release the sampler even if this fails.
MUST_CHECK Status sampler_create(const Task *task, const Schedule *schedule, Tensor loss, Sampler *sampler);
void sampler_release(Sampler *sampler);

// The whole batch. It lasts until the next call.
Step sampler_step(Sampler *sampler, int number);
// The number of an early step whose batch is about as large as the mean. It ends the last sampler_step's batch.
int sampler_typical_step(Sampler *sampler);
int sampler_items(const Sampler *sampler, const Step *step);
// The examples whose middles lie between the fractions `from` and `to` of the step's items. There may be none.
Step sampler_share(const Sampler *sampler, Step whole, double from, double to);

#endif

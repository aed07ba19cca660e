// Turns a step's number into a Step for the model.
#ifndef CLSEQ_TRAIN_FEED_H
#define CLSEQ_TRAIN_FEED_H

#include "train/schedule.h"
#include "train/task.h"

typedef struct {
    ExampleSizes sizes;
    Batches *batches;
    uint64_t key;
    Tensor loss;
    int epoch_steps;
    double mean_items; // in a batch
} Feed;

// Release the feed even if this fails.
MUST_CHECK Status feed_create(const Task *task, const Schedule *schedule, Tensor loss, Feed *feed);
void feed_release(Feed *feed);

// The whole batch. It lasts until the next call.
Step feed_step(Feed *feed, int number);
// The number of an early step whose batch is about as large as the mean. It ends the last feed_step's batch.
int feed_typical_step(Feed *feed);
int feed_items(const Feed *feed, const Step *step);
// The examples whose middles lie between the fractions `from` and `to` of the step's items. There may be none.
Step feed_share(const Feed *feed, Step whole, double from, double to);

#endif

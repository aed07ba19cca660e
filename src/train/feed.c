#include "train/feed.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

Status feed_create(const Task *task, const Schedule *schedule, Tensor loss, Feed *feed) {
    *feed = (Feed){.sizes = {task->examples, task->size_of, task->context},
                   .key = schedule_key(schedule, STREAM_DROPOUT),
                   .loss = loss,
                   .epoch_steps = schedule_steps_per_epoch(schedule, task->examples)};
    for (int i = 0; i < task->examples; i++)
        feed->mean_items += (double)example_size(feed->sizes, i).items / feed->epoch_steps;
    return batches_create(feed->sizes, schedule->batch, schedule_key(schedule, STREAM_BATCHES), &feed->batches);
}

void feed_release(Feed *feed) {
    batches_free(feed->batches);
    feed->batches = NULL;
}

Step feed_step(Feed *feed, int number) {
    Step step = {.number = number, .key = hash_combine(feed->key, (uint64_t)number), .loss = feed->loss};
    step.examples = batches_at(feed->batches, number, &step.count);
    step.gradient_scale = 1 / (float)feed_items(feed, &step);
    return step;
}

int feed_typical_step(Feed *feed) {
    enum { CANDIDATES = 32 };
    int typical = 0;
    double nearest = INFINITY;
    for (int number = 0; number < min_int(CANDIDATES, feed->epoch_steps); number++) {
        Step step = feed_step(feed, number);
        double distance = fabs(feed_items(feed, &step) - feed->mean_items);
        if (distance < nearest) {
            nearest = distance;
            typical = number;
        }
    }
    return typical;
}

int feed_items(const Feed *feed, const Step *step) {
    int items = 0;
    for (int i = 0; i < step->count; i++)
        items += example_size(feed->sizes, step->examples[i]).items;
    return items;
}

static int examples_before(const Feed *feed, const Step *step, double fraction) {
    double left = fraction * feed_items(feed, step);
    int count = 0;
    for (; count < step->count; count++) {
        int items = example_size(feed->sizes, step->examples[count]).items;
        if (left <= items / 2.0)
            break;
        left -= items;
    }
    return count;
}

Step feed_share(const Feed *feed, Step whole, double from, double to) {
    Step share = whole;
    share.first = examples_before(feed, &whole, from);
    share.count = examples_before(feed, &whole, to) - share.first;
    share.examples += share.first;
    return share;
}

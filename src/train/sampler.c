#include "train/sampler.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

Status sampler_create(const Task *task, const Schedule *schedule, Tensor loss, Sampler *sampler) {
    *sampler = (Sampler){.sizes = {task->examples, task->size_of, task->context},
                         .key = schedule_key(schedule, STREAM_DROPOUT),
                         .loss = loss,
                         .epoch_steps = schedule_steps_per_epoch(schedule, task->examples)};
    for (int i = 0; i < task->examples; i++)
        sampler->mean_items += (double)example_size(sampler->sizes, i).items / sampler->epoch_steps;
    uint64_t seed = schedule_key(schedule, STREAM_BATCHES);
    if (schedule->cuts.batches)
        return batches_create_by_length(sampler->sizes, schedule->cuts, seed, &sampler->batches);
    return batches_create(sampler->sizes, schedule->batch, seed, &sampler->batches);
}

void sampler_release(Sampler *sampler) {
    batches_free(sampler->batches);
    sampler->batches = NULL;
}

Step sampler_step(Sampler *sampler, int number) {
    Step step = {.number = number, .key = hash_combine(sampler->key, (uint64_t)number), .loss = sampler->loss};
    step.examples = batches_at(sampler->batches, number, &step.count);
    step.batch_part = 1;
    step.gradient_scale = 1 / (float)sampler_items(sampler, &step);
    return step;
}

int sampler_typical_step(Sampler *sampler) {
    enum { CANDIDATES = 32 };
    int typical = 0;
    double nearest = INFINITY;
    for (int number = 0; number < min_int(CANDIDATES, sampler->epoch_steps); number++) {
        Step step = sampler_step(sampler, number);
        double distance = fabs(sampler_items(sampler, &step) - sampler->mean_items);
        if (distance < nearest) {
            nearest = distance;
            typical = number;
        }
    }
    return typical;
}

int sampler_items(const Sampler *sampler, const Step *step) {
    int items = 0;
    for (int i = 0; i < step->count; i++)
        items += example_size(sampler->sizes, step->examples[i]).items;
    return items;
}

static int examples_before(const Sampler *sampler, const Step *step, double fraction) {
    double left = fraction * sampler_items(sampler, step);
    int count = 0;
    for (; count < step->count; count++) {
        int items = example_size(sampler->sizes, step->examples[count]).items;
        if (left <= items / 2.0)
            break;
        left -= items;
    }
    return count;
}

Step sampler_share(const Sampler *sampler, Step whole, double from, double to) {
    Step share = whole;
    share.first = examples_before(sampler, &whole, from);
    share.count = examples_before(sampler, &whole, to) - share.first;
    share.examples += share.first;
    return share;
}

#include "train/time_limit.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "train/forecast.h"
#include "train/parallel/data_parallel.h"
#include "train/step.h"

#include <math.h>
#include <unistd.h>

enum {
    TRIAL_SHARE = 50, // each round of trial updates takes so small a part of the time,
    LONGEST_TRIAL_SECONDS = 10,
    MOST_TRIAL_STEPS = 200,
    VALIDATION_SHARE = 40,  // and a validation is timed only if it should take less than this part
    OVERTIME_SHARE = 10,    // of the limit: what a run still gets if its start took all
    UNTRAINED_SLOWDOWN = 2, // of a search with random weights, which never ends a sentence
};

typedef struct {
    const Task *task;
    Run *run;
    Sampler *sampler;
    Optimizer *optimizer;
    double limit; // in seconds
    int whole_steps;
    DataParallel parallel; // in use where there are ranks
    UpdateState state;
    Costs costs;
    double restart_seconds; // what is still to do before the first update
} Trial;

static double seconds_left(const Trial *trial) {
    return trial->limit - (clock_seconds() - trial->run->began);
}

static Status set_length(const Trial *trial, int steps) {
    LengthSetter setter = trial->run->length;
    return setter.set(setter.context, steps < trial->whole_steps ? steps : UNSET, &trial->run->schedule);
}

// Updates at a rate of zero, on the batches from `first` on, queued as the trainer does. Gives the time of a mean one.
static Status time_updates(Trial *trial, int first, int count, double *seconds) {
    double began = clock_seconds(), items = 0;
    for (int i = 0, number = trial->state.steps; i < count; i++, number++) {
        Step step = sampler_step(trial->sampler, first + i);
        step.number = number;
        items += sampler_items(trial->sampler, &step);
        if (trial->run->ranks) {
            TRY(data_parallel_update(&trial->parallel, step, 0, &trial->state));
            continue;
        }
        TRY(trial->task->backward(trial->task->context, &step));
        optimizer_update(trial->optimizer, 0);
        if ((i + 1) % READ_BACK_STEPS == 0 || i + 1 == count)
            TRY(optimizer_read_back(trial->optimizer, &trial->state));
    }
    TRY(ops_finish(trial->run->ops));
    *seconds = (clock_seconds() - began) * trial->sampler->mean_items / items;
    return ranks_broadcast(trial->run->ranks, 0, seconds, sizeof *seconds);
}

// The memory plan has rehearsed the typical batch, so only the update's kernels are still to build. Other batches may
// need others, so they run twice.
static Status time_step(Trial *trial) {
    double *step = &trial->costs.step, again = 0;
    optimizer_update(trial->optimizer, 0);
    TRY(optimizer_read_back(trial->optimizer, &trial->state));
    TRY(time_updates(trial, sampler_typical_step(trial->sampler), 1, step));
    // A shorter run may do without augmentation, and so have faster steps.
    TRY(set_length(trial, (int)fmax(1, fmin(trial->limit / *step, trial->whole_steps))));
    int count = (int)fmin(fmin(trial->limit / TRIAL_SHARE, LONGEST_TRIAL_SECONDS) / *step, MOST_TRIAL_STEPS);
    count = min_int(count, trial->whole_steps / TRIAL_SHARE);
    if (count < 1)
        return OK;
    TRY(time_updates(trial, 0, count, step));
    TRY(time_updates(trial, 0, count, &again));
    *step = fmin(*step, again);
    return OK;
}

// The first may build kernels.
static Status time_validation(Trial *trial) {
    const Task *task = trial->task;
    double *seconds = &trial->costs.validation;
    *seconds = costs_from_step(task, &trial->run->schedule, trial->costs.step).validation;
    if (*seconds > trial->limit / VALIDATION_SHARE)
        return OK;
    *seconds = INFINITY;
    for (int i = 0; i < 2; i++) {
        double began = clock_seconds();
        TRY(task->validate(task->context, &(Validation){0}));
        *seconds = fmin(*seconds, clock_seconds() - began);
    }
    if (task->searches && !task->origin)
        *seconds /= UNTRAINED_SLOWDOWN;
    return OK;
}

static Status time_save(Trial *trial) {
    char *path = text_format("%s.trial", trial->run->folder->model_path);
    if (!path)
        return fail_memory();
    double began = clock_seconds();
    Status status = trial->task->save_model(trial->task->context, path);
    trial->costs.model_save = clock_seconds() - began;
    (void)unlink(path);
    free(path);
    return status;
}

// The trial has a DataParallel of its own, which says nothing, since the plan may still change.
static Status measure(Trial *trial, const RunPlan *plan) {
    Run quiet = *trial->run;
    quiet.observer = &(Observer){0};
    RunPlan copy = *plan;
    trial->parallel =
        (DataParallel){.task = trial->task, .run = &quiet, .optimizer = trial->optimizer, .sampler = trial->sampler};
    double began = clock_seconds();
    Status status = quiet.ranks ? data_parallel_start(&trial->parallel, copy.text) : OK;
    trial->restart_seconds = clock_seconds() - began;
    if (!status)
        status = time_step(trial);
    data_parallel_release(&trial->parallel);
    trial->parallel = (DataParallel){0};
    TRY(status);
    trial->restart_seconds += trial->costs.step; // the rehearsal of the new memory plan
    if (!ranks_leads(trial->run->ranks))
        return OK;
    TRY(time_validation(trial));
    return time_save(trial);
}

static Status measure_without_trace(Trial *trial, const RunPlan *plan) {
    Parameters *parameters = trial->task->parameters;
    float *weights = NULL;
    TRY(ALLOCATE(weights, parameters->size));
    Status status = ops_download(trial->run->ops, parameters->master, weights);
    if (!status)
        status = measure(trial, plan);
    if (!status) {
        parameters_upload(parameters, weights);
        optimizer_reset(trial->optimizer);
        status = ops_finish(trial->run->ops);
    }
    free(weights);
    return status;
}

// By bisection, since the number of validations follows from the length.
static Status most_steps(const Trial *trial, int *steps) {
    double left = seconds_left(trial) - trial->restart_seconds;
    int low = (int)fmax(1, fmin(trial->limit / OVERTIME_SHARE / trial->costs.step, trial->whole_steps));
    for (int high = trial->whole_steps, middle = high; low < high; middle = low + (high - low + 1) / 2) {
        TRY(set_length(trial, middle));
        if (forecast_seconds(trial->task, &trial->run->schedule, 0, trial->costs) <= left)
            low = middle;
        else
            high = middle - 1;
    }
    *steps = low;
    return OK;
}

static void announce(const Trial *trial, int steps) {
    const Run *run = trial->run;
    double minutes = trial->limit / 60, seconds = forecast_seconds(trial->task, &run->schedule, 0, trial->costs);
    observer_note(run->observer, "--minutes %g allows %s%d of the %d steps (%.1f epochs), at %.3g s a step", minutes,
                  steps == trial->whole_steps ? "all " : "", steps, trial->whole_steps,
                  (double)steps / schedule_steps_per_epoch(&run->schedule, trial->task->examples), trial->costs.step);
    if (seconds > seconds_left(trial) + trial->limit / OVERTIME_SHARE / 2)
        observer_note(run->observer,
                      "warning: --minutes %g is too short: the start took %.1f s, and the rest needs about %.1f s",
                      minutes, trial->limit - seconds_left(trial), seconds);
    if (steps < trial->whole_steps && run->schedule.warmup > steps / 2)
        observer_note(run->observer, "warning: --warmup %d is over half of this run", run->schedule.warmup);
}

Status time_limit_fit(Run *run, MemoryPlan *memory, Optimizer *optimizer) {
    Trial trial = {.task = memory->task,
                   .run = run,
                   .sampler = memory->sampler,
                   .optimizer = optimizer,
                   .limit = 60 * run->schedule.minutes,
                   .whole_steps = schedule_steps(&run->schedule, memory->task->examples)};
    TRY(measure_without_trace(&trial, memory->plan));
    int steps = 0;
    if (ranks_leads(run->ranks))
        TRY(most_steps(&trial, &steps));
    TRY(ranks_broadcast(run->ranks, 0, &steps, sizeof steps));
    TRY(set_length(&trial, steps));
    if (ranks_leads(run->ranks))
        announce(&trial, steps);
    return steps < trial.whole_steps ? memory_plan_renew(memory) : OK;
}

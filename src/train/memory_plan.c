#include "train/memory_plan.h"

#include "base/clock.h"
#include "base/memory.h"
#include "ops/budget.h"

#include <stdio.h>

static Ops *ops_of_plan(const MemoryPlan *memory) {
    return memory->task->parameters->pool.ops;
}

// The reference has no kernels to build and nothing to fill, so one example tells as much as all.
Status memory_plan_rehearse(MemoryPlan *memory) {
    const Task *task = memory->task;
    Ops *ops = ops_of_plan(memory);
    Step step = sampler_step(memory->sampler, sampler_typical_step(memory->sampler));
    step.count = ops->info ? divide_up(step.count, ranks_count(memory->run->ranks)) : 1;
    double began = clock_seconds();
    TRY(task->backward(task->context, &step));
    TRY(ops_finish(ops));
    double seconds = clock_seconds() - began;
    if (memory->first_seconds == 0)
        memory->first_seconds = seconds;
    memory->step_seconds = seconds * memory->sampler->mean_items / sampler_items(memory->sampler, &step);
    ops_clear(ops, (Clear){task->parameters->gradient});
    ops_clear(ops, (Clear){step.loss});
    return ops_status(ops);
}

static Status prepare(void *context) {
    MemoryPlan *memory = context;
    (void)snprintf(memory->plan->text, PLAN_SIZE, "%s", ops_of_plan(memory)->plan);
    if (!memory->task->prepare)
        return OK;
    TRY(memory->task->prepare(memory->task->context, memory->plan->text));
    return memory_plan_rehearse(memory);
}

static void release(void *context) {
    const Task *task = ((const MemoryPlan *)context)->task;
    if (task->release)
        task->release(task->context);
}

// A product may have taken scratch since, which would leave the slices less than those of a new run.
static void start_over(MemoryPlan *memory) {
    release(memory);
    ops_of_plan(memory)->scratch_stale = true;
}

// The lowest that any rank gives, where 0 is no limit.
static Status lowest_limit(Ranks *ranks, uint64_t *limit) {
    uint64_t *all = NULL;
    TRY(ALLOCATE(all, ranks_count(ranks)));
    all[ranks_own(ranks)] = *limit;
    Status status = ranks_gather(ranks, all, sizeof *all);
    for (int rank = 0; rank < ranks_count(ranks); rank++)
        if (all[rank] && (!*limit || all[rank] < *limit))
            *limit = all[rank];
    free(all);
    return status;
}

static size_t limit_within(const Ops *ops, size_t limit) {
    return limit && (!ops->memory_limit || limit < ops->memory_limit) ? limit : ops->memory_limit;
}

// Under mpirun, a limit that one rank had to lower has all plan again.
static Status fit(MemoryPlan *memory, uint64_t limit) {
    Ops *ops = ops_of_plan(memory);
    for (;;) {
        size_t before = limit_within(ops, limit);
        TRY(ops_change_limit(ops, before));
        TRY(budget_retry(ops, (Attempt){.run = prepare, .release = release, .context = memory}));
        limit = ops->memory_limit == before ? 0 : ops->memory_limit;
        TRY(lowest_limit(memory->run->ranks, &limit));
        memory->limit = limit ? limit : memory->limit;
        if (!limit || !memory->run->ranks)
            return OK;
        start_over(memory);
    }
}

Status memory_plan_make(MemoryPlan *memory) {
    const Ops *ops = ops_of_plan(memory);
    const Archive *checkpoint = run_folder_checkpoint(memory->run->folder);
    uint64_t limit = 0;
    memory->plan->asked_limit = ops->memory_limit;
    // A --memory-limit that the run did not have before overrules the saved one.
    if (checkpoint && (!ops->memory_limit || ops->memory_limit == checkpoint_asked_limit(checkpoint)))
        limit = ops_limit_of_plan(ops, checkpoint_plan(checkpoint));
    if (limit == ops->memory_limit)
        limit = 0;
    TRY(ranks_broadcast(memory->run->ranks, 0, &limit, sizeof limit));
    return fit(memory, limit);
}

Status memory_plan_renew(MemoryPlan *memory) {
    start_over(memory);
    return fit(memory, 0);
}

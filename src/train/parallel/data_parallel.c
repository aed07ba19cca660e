#include "train/parallel/data_parallel.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// What each rank tells the others at each step. Their sum has the same form.
typedef struct RankReport {
    double loss;
    double squares; // add up to the square of the gradient's norm
    int skipped, replayed, cancelled;
} RankReport;

static bool steps_alone(const DataParallel *parallel) {
    return parallel->run->schedule.sync_every > 1;
}

static Ops *ops_of_ranks(const DataParallel *parallel) {
    return parallel->optimizer->pool.ops;
}

Status data_parallel_start(DataParallel *parallel, char plan[PLAN_SIZE]) {
    Ranks *ranks = parallel->run->ranks;
    TRY(ALLOCATE(parallel->reports, ranks_count(ranks)));
    TRY(shares_choose(parallel->task, parallel->run, parallel->sampler, plan, &parallel->shares));
    if (steps_alone(parallel))
        (void)snprintf(plan + strlen(plan), PLAN_SIZE - strlen(plan), ", averaged every %d steps",
                       parallel->run->schedule.sync_every);
    return combiner_create(parallel->task->parameters, ranks, parallel->shares.bounds, &parallel->combiner);
}

void data_parallel_release(DataParallel *parallel) {
    combiner_release(&parallel->combiner);
    shares_release(&parallel->shares);
    free(parallel->reports);
}

static Status exchange_reports(DataParallel *parallel, RankReport own, RankReport *sum) {
    Ranks *ranks = parallel->run->ranks;
    own.cancelled = parallel->run->observer->cancelled;
    parallel->reports[ranks_own(ranks)] = own;
    TRY(ranks_gather(ranks, parallel->reports, sizeof own));
    *sum = (RankReport){0};
    for (const RankReport *report = parallel->reports; report < parallel->reports + ranks_count(ranks); report++) {
        sum->loss += report->loss;
        sum->squares += report->squares;
        sum->skipped += report->skipped;
        sum->replayed += report->replayed;
        parallel->stopping |= report->cancelled != 0;
    }
    return OK;
}

static void count_update(UpdateState *state, RankReport sum) {
    state->steps++;
    state->skipped += sum.skipped != 0;
    state->skipped_in_row = sum.skipped ? state->skipped_in_row + 1 : 0;
    state->gradient_norm = (float)sqrt(sum.squares);
    state->loss_sum += sum.skipped ? 0 : (float)sum.loss;
}

static Status backward(const DataParallel *parallel, const Step *share) {
    return share->count ? parallel->task->backward(parallel->task->context, share) : OK;
}

static Status refused(const Step *step) {
    return fail(FAULT_DEVICE, "the device does not carry out update %d: run `clseq check`", step->number + 1);
}

// Leaves the sums in the combiner, and the device's gradient and loss at zero.
static Status sum_gradients(DataParallel *parallel, const Step *share, RankReport *sum) {
    Ops *ops = ops_of_ranks(parallel);
    int replays = ops->replays;
    float loss = 0;
    double squares = 0;
    TRY(backward(parallel, share));
    TRY(combiner_sum_gradient(&parallel->combiner, &squares));
    TRY(ops_download(ops, share->loss, &loss));
    ops_clear(ops, (Clear){parallel->task->parameters->gradient});
    ops_clear(ops, (Clear){share->loss});
    return exchange_reports(parallel, (RankReport){loss, squares, .replayed = ops->replays != replays}, sum);
}

static Status update_together(DataParallel *parallel, Step share, float rate, UpdateState *state) {
    Combiner *combiner = &parallel->combiner;
    RankReport sum = {.replayed = 1};
    share.watch = combiner_watch(combiner);
    for (int tries = 0; sum.replayed; tries++) // a device gives up its fast kernels once at most
        TRY(tries > ranks_count(parallel->run->ranks) ? refused(&share) : sum_gradients(parallel, &share, &sum));
    sum.skipped = !(fabs(sum.loss) <= FLT_MAX && sum.squares <= FLT_MAX);
    UpdateState before = *state;
    count_update(state, sum);
    if (sum.skipped)
        return OK;
    float clip = parallel->optimizer->update.clip;
    combiner_return_gradient(combiner, clip > 0 ? fminf(1, clip / (state->gradient_norm + 1e-6F)) : 1);
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++)
        optimizer_update_rows(parallel->optimizer, rate, before, combiner_own_rows(combiner, bucket));
    TRY(combiner_spread(combiner, parallel->task->parameters->master));
    parameters_refresh(parallel->task->parameters);
    return OK;
}

static Status average_weights(DataParallel *parallel) {
    TRY(combiner_blend(&parallel->combiner, parallel->task->parameters->master,
                       (float)(parallel->own_items / parallel->all_items)));
    parameters_refresh(parallel->task->parameters);
    parallel->own_items = parallel->all_items = 0;
    return OK;
}

static Status update_alone(DataParallel *parallel, Step share, int all_items, float rate, UpdateState *state) {
    enum { TRIES = 2 };
    int items = sampler_items(parallel->sampler, &share);
    share.batch_part = (double)items / all_items;
    share.gradient_scale = 1 / (float)max_int(items, 1);
    UpdateState own = {.steps = share.number};
    for (int tries = 0; own.steps == share.number; tries++) {
        TRY(tries == TRIES ? refused(&share) : backward(parallel, &share));
        optimizer_update(parallel->optimizer, rate);
        TRY(optimizer_read_back(parallel->optimizer, &own));
    }
    RankReport sum;
    double squares = (double)own.gradient_norm * own.gradient_norm * items / all_items;
    TRY(exchange_reports(parallel, (RankReport){own.loss_sum, squares, .skipped = own.skipped_in_row != 0}, &sum));
    count_update(state, sum);
    parallel->own_items += items;
    parallel->all_items += all_items;
    const Schedule *schedule = &parallel->run->schedule;
    bool last = parallel->stopping || state->steps == schedule_steps(schedule, parallel->task->examples);
    return last || state->steps % schedule->sync_every == 0 ? average_weights(parallel) : OK;
}

Status data_parallel_update(DataParallel *parallel, Step whole, float rate, UpdateState *state) {
    const double *own = parallel->shares.bounds + ranks_own(parallel->run->ranks);
    Step share = sampler_share(parallel->sampler, whole, own[0], own[1]);
    if (steps_alone(parallel))
        return update_alone(parallel, share, sampler_items(parallel->sampler, &whole), rate, state);
    return update_together(parallel, share, rate, state);
}

Status data_parallel_collect_average(DataParallel *parallel) {
    const double *own = parallel->shares.bounds + ranks_own(parallel->run->ranks);
    if (steps_alone(parallel))
        return combiner_blend(&parallel->combiner, parallel->optimizer->update.average, (float)(own[1] - own[0]));
    return combiner_spread(&parallel->combiner, parallel->optimizer->update.average);
}

Status data_parallel_collect_optimizer(DataParallel *parallel) {
    if (steps_alone(parallel))
        return OK;
    TRY(combiner_spread(&parallel->combiner, parallel->optimizer->update.mean));
    TRY(combiner_spread(&parallel->combiner, parallel->optimizer->update.variance));
    return data_parallel_collect_average(parallel);
}

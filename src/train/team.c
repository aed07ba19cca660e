#include "train/team.h"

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

static bool steps_alone(const Team *team) {
    return team->run->schedule.sync_every > 1;
}

static Ops *ops_of_team(const Team *team) {
    return team->optimizer->pool.ops;
}

Status team_start(Team *team, char plan[PLAN_SIZE]) {
    Ranks *ranks = team->run->ranks;
    TRY(ALLOCATE(team->reports, ranks_count(ranks)));
    TRY(shares_choose(team->task, team->run, team->feed, plan, &team->shares));
    if (steps_alone(team))
        (void)snprintf(plan + strlen(plan), PLAN_SIZE - strlen(plan), ", averaged every %d steps",
                       team->run->schedule.sync_every);
    return combiner_create(team->task->parameters, ranks, team->shares.bounds, &team->combiner);
}

void team_release(Team *team) {
    combiner_release(&team->combiner);
    shares_release(&team->shares);
    free(team->reports);
}

static Status exchange_reports(Team *team, RankReport own, RankReport *sum) {
    Ranks *ranks = team->run->ranks;
    own.cancelled = team->run->observer->cancelled;
    team->reports[ranks_own(ranks)] = own;
    TRY(ranks_gather(ranks, team->reports, sizeof own));
    *sum = (RankReport){0};
    for (const RankReport *report = team->reports; report < team->reports + ranks_count(ranks); report++) {
        sum->loss += report->loss;
        sum->squares += report->squares;
        sum->skipped += report->skipped;
        sum->replayed += report->replayed;
        team->stopping |= report->cancelled != 0;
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

static Status backward(const Team *team, const Step *share) {
    return share->count ? team->task->backward(team->task->context, share) : OK;
}

static Status refused(const Step *step) {
    return fail(FAULT_DEVICE, "the device does not carry out update %d: run `clseq check`", step->number + 1);
}

// Leaves the sums in the combiner, and the device's gradient and loss at zero.
static Status sum_gradients(Team *team, const Step *share, RankReport *sum) {
    Ops *ops = ops_of_team(team);
    int replays = ops->replays;
    float loss = 0;
    double squares = 0;
    TRY(backward(team, share));
    TRY(combiner_sum_gradient(&team->combiner, &squares));
    TRY(ops_download(ops, share->loss, &loss));
    ops_clear(ops, (Clear){team->task->parameters->gradient});
    ops_clear(ops, (Clear){share->loss});
    return exchange_reports(team, (RankReport){loss, squares, .replayed = ops->replays != replays}, sum);
}

static Status update_together(Team *team, Step share, float rate, UpdateState *state) {
    Combiner *combiner = &team->combiner;
    RankReport sum = {.replayed = 1};
    share.watch = combiner_watch(combiner);
    for (int tries = 0; sum.replayed; tries++) // a device gives up its fast kernels once at most
        TRY(tries > ranks_count(team->run->ranks) ? refused(&share) : sum_gradients(team, &share, &sum));
    sum.skipped = !(fabs(sum.loss) <= FLT_MAX && sum.squares <= FLT_MAX);
    UpdateState before = *state;
    count_update(state, sum);
    if (sum.skipped)
        return OK;
    float clip = team->optimizer->update.clip;
    combiner_return_gradient(combiner, clip > 0 ? fminf(1, clip / (state->gradient_norm + 1e-6F)) : 1);
    for (int bucket = 0; bucket < combiner->bucket_count; bucket++)
        optimizer_update_rows(team->optimizer, rate, before, combiner_own_rows(combiner, bucket));
    TRY(combiner_spread(combiner, team->task->parameters->master));
    parameters_refresh(team->task->parameters);
    return OK;
}

static Status average_weights(Team *team) {
    TRY(combiner_blend(&team->combiner, team->task->parameters->master, (float)(team->own_items / team->all_items)));
    parameters_refresh(team->task->parameters);
    team->own_items = team->all_items = 0;
    return OK;
}

static Status update_alone(Team *team, Step share, int all_items, float rate, UpdateState *state) {
    enum { TRIES = 2 };
    int items = feed_items(team->feed, &share);
    share.gradient_scale = 1 / (float)max_int(items, 1);
    UpdateState own = {.steps = share.number};
    for (int tries = 0; own.steps == share.number; tries++) {
        TRY(tries == TRIES ? refused(&share) : backward(team, &share));
        optimizer_update(team->optimizer, rate);
        TRY(optimizer_read_back(team->optimizer, &own));
    }
    RankReport sum;
    double squares = (double)own.gradient_norm * own.gradient_norm * items / all_items;
    TRY(exchange_reports(team, (RankReport){own.loss_sum, squares, .skipped = own.skipped_in_row != 0}, &sum));
    count_update(state, sum);
    team->own_items += items;
    team->all_items += all_items;
    const Schedule *schedule = &team->run->schedule;
    bool last = team->stopping || state->steps == schedule_steps(schedule, team->task->examples);
    return last || state->steps % schedule->sync_every == 0 ? average_weights(team) : OK;
}

Status team_update(Team *team, Step whole, float rate, UpdateState *state) {
    const double *own = team->shares.bounds + ranks_own(team->run->ranks);
    Step share = feed_share(team->feed, whole, own[0], own[1]);
    if (steps_alone(team))
        return update_alone(team, share, feed_items(team->feed, &whole), rate, state);
    return update_together(team, share, rate, state);
}

Status team_collect_average(Team *team) {
    const double *own = team->shares.bounds + ranks_own(team->run->ranks);
    if (steps_alone(team))
        return combiner_blend(&team->combiner, team->optimizer->update.average, (float)(own[1] - own[0]));
    return combiner_spread(&team->combiner, team->optimizer->update.average);
}

Status team_collect_optimizer(Team *team) {
    if (steps_alone(team))
        return OK;
    TRY(combiner_spread(&team->combiner, team->optimizer->update.mean));
    TRY(combiner_spread(&team->combiner, team->optimizer->update.variance));
    return team_collect_average(team);
}

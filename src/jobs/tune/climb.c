#include "jobs/tune/climb.h"

#include "base/memory.h"
#include "jobs/tune/moves.h"

#include <math.h>
#include <string.h>

static const double CLEAR_GAIN = 1.015;

typedef struct {
    Tuning *tunings;
    size_t count, capacity;
} History;

static Status remember(History *history, const Tuning *tuning) {
    TRY(RESERVE(history->tunings, history->capacity, history->count + 1));
    history->tunings[history->count++] = *tuning;
    return OK;
}

static bool was_tried(const History *history, const Tuning *tuning) {
    for (size_t i = 0; i < history->count; i++)
        if (memcmp(&history->tunings[i], tuning, sizeof *tuning) == 0)
            return true;
    return false;
}

// Clocks drift and cards are shared, so a win is measured again, straight after the incumbent. The worse result counts.
static Status compete(Climb *climb, const Judge *judge, const Tuning *candidate, double *cost, Attempt *attempt) {
    TRY(judge->measure(judge->context, candidate, cost));
    attempt->speed = climb->cost / *cost;
    if (attempt->speed < CLEAR_GAIN || !judge->has_time(judge->context, 2))
        return OK;
    TRY(status_prefix(judge->measure(judge->context, &climb->best, &climb->cost), "the best so far"));
    TRY(judge->measure(judge->context, candidate, cost));
    attempt->speed = fmin(attempt->speed, climb->cost / *cost);
    if (attempt->speed >= CLEAR_GAIN)
        attempt->verdict = VERDICT_KEPT;
    return OK;
}

static Status challenge(Climb *climb, const Judge *judge, const Tuning *candidate) {
    char change[TUNING_TEXT_SIZE];
    tuning_format_change(&climb->best, candidate, change);
    Attempt attempt = {.change = change, .verdict = VERDICT_NO_BETTER};
    double cost = 0;
    Status problem = compete(climb, judge, candidate, &cost, &attempt);
    if (problem)
        attempt = (Attempt){.change = change, .verdict = VERDICT_REJECTED, .problem = status_message(problem)};
    climb->attempts++;
    judge->report(judge->context, &attempt);
    status_free(problem);
    if (attempt.verdict != VERDICT_KEPT)
        return OK;
    climb->best = *candidate;
    climb->cost = cost;
    return judge->keep(judge->context);
}

static Status go_round(Climb *climb, const Judge *judge, History *history) {
    TRY(remember(history, &climb->best));
    for (int move = 0, idle = 0; idle < move_count(); move = (move + 1) % move_count(), idle++) {
        Tuning candidate = climb->best;
        if (!move_apply(move, climb->info, climb->mode, &candidate) || was_tried(history, &candidate))
            continue;
        if (!judge->has_time(judge->context, 1))
            return OK;
        TRY(remember(history, &candidate));
        TRY(challenge(climb, judge, &candidate));
        idle = -1;
    }
    climb->finished = true;
    return OK;
}

Status climb_run(Climb *climb, const Judge *judge) {
    History history = {0};
    Status status = go_round(climb, judge, &history);
    free(history.tunings);
    return status;
}

// A run of updates, some of which must be skipped.
#include "jobs/check/cases.h"

#include <math.h>
#include <string.h>

// A row for each update, or a block of rows.
typedef struct {
    Tensor gradients, losses;
    Tensor counts, norms, loss_sums; // from the UpdateState
} History;

static Update declare_update(Trial *trial, const CheckCase *test) {
    int rows = test->update.rows;
    // Steps are large, so that an error in one shows beside the weights.
    Update update = {.rate = 0.2F,
                     .beta1 = 0.9F,
                     .beta2 = 0.98F,
                     .epsilon = 1e-3F,
                     .weight_decay = 0.1F,
                     .average_decay = 0.8F,
                     .clip = test->update.clip};
    update.mean = trial_updated(trial, "mean", GAPLESS_F32, rows, UPDATE_COLUMNS, 0);
    update.variance = trial_updated(trial, "variance", GAPLESS_F32, rows, UPDATE_COLUMNS, 0);
    update.weights = trial_updated(trial, "weights", GAPLESS_F32, rows, UPDATE_COLUMNS, 1);
    update.average = trial_updated(trial, "average", GAPLESS_F32, rows, UPDATE_COLUMNS, 1);
    update.gradient = trial_output(trial, "gradient", GAPLESS_F32, rows, UPDATE_COLUMNS);
    update.loss = trial_output(trial, "loss", F32, 1, 1);
    if (trial->round_inputs)
        update.rounded = (test->flags & UNROUNDED ? trial_scratch : trial_output)(trial, "rounded", GAPLESS_REAL, rows,
                                                                                  UPDATE_COLUMNS);
    update.state = trial_scratch(trial, "state", I32, 1, UPDATE_STATE_WORDS);
    for (int word = 0; word < UPDATE_STATE_WORDS; word++)
        trial_set(trial, update.state, 0, word, word == 0 ? test->update.earlier_steps : 0);
    return update;
}

static History declare_history(Trial *trial, const char *script, int rows) {
    int steps = (int)strlen(script);
    History history = {0};
    history.gradients = trial_input(trial, "gradients", GAPLESS_F32, steps * rows, UPDATE_COLUMNS, 1);
    history.losses = trial_input(trial, "losses", F32, steps, 1, 1);
    history.counts = trial_output(trial, "steps and skips", I32, steps, 3);
    history.norms = trial_output(trial, "gradient_norm", F32, steps, 1);
    history.loss_sums = trial_output(trial, "loss_sum", F32, steps, 1);
    for (int step = 0; step < steps; step++) {
        if (script[step] == 'n')
            trial_set(trial, history.gradients, (step + 1) * rows - 1, UPDATE_COLUMNS - 1, NAN);
        if (script[step] == 'i')
            trial_set(trial, history.gradients, step * rows, 1, -INFINITY);
        if (script[step] == 'l')
            trial_set(trial, history.losses, step, 0, NAN);
    }
    return history;
}

static void record_state(Ops *ops, Tensor state_tensor, const History *history, int step) {
    UpdateState state = {0};
    ops->failure = ops_download(ops, state_tensor, &state);
    const int32_t counts[] = {state.steps, state.skipped, state.skipped_in_row};
    float norm = isfinite(state.gradient_norm) ? state.gradient_norm : -1;
    ops_upload(ops, tensor_rows(history->counts, step, 1), counts);
    ops_upload(ops, tensor_rows(history->norms, step, 1), &norm);
    ops_upload(ops, tensor_rows(history->loss_sums, step, 1), &state.loss_sum);
}

void check_update(Trial *trial, const CheckCase *test) {
    int rows = test->update.rows;
    History history = declare_history(trial, test->update.script, rows);
    Update update = declare_update(trial, test);
    Ops *ops = trial_start(trial);
    for (int step = 0; step < history.losses.rows; step++) {
        ops_gather(ops, (Gather){.from = tensor_rows(history.gradients, step * rows, rows), .to = update.gradient});
        ops_gather(ops, (Gather){.from = tensor_rows(history.losses, step, 1), .to = update.loss});
        ops_update(ops, update);
        record_state(ops, update.state, &history, step);
    }
}

// A parser's ReLU layer over picked rows, and its moves.
#include "jobs/check/cases.h"

void check_pick_sum(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, width = test->matrix.columns, terms = test->matrix.vocabulary;
    PickSum sum = {.dropout = trial_dropout(trial, test->flags & DROPOUT, 3)};
    sum.terms = trial_input(trial, "terms", REAL, terms, width, 1);
    sum.picks = tensor_reshape(trial_list(trial, "picks", rows * STATE_TERMS, -1, terms - 1), rows, STATE_TERMS);
    sum.bias = trial_input(trial, "bias", F32, 1, width, 1);
    sum.output = trial_output(trial, "output", REAL, rows, width);
    ops_pick_sum(trial_start(trial), sum);
}

void check_pick_sum_backward(Trial *trial, const CheckCase *test) {
    int rows = test->matrix.rows, width = test->matrix.columns, terms = test->matrix.vocabulary;
    PickSumBackward sum = {.dropout_rate = test->flags & DROPOUT ? 0.3F : 0};
    sum.output = trial_input(trial, "output", REAL, rows, width, 1);
    sum.gradient = trial_updated(trial, "gradient", REAL, rows, width, 1);
    sum.d_terms = trial_output(trial, "d_terms", REAL, terms, width);
    sum.starts = trial_input(trial, "starts", I32, terms + 1, 1, 0);
    int count = 0;
    for (int term = 0; term < terms; term++) {
        count += term ? trial_draw(trial, 0, 3) : 5;
        trial_set(trial, sum.starts, term + 1, 0, count);
    }
    sum.order = trial_list(trial, "order", count, 0, rows - 1);
    ops_pick_sum_backward(trial_start(trial), sum);
}

// Parses to the end, from logits whose sums are exact and often tie.
void check_transition(Trial *trial, const CheckCase *test) {
    int batch = test->matrix.rows, longest = test->matrix.columns, actions = test->matrix.vocabulary;
    int steps = 2 * longest, rows = steps * batch;
    Transition all = {.system = test->flags & EAGER ? SYSTEM_EAGER : SYSTEM_HYBRID, .layout.batch = batch};
    for (int term = 0; term < STATE_TERMS; term++)
        all.layout.first_rows[term] = term * rows;
    all.logits = trial_input(trial, "logits", REAL, rows, actions, 0);
    all.bias = trial_input(trial, "bias", F32, 1, actions, 0);
    trial_fill(trial, all.logits, 1);
    trial_fill(trial, all.bias, 1);
    all.moves = trial_input(trial, "moves", I32, actions, 1, 0);
    for (int action = 0; action < actions; action++)
        trial_set(trial, all.moves, action, 0, (action + MOVE_NONE) % (MOVE_NONE + 1));
    all.configurations = trial_updated(trial, "configurations", I32, batch, configuration_words(longest), 0);
    for (int sentence = 0; sentence < batch; sentence++)
        trial_set(trial, all.configurations, sentence, 0, longest - sentence % longest);
    all.actions = trial_output(trial, "actions", I32, rows, 1);
    all.fronts = trial_output(trial, "fronts", I32, rows, 1);
    all.sources = trial_output(trial, "sources", I32, rows, 1);
    all.picks = trial_output(trial, "picks", I32, rows, STATE_TERMS);

    Ops *ops = trial_start(trial);
    for (int step = 0; step < steps; step++) {
        Transition one = all;
        one.step = step;
        one.logits = tensor_rows(all.logits, step * batch, batch);
        one.actions = tensor_rows(all.actions, step * batch, batch);
        one.fronts = tensor_rows(all.fronts, step * batch, batch);
        one.sources = tensor_rows(all.sources, step * batch, batch);
        one.picks = tensor_rows(all.picks, step * batch, batch);
        ops_transition(ops, one);
    }
}

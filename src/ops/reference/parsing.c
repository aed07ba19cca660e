#include "ops/reference/internal.h"

Status reference_pick_sum(Ops *ops, const PickSum *op) {
    (void)ops;
    int width = op->output.columns, count = op->output.rows * op->picks.columns;
    EXPECT_MATRIX(op->output);
    EXPECT_FLOATS(op->terms, op->terms.rows, width);
    EXPECT_FLOATS(op->bias, 1, width);
    EXPECT_INTS(op->picks, op->output.rows, op->picks.stride);
    EXPECT_LIST(tensor_reshape(op->picks, count, 1), count, -1, op->terms.rows - 1);

    for (int row = 0; row < op->output.rows; row++) {
        const int32_t *picks = int_row(op->picks, row);
        for (int unit = 0; unit < width; unit++) {
            float sum = float_row(op->bias, 0)[unit];
            for (int i = 0; i < op->picks.columns; i++)
                sum += picks[i] < 0 ? 0 : float_row(op->terms, picks[i])[unit];
            float_row(op->output, row)[unit] = (sum < 0 ? 0 : sum) * dropout_factor(op->dropout, row, unit);
        }
    }
    return OK;
}

Status reference_pick_sum_backward(Ops *ops, const PickSumBackward *op) {
    (void)ops;
    int width = op->output.columns;
    EXPECT_MATRIX(op->output);
    EXPECT_FLOATS(op->gradient, op->output.rows, width);
    EXPECT_FLOATS(op->d_terms, op->d_terms.rows, width);
    EXPECT_LIST(op->order, op->order.rows, 0, op->output.rows - 1);
    EXPECT_LIST(op->starts, op->d_terms.rows + 1, 0, op->order.rows);

    for (int row = 0; row < op->output.rows; row++) {
        float *gradient = float_row(op->gradient, row);
        for (int unit = 0; unit < width; unit++)
            gradient[unit] = float_row(op->output, row)[unit] > 0 ? gradient[unit] / (1 - op->dropout_rate) : 0;
    }
    reference_zero(op->d_terms);
    for (int term = 0; term < op->d_terms.rows; term++)
        for (int i = *int_row(op->starts, term); i < *int_row(op->starts, term + 1); i++)
            for (int unit = 0; unit < width; unit++)
                float_row(op->d_terms, term)[unit] += float_row(op->gradient, *int_row(op->order, i))[unit];
    return OK;
}

// -1 if no action is legal.
static int best_action(const Transition *op, int sentence, int legal) {
    const float *logits = float_row(op->logits, sentence), *bias = float_row(op->bias, 0);
    int best = -1;
    for (int action = 0; action < op->logits.columns; action++)
        if (legal >> *int_row(op->moves, action) & 1 &&
            (best < 0 || logits[action] + bias[action] > logits[best] + bias[best]))
            best = action;
    return best;
}

Status reference_transition(Ops *ops, const Transition *op) {
    (void)ops;
    int batch = op->layout.batch;
    EXPECT_FLOATS(op->logits, batch, op->logits.columns);
    EXPECT_FLOATS(op->bias, 1, op->logits.columns);
    EXPECT_LIST(op->moves, op->logits.columns, 0, MOVE_NONE);
    EXPECT_INTS(op->configurations, batch, op->configurations.columns);
    EXPECT_INTS(op->actions, batch, 1);
    EXPECT_INTS(op->fronts, batch, 1);
    EXPECT_INTS(op->sources, batch, 1);
    EXPECT_INTS(op->picks, batch, STATE_TERMS);

    for (int sentence = 0; sentence < batch; sentence++) {
        Configuration *now = (Configuration *)int_row(op->configurations, sentence);
        EXPECT(configuration_words(now->length) <= op->configurations.columns);
        int legal = configuration_moves(now, op->system), action = best_action(op, sentence, legal);
        EXPECT(!legal || action >= 0);
        *int_row(op->actions, sentence) = legal ? action : 0;
        *int_row(op->fronts, sentence) = now->front * batch + sentence;
        *int_row(op->sources, sentence) =
            legal ? configuration_move(now, op->system, (Move)*int_row(op->moves, action), op->step) : op->step + 1;
        configuration_picks(now, op->step + 1, &op->layout, sentence, int_row(op->picks, sentence));
    }
    return OK;
}

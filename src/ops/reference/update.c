#include "ops/reference/internal.h"

#include <math.h>
#include <string.h>

static float euclidean_norm(Tensor tensor) {
    double squares = 0;
    for (int row = 0; row < tensor.rows; row++) {
        const float *values = float_row(tensor, row);
        for (int column = 0; column < tensor.columns; column++)
            squares += (double)values[column] * values[column];
    }
    return (float)sqrt(squares);
}

// `applied` counts this update too.
static void apply_adamw(const Update *update, float norm, int applied) {
    float clipping = update->clip == 0 ? 1 : fminf(1, update->clip / (norm + 1e-6F));
    float mean_correction = (float)(1 - pow(update->beta1, applied));
    float variance_correction = (float)(1 - pow(update->beta2, applied));
    float average_decay = fminf(update->average_decay, (float)applied / (float)(applied + 9));
    for (int row = 0; row < update->weights.rows; row++) {
        float *weights = float_row(update->weights, row);
        float *mean = float_row(update->mean, row);
        float *variance = float_row(update->variance, row);
        float *average = float_row(update->average, row);
        for (int i = 0; i < UPDATE_COLUMNS; i++) {
            float gradient = clipping * float_row(update->gradient, row)[i];
            mean[i] = update->beta1 * mean[i] + (1 - update->beta1) * gradient;
            variance[i] = update->beta2 * variance[i] + (1 - update->beta2) * gradient * gradient;
            float deviation = sqrtf(variance[i] / variance_correction);
            weights[i] *= 1 - update->rate * update->weight_decay;
            weights[i] -= update->rate * (mean[i] / mean_correction) / (deviation + update->epsilon);
            average[i] += (1 - average_decay) * (weights[i] - average[i]);
        }
    }
}

static Status expect_update(const Update *update) {
    int rows = update->weights.rows;
    EXPECT_FLOATS(update->weights, rows, UPDATE_COLUMNS);
    EXPECT_FLOATS(update->gradient, rows, UPDATE_COLUMNS);
    EXPECT_FLOATS(update->mean, rows, UPDATE_COLUMNS);
    EXPECT_FLOATS(update->variance, rows, UPDATE_COLUMNS);
    EXPECT_FLOATS(update->average, rows, UPDATE_COLUMNS);
    if (tensor_present(update->rounded))
        EXPECT_FLOATS(update->rounded, rows, UPDATE_COLUMNS);
    EXPECT_FLOATS(update->loss, 1, 1);
    EXPECT_INTS(update->state, 1, UPDATE_STATE_WORDS);
    return OK;
}

Status reference_update(Ops *ops, const Update *update) {
    (void)ops;
    TRY(expect_update(update));
    UpdateState state;
    memcpy(&state, int_row(update->state, 0), sizeof state);
    float loss = *float_row(update->loss, 0);

    state.steps++;
    state.gradient_norm = euclidean_norm(update->gradient);
    if (isfinite(loss) && isfinite(state.gradient_norm)) {
        state.skipped_in_row = 0;
        state.loss_sum += loss;
        apply_adamw(update, state.gradient_norm, state.steps - state.skipped);
        if (tensor_present(update->rounded))
            reference_copy(update->weights, update->rounded);
    } else {
        state.skipped++;
        state.skipped_in_row++;
    }

    memcpy(int_row(update->state, 0), &state, sizeof state);
    reference_zero(update->gradient);
    reference_zero(update->loss);
    return OK;
}

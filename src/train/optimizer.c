#include "train/optimizer.h"

#include "base/memory.h"

static Tensor like_weights(Optimizer *optimizer) {
    Tensor weights = optimizer->parameters->master;
    return pool_tensor(&optimizer->pool, TYPE_F32, weights.rows, weights.columns);
}

static void copy(Optimizer *optimizer, Tensor from, Tensor to) {
    ops_gather(optimizer->pool.ops, (Gather){.from = from, .to = to});
}

Status optimizer_create(Parameters *parameters, const Schedule *schedule, Optimizer *optimizer) {
    *optimizer = (Optimizer){.pool.ops = parameters->pool.ops, .parameters = parameters};
    optimizer->update = (Update){
        .weights = parameters->master,
        .gradient = parameters->gradient,
        .rounded = parameters->rounded,
        .mean = like_weights(optimizer),
        .variance = like_weights(optimizer),
        .average = like_weights(optimizer),
        .loss = pool_tensor(&optimizer->pool, TYPE_F32, 1, 1),
        .state = pool_tensor(&optimizer->pool, TYPE_I32, 1, UPDATE_STATE_WORDS),
        .beta1 = 0.9F,
        .beta2 = 0.98F,
        .epsilon = 1e-8F,
        .weight_decay = (float)schedule->weight_decay,
        .average_decay = (float)schedule->average,
        .clip = (float)schedule->clip,
    };
    copy(optimizer, parameters->master, optimizer->update.average);
    return ops_status(optimizer->pool.ops);
}

void optimizer_release(Optimizer *optimizer) {
    if (optimizer->pool.ops)
        pool_release(&optimizer->pool);
}

void optimizer_reset(Optimizer *optimizer) {
    const Update *update = &optimizer->update;
    const Tensor arrays[] = {update->gradient, update->mean, update->variance, update->loss};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        ops_clear(optimizer->pool.ops, (Clear){arrays[i]});
    optimizer_set_state(optimizer, (UpdateState){0});
    copy(optimizer, update->weights, update->average);
}

void optimizer_update(Optimizer *optimizer, float rate) {
    optimizer->update.rate = rate;
    ops_update(optimizer->pool.ops, optimizer->update);
}

void optimizer_update_rows(Optimizer *optimizer, float rate, UpdateState before, RowRange rows) {
    if (!rows.count)
        return;
    Update part = optimizer->update;
    Tensor *arrays[] = {&part.weights, &part.gradient, &part.mean, &part.variance, &part.average, NULL};
    for (size_t i = 0; arrays[i]; i++)
        *arrays[i] = tensor_rows(*arrays[i], rows.first, rows.count);
    part.rounded = (Tensor){0};
    part.rate = rate;
    part.clip = 0;
    optimizer_set_state(optimizer, before);
    ops_update(optimizer->pool.ops, part);
}

Status optimizer_read_back(Optimizer *optimizer, UpdateState *state) {
    TRY(ops_download(optimizer->pool.ops, optimizer->update.state, state));
    optimizer_set_state(optimizer, *state);
    return OK;
}

void optimizer_set_state(Optimizer *optimizer, UpdateState state) {
    state.loss_sum = 0;
    ops_upload(optimizer->pool.ops, optimizer->update.state, &state);
}

// The gradients are zero between updates, so their array can hold the raw weights.
void optimizer_use_average(Optimizer *optimizer) {
    const Update *update = &optimizer->update;
    copy(optimizer, update->weights, update->gradient);
    copy(optimizer, update->average, update->weights);
    parameters_refresh(optimizer->parameters);
}

void optimizer_use_raw(Optimizer *optimizer) {
    const Update *update = &optimizer->update;
    copy(optimizer, update->gradient, update->weights);
    ops_clear(optimizer->pool.ops, (Clear){update->gradient});
    parameters_refresh(optimizer->parameters);
}

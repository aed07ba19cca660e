#include "ops/opencl/backend.h"

typedef struct {
    float rate, beta1, beta2, epsilon, weight_decay, average_decay, clip;
} UpdateSettings;

Status opencl_update(Ops *ops, const Update *op) {
    OpenCl *cl = opencl_of(ops);
    UpdateSettings settings = {op->rate,         op->beta1,         op->beta2, op->epsilon,
                               op->weight_decay, op->average_decay, op->clip};
    int vector =
        VECTOR_FOR(cl, UPDATE_COLUMNS, op->weights, op->gradient, op->mean, op->variance, op->average, op->rounded);
    if (!cl->device.tuning.cpu_shapes)
        vector = min_int(vector, 4); // the arrays are fp32
    int rows = op->weights.rows;
    int size = rows * UPDATE_COLUMNS;
    int share = divide_up(rows, NORM_GROUPS) * UPDATE_COLUMNS;
    int groups = divide_up(size, share);

    Launch launch;
    launch_start(&launch, cl, "update.cl", "sum_squares", cl->group, vector);
    launch.group_use = GROUP_SHARED;
    launch_groups(&launch, groups, 1, 1);
    LAUNCH_TENSORS(&launch, op->gradient);
    LAUNCH_VALUE(&launch, cl->norm_partials.buffer);
    LAUNCH_VALUE(&launch, size);
    LAUNCH_VALUE(&launch, share);
    TRY(launch_run(&cl->device, &launch));

    launch_start(&launch, cl, "update.cl", "decide", cl->group, vector);
    launch.group_use = GROUP_SHARED;
    LAUNCH_VALUE(&launch, cl->norm_partials.buffer);
    LAUNCH_VALUE(&launch, groups);
    LAUNCH_TENSORS(&launch, op->loss, op->state);
    LAUNCH_VALUE(&launch, cl->halted.buffer);
    LAUNCH_VALUE(&launch, cl->decision.buffer);
    LAUNCH_VALUE(&launch, settings);
    TRY(launch_run(&cl->device, &launch));

    launch_start_each(&launch, cl, "update.cl", "adamw", rows, UPDATE_COLUMNS, vector);
    LAUNCH_TENSORS(&launch, op->weights, op->gradient, op->mean, op->variance, op->average, op->rounded);
    LAUNCH_VALUE(&launch, rows);
    LAUNCH_VALUE(&launch, cl->decision.buffer);
    LAUNCH_VALUE(&launch, settings);
    return launch_run(&cl->device, &launch);
}

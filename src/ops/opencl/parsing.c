#include "ops/opencl/backend.h"

enum { TRANSITION_GROUP = 32 };

Status opencl_pick_sum(Ops *ops, const PickSum *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    launch_start_each(&launch, cl, "pick_sum.cl", "pick_sum", op->output.rows, op->output.columns,
                      VECTOR_FOR(cl, op->output.columns, op->terms, op->bias, op->output));
    LAUNCH_TENSORS(&launch, op->terms, op->picks, op->bias, op->output);
    LAUNCH_VALUE(&launch, op->output.rows);
    LAUNCH_VALUE(&launch, op->dropout);
    return launch_run(&cl->device, &launch);
}

Status opencl_pick_sum_backward(Ops *ops, const PickSumBackward *op) {
    OpenCl *cl = opencl_of(ops);
    int width = op->output.columns, vector = VECTOR_FOR(cl, width, op->output, op->gradient, op->d_terms);
    Launch launch;
    launch_start_each(&launch, cl, "pick_sum.cl", "pick_sum_slopes", op->output.rows, width, vector);
    LAUNCH_TENSORS(&launch, op->output, op->gradient);
    LAUNCH_VALUE(&launch, op->output.rows);
    LAUNCH_VALUE(&launch, op->dropout_rate);
    TRY(launch_run(&cl->device, &launch));

    launch_start_each(&launch, cl, "pick_sum.cl", "pick_sum_terms", op->d_terms.rows, width, vector);
    LAUNCH_TENSORS(&launch, op->gradient, op->order, op->starts, op->d_terms);
    LAUNCH_VALUE(&launch, op->d_terms.rows);
    return launch_run(&cl->device, &launch);
}

Status opencl_transition(Ops *ops, const Transition *op) {
    OpenCl *cl = opencl_of(ops);
    int group = min_int(TRANSITION_GROUP, cl->group), eager = op->system == SYSTEM_EAGER;
    Launch launch;
    launch_start(&launch, cl, "transition.cl", "transition", group, 1);
    launch_groups(&launch, divide_up(op->layout.batch, group), 1, 1);
    LAUNCH_TENSORS(&launch, op->logits, op->bias, op->moves, op->configurations, op->actions, op->fronts, op->sources,
                   op->picks);
    LAUNCH_VALUE(&launch, op->layout);
    LAUNCH_VALUE(&launch, eager);
    LAUNCH_VALUE(&launch, op->step);
    return launch_run(&cl->device, &launch);
}

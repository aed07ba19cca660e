#include "ops/opencl/cpu/kernels.h"

Status cpu_beam_step(Ops *ops, const BeamStep *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    int vector = min_int(cpu_register_width(cl), VECTOR_FOR(cl, 0, op->logits, op->bias));
    launch_start(&launch, cl, "cpu/beam_offer.cl", "cpu_beam_offer", 1, vector);
    launch_groups(&launch, op->beam * op->batch, 1, 1);
    LAUNCH_TENSORS(&launch, op->logits, op->bias, op->sentences, op->limits, op->scores, op->tokens, op->offer_scores,
                   op->offer_tokens);
    LAUNCH_VALUE(&launch, op->batch);
    LAUNCH_VALUE(&launch, op->step);
    TRY(launch_run(&cl->device, &launch));

    launch_start(&launch, cl, "beam_select.cl", "beam_select", 1, 1);
    launch_define(&launch, "MAX_BEAM", MAX_BEAM);
    launch_groups(&launch, op->batch, 1, 1);
    LAUNCH_TENSORS(&launch, op->offer_scores, op->offer_tokens, op->sentences, op->scores, op->tokens, op->parent_rows,
                   op->trail);
    LAUNCH_VALUE(&launch, op->batch);
    return launch_run(&cl->device, &launch);
}

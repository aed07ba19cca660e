// Operations on rows of logits: the loss, and the step of a beam search.
#include "ops/opencl/backend.h"

enum { SELECT_GROUP = 32 };

Status opencl_cross_entropy(Ops *ops, const CrossEntropy *op) {
    OpenCl *cl = opencl_of(ops);
    bool paired = op->consistency != 0;
    Launch launch;
    launch_start(&launch, cl, paired ? "consistency.cl" : "cross_entropy.cl",
                 paired ? "consistent_cross_entropy" : "cross_entropy", cl->group,
                 VECTOR_FOR(cl, 0, op->logits, op->bias));
    launch_groups(&launch, paired ? op->logits.rows / 2 : op->logits.rows, 1, 1);
    LAUNCH_TENSORS(&launch, op->logits, op->bias, op->targets, op->losses);
    LAUNCH_VALUE(&launch, op->smoothing);
    LAUNCH_VALUE(&launch, op->gradient_scale);
    if (paired)
        LAUNCH_VALUE(&launch, op->consistency);
    return launch_run(&cl->device, &launch);
}

Status opencl_beam_step(Ops *ops, const BeamStep *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    launch_start(&launch, cl, "beam_offer.cl", "beam_offer", cl->group, VECTOR_FOR(cl, 0, op->logits, op->bias));
    launch_groups(&launch, op->beam * op->batch, 1, 1);
    LAUNCH_TENSORS(&launch, op->logits, op->bias, op->sentences, op->limits, op->scores, op->tokens, op->offer_scores,
                   op->offer_tokens);
    LAUNCH_VALUE(&launch, op->batch);
    LAUNCH_VALUE(&launch, op->step);
    TRY(launch_run(&cl->device, &launch));

    int group = min_int(SELECT_GROUP, cl->group);
    launch_start(&launch, cl, "beam_select.cl", "beam_select", group, 1);
    launch_define(&launch, "MAX_BEAM", MAX_BEAM);
    launch_groups(&launch, divide_up(op->batch, group), 1, 1);
    LAUNCH_TENSORS(&launch, op->offer_scores, op->offer_tokens, op->sentences, op->scores, op->tokens, op->parent_rows,
                   op->trail);
    LAUNCH_VALUE(&launch, op->batch);
    return launch_run(&cl->device, &launch);
}

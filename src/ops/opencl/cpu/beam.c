#include "ops/opencl/cpu/kernels.h"

Status cpu_beam_step(Ops *ops, const BeamStep *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    int vector = min_int(cpu_register_width(cl), VECTOR_FOR(cl, 0, op->logits, op->bias));
    launch_start(&launch, cl, "cpu/beam_offer.cl", "cpu_beam_offer", 1, vector);
    launch_groups(&launch, op->beam * op->batch, 1, 1);
    return opencl_run_beam(cl, op, &launch);
}

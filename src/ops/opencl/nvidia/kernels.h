// What the files of this folder share.
#ifndef CLSEQ_OPS_OPENCL_NVIDIA_KERNELS_H
#define CLSEQ_OPS_OPENCL_NVIDIA_KERNELS_H

#include "ops/opencl/sublayers.h"

typedef struct {
    unsigned prepared_gemms; // a bit for each layout whose kernels are built
    Tensor exchange;         // see cl/nvidia/persistent.cl; whole launches of clear_exchange fit in it
    bool may_have_halted;
} NvidiaState;

static inline NvidiaState *nvidia_state(const OpenCl *cl) {
    return cl->tuned_state;
}

Status tensor_gemm(Ops *ops, const Gemm *op);

bool tensor_step_runs(const OpenCl *cl);
Status tensor_step_start(Launch *launch, OpenCl *cl, const Sublayers *sublayers);

// Whether a layer's steps, with the link to its neighbour multiplied beforehand, can run as persistent launches.
bool persistent_fits(const OpenCl *cl, const Sublayers *sublayers);
Status persistent_run(OpenCl *cl, Sublayers *sublayers);
// After a wait for the device: if a persistent launch gave up, counts a replay and stops using them.
Status persistent_recover(OpenCl *cl);

// Smaller tiles for a card that refuses those of its tuning. Both lower local_kib, add that to the plan, and warn.
bool shrink_tiles(Ops *ops, Status reason);
// Calls `build`, which launches nothing, with ever smaller tiles while one is refused. If all are, the tuning stays as
// it was, and the first refusal is the result.
MUST_CHECK Status build_or_shrink(OpenCl *cl, Status (*build)(OpenCl *cl, const void *context), const void *context);

#endif

// Smaller tiles for a card that refuses those of its tuning. They lower local_kib, add that to the plan, and warn.
#ifndef CLSEQ_OPS_OPENCL_NVIDIA_SHRINK_H
#define CLSEQ_OPS_OPENCL_NVIDIA_SHRINK_H

#include "ops/ops.h"

// Takes the next smaller tiles because of `reason`, which it frees. False, and nothing done, if there are none.
bool shrink_tiles(Ops *ops, Status reason);

struct OpenCl;
// Calls `build`, which launches nothing, with ever smaller tiles while one is refused. If all are, the tuning stays as
// it was, and the first refusal is the result.
MUST_CHECK Status build_or_shrink(struct OpenCl *cl, Status (*build)(struct OpenCl *cl, const void *context),
                                  const void *context);

#endif

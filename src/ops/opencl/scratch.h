// The back end's own buffers, whose size follows from the device's memory.
#ifndef CLSEQ_OPS_OPENCL_SCRATCH_H
#define CLSEQ_OPS_OPENCL_SCRATCH_H

#include "ops/ops.h"

// See Backend.renew_scratch.
MUST_CHECK Status opencl_renew_scratch(Ops *ops);

#endif

// The OpenCL back end.
#ifndef CLSEQ_OPS_OPENCL_OPENCL_H
#define CLSEQ_OPS_OPENCL_OPENCL_H

#include "ops/ops.h"

MUST_CHECK Status opencl_open(const OpsRequest *request, Ops **ops);

#endif

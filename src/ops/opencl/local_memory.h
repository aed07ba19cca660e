// What the driver says of the kernels built so far, apart from CLBlast's.
#ifndef CLSEQ_OPS_OPENCL_LOCAL_MEMORY_H
#define CLSEQ_OPS_OPENCL_LOCAL_MEMORY_H

#include "ops/ops.h"

// The kernel with the largest CL_KERNEL_LOCAL_MEM_SIZE, even if it was refused. NULL if none has any, as on the
// reference.
const char *opencl_most_local_memory(Ops *ops, size_t *bytes);

#endif

// Operations in the shape that suits a CPU: see cl/cpu/.
#ifndef CLSEQ_OPS_OPENCL_CPU_CPU_H
#define CLSEQ_OPS_OPENCL_CPU_CPU_H

#include "ops/opencl/opencl.h"

extern const TunedKernels CPU_KERNELS;

#endif

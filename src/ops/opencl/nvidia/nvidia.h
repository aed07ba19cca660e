// The bf16 kernels of cl/nvidia/, for the tensor cores of sm_80 and later.
#ifndef CLSEQ_OPS_OPENCL_NVIDIA_NVIDIA_H
#define CLSEQ_OPS_OPENCL_NVIDIA_NVIDIA_H

#include "ops/opencl/opencl.h"

extern const TunedKernels NVIDIA_KERNELS;

#endif

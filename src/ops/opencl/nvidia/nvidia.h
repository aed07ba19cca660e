// The bf16 kernels of cl/nvidia/, for the tensor cores of sm_80 and later.
#ifndef CLSEQ_OPS_OPENCL_NVIDIA_NVIDIA_H
#define CLSEQ_OPS_OPENCL_NVIDIA_NVIDIA_H

#include "ops/opencl/sublayers.h"

// Replaces entries of cl->table, and takes the scratch that they need.
void nvidia_specialise(OpenCl *cl);

Status tensor_gemm(Ops *ops, const Gemm *op);

// Sets up the launch of one fused step, all but its place in time.
Status tensor_step_start(Launch *launch, OpenCl *cl, const Sublayers *sublayers);

// Whether a layer's steps, with the link to its neighbour multiplied beforehand, can run as persistent launches.
bool persistent_fits(const OpenCl *cl, const Sublayers *sublayers);
Status persistent_run(OpenCl *cl, Sublayers *sublayers);
// After a wait for the device: if a persistent launch gave up, counts a replay and stops using them.
Status persistent_recover(OpenCl *cl);

#endif

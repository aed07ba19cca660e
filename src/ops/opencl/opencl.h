// The OpenCL back end.
#ifndef CLSEQ_OPS_OPENCL_OPENCL_H
#define CLSEQ_OPS_OPENCL_OPENCL_H

#include "ops/ops.h"

typedef struct OpenCl OpenCl;

// The kernels of one subfolder of cl/, for one family of devices.
typedef struct {
    bool (*suits)(const DeviceInfo *info);
    const char *devices; // those that it suits, for people
    TuningMode mode;
    ElementType real;
    size_t state_bytes; // of OpenCl.tuned_state, which starts as zeros
    // Replaces the portable entries of an OpenCl, and takes the scratch that its own need. Runs again when the memory
    // limit changes, after OpenCl.scratch was dropped.
    void (*specialise)(OpenCl *cl);
} TunedKernels;

// `choices` ends with NULL.
MUST_CHECK Status opencl_open(const OpsRequest *request, const TunedKernels *const *choices, Ops **ops);

#endif

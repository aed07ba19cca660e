// Calls CLBlast's fp32 GEMM with a given set of parameters.
#ifndef CLSEQ_DEVICE_CLBLAST_CALL_H
#define CLSEQ_DEVICE_CLBLAST_CALL_H

#include "device/device.h"

typedef struct {
    cl_mem buffer;
    size_t offset, stride; // in floats
    bool transposed;
} ClblastMatrix;

// c = a * b, in rows.
typedef struct {
    const char *operation; // for the profile
    const int *xgemm;
    size_t rows, columns, depth;
    ClblastMatrix a, b, c;
    bool accumulate;
} ClblastCall;

// The whole routine, for matrices that lie in any way.
MUST_CHECK Status clblast_temp_bytes(Device *device, const ClblastCall *call, size_t *bytes);
MUST_CHECK Status clblast_run_routine(Device *device, const ClblastCall *call, cl_mem temp);

// The indirect kernel alone, for `count` products that follow each other from the start of each buffer: a [depth,
// rows], b [depth, columns] and c [rows, columns], in whole tiles. `transposed` only names the call in the profile.
MUST_CHECK Status clblast_run_kernel(Device *device, const ClblastCall *call, size_t count);

#endif

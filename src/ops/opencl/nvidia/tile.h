// The shape of a work-group's tile: see cl/nvidia/tile.cl.
#ifndef CLSEQ_OPS_OPENCL_NVIDIA_TILE_H
#define CLSEQ_OPS_OPENCL_NVIDIA_TILE_H

#include "ops/opencl/backend.h"

typedef struct {
    int m, n, k;
    int warps_m, warps_n, warps_k;
    int stages; // fewer where local memory is short
} Tile;

typedef struct {
    bool transpose_a, transpose_b;
    bool aligned; // rows start on 16 bytes
} OperandLayout;

// Whether two stages fit in the local memory that the tuning allows.
bool tile_fits(const OpenCl *cl, Tile tile);
void tile_launch_start(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, Tile tile,
                       OperandLayout layout, int vector);

#endif

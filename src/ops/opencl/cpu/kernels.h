// What the files of this folder share.
#ifndef CLSEQ_OPS_OPENCL_CPU_KERNELS_H
#define CLSEQ_OPS_OPENCL_CPU_KERNELS_H

#include "ops/opencl/backend.h"

enum {
    TILE_ROWS = 6,
    WIDEST_PANEL = 64, // columns; a multiple of every PANEL_COLUMNS in cl/cpu/tile.cl
};

// The floats in one vector register: 4, 8 or 16. 0 if the device has none, as with a simulator.
int cpu_register_width(const OpenCl *cl);

Status cpu_gemm(Ops *ops, const Gemm *op);

#endif

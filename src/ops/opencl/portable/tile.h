// The shape of a work-group's tile of an fp32 product: see cl/tile.cl.
#ifndef CLSEQ_OPS_OPENCL_PORTABLE_TILE_H
#define CLSEQ_OPS_OPENCL_PORTABLE_TILE_H

#include "ops/opencl/backend.h"

typedef struct {
    int m, n, k;
    int item_m, item_n;
    int cost; // of one sum, in percent of the largest tile's
} FloatTile;

// Whether the device takes the kernels on cl/tile.cl.
bool float_tiles_run(const OpenCl *cl);
// The tile that ends first on `count` outputs of rows x columns.
FloatTile float_tile_for(const OpenCl *cl, int rows, int columns, int count);
// Adds the first argument, `zeros`. Of `layout`, only the transpositions count. `aligned`: the operands' rows can be
// read as float4.
void float_tile_start(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, FloatTile tile,
                      const Gemm *layout, bool aligned, int vector);

#endif

// The shape of a work-group's tile: see cl/nvidia/tile.cl.
#ifndef CLSEQ_OPS_OPENCL_NVIDIA_TILE_H
#define CLSEQ_OPS_OPENCL_NVIDIA_TILE_H

#include "ops/opencl/backend.h"

typedef struct {
    int m, n, k;
    int warps_m, warps_n, warps_k;
    int stages;
} Tile;

// Tiles of one size: for sm_90, for the 48 KiB of every other card, and for 24 KiB. The last may be missing.
enum { TILE_CHOICES = 3 };
typedef Tile TileChoices[TILE_CHOICES];

typedef struct {
    bool transpose_a, transpose_b;
    bool aligned; // rows start on 16 bytes
} OperandLayout;

// Whether the tuning lets a kernel declare so many bytes, with room for what the driver adds.
bool local_memory_fits(const OpenCl *cl, int bytes);
// The first that fits, or NULL.
const Tile *tile_choose(const OpenCl *cl, const TileChoices choices);
void tile_launch_start(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, Tile tile,
                       OperandLayout layout, int vector);

#endif

#include "ops/opencl/nvidia/tile.h"

// The driver sets the first address aside, so a tile starts 128 bytes in. This leaves it more.
enum { DRIVER_BYTES = 1024 };

bool local_memory_fits(const OpenCl *cl, int bytes) {
    return bytes + DRIVER_BYTES <= cl->device.tuning.local_kib * 1024;
}

const Tile *tile_choose(const OpenCl *cl, const TileChoices choices) {
    for (const Tile *tile = choices; tile < choices + TILE_CHOICES && tile->stages; tile++)
        if (local_memory_fits(cl, tile->stages * (tile->m + tile->n) * tile->k * 2))
            return tile;
    return NULL;
}

void tile_launch_start(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, Tile tile,
                       OperandLayout layout, int vector) {
    launch_start(launch, cl, file, kernel, 32 * tile.warps_m * tile.warps_n * tile.warps_k, vector);
    launch_define(launch, "TILE_M", tile.m);
    launch_define(launch, "TILE_N", tile.n);
    launch_define(launch, "TILE_K", tile.k);
    launch_define(launch, "WARPS_M", tile.warps_m);
    launch_define(launch, "WARPS_N", tile.warps_n);
    launch_define(launch, "WARPS_K", tile.warps_k);
    launch_define(launch, "STAGES", tile.stages);
    launch_define(launch, "TRANSPOSE_A", layout.transpose_a);
    launch_define(launch, "TRANSPOSE_B", layout.transpose_b);
    launch_define(launch, "ALIGNED", layout.aligned);
}

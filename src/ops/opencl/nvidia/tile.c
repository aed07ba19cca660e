#include "ops/opencl/nvidia/tile.h"

static int stages_that_fit(const OpenCl *cl, Tile tile) {
    return min_int(tile.stages, cl->device.tuning.local_kib * 1024 / ((tile.m + tile.n) * tile.k * 2));
}

bool tile_fits(const OpenCl *cl, Tile tile) {
    int split_sum_bytes = tile.warps_k > 1 ? tile.warps_k * tile.m * (tile.n + 8) * 4 : 0;
    return stages_that_fit(cl, tile) >= 2 && split_sum_bytes <= cl->device.tuning.local_kib * 1024;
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
    launch_define(launch, "STAGES", stages_that_fit(cl, tile));
    launch_define(launch, "TRANSPOSE_A", layout.transpose_a);
    launch_define(launch, "TRANSPOSE_B", layout.transpose_b);
    launch_define(launch, "ALIGNED", layout.aligned);
}

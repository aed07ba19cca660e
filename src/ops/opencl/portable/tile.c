#include "ops/opencl/portable/tile.h"

enum { GROUP = 256 };

// ci/kernel_builds.py reads this table.
static const FloatTile TILES[] = {{32, 64, 32, 8, 4, 100}, {16, 32, 64, 4, 8, 140}, {16, 16, 64, 4, 4, 180}};

bool float_tiles_run(const OpenCl *cl) {
    return !cl->lacks_tiles && cl->group == GROUP;
}

FloatTile float_tile_for(const OpenCl *cl, int rows, int columns, int count) {
    FloatTile best = TILES[0];
    int64_t least = INT64_MAX;
    for (const FloatTile *tile = TILES; tile < TILES + COUNT_OF(TILES); tile++) {
        int groups = divide_up(rows, tile->m) * divide_up(columns, tile->n) * count;
        int64_t cost = (int64_t)divide_up(groups, cl->device.tuning.cores) * tile->m * tile->n * tile->cost;
        if (cost < least) {
            least = cost;
            best = *tile;
        }
    }
    return best;
}

void float_tile_start(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, FloatTile tile,
                      const Gemm *layout, bool aligned, int vector) {
    launch_start(launch, cl, file, kernel, GROUP, vector);
    launch_define(launch, "TILE_M", tile.m);
    launch_define(launch, "TILE_N", tile.n);
    launch_define(launch, "TILE_K", tile.k);
    launch_define(launch, "ITEM_M", tile.item_m);
    launch_define(launch, "ITEM_N", tile.item_n);
    launch_define(launch, "TRANSPOSE_A", layout->transpose_a);
    launch_define(launch, "TRANSPOSE_B", layout->transpose_b);
    launch_define(launch, "ALIGNED", aligned);
    LAUNCH_VALUE(launch, cl->zeros.buffer);
}

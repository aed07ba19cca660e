#include "ops/opencl/nvidia/nvidia.h"
#include "ops/opencl/nvidia/tile.h"

// [backward][size]. Forward, a tile's columns are four for each unit.
static const Tile tiles[2][2] = {{{32, 64, 128, 1, 2, 4, 4}, {64, 128, 64, 2, 2, 2, 4}},
                                 {{32, 16, 256, 1, 1, 8, 4}, {64, 32, 128, 2, 1, 4, 4}}};

// Returns the number of groups.
static int start(Launch *launch, const OpenCl *cl, const Lanes *lanes, Tile tile) {
    bool backward = lanes->backward;
    OperandLayout layout = {.transpose_b = !backward, .aligned = lanes_operand_vector(cl, lanes) == 8};
    tile_launch_start(launch, cl, "nvidia/tensor_step.cl", backward ? "tensor_backward" : "tensor_forward", tile,
                      layout, min_int(2, lanes_vector(cl, lanes)));
    launch_define(launch, "BACKWARD", backward);
    launch_define(launch, "WITH_ABOVE", backward && lanes->shape.fused_lanes);
    int unit_tiles = divide_up(lanes->op->units, backward ? tile.n : tile.n / 4);
    int row_tiles = divide_up(lanes->op->batch, tile.m);
    launch_groups(launch, unit_tiles, row_tiles, lanes->count);
    lanes_bind(lanes, launch);
    return unit_tiles * row_tiles * lanes->count;
}

Status tensor_step_start(Launch *launch, OpenCl *cl, const Lanes *lanes) {
    const Tile *sizes = tiles[lanes->backward];
    int groups = start(launch, cl, lanes, sizes[0]);
    if (!tile_fits(cl, sizes[1]))
        return OK;
    // Both sizes are built at once, since another batch may call for the other.
    Launch large;
    start(&large, cl, lanes, sizes[1]);
    bool take_large = groups > 2 * cl->device.info.compute_units;
    TRY(launch_prepare(&cl->device, take_large ? launch : &large));
    if (take_large)
        *launch = large;
    return OK;
}

#include "ops/opencl/nvidia/kernels.h"
#include "ops/opencl/nvidia/tile.h"

// By pass. Forward, a tile's columns are four for each unit.
static const TileChoices small_tiles[2] = {
    {{32, 64, 128, 1, 2, 4, 4}, {32, 64, 64, 1, 2, 2, 3}, {32, 64, 32, 2, 2, 1, 3}},
    {{32, 16, 256, 1, 1, 8, 4}, {32, 16, 128, 1, 1, 4, 3}, {32, 16, 64, 2, 1, 2, 3}},
};
static const TileChoices large_tiles[2] = {
    {{64, 128, 64, 2, 2, 2, 4}, {64, 128, 32, 2, 4, 1, 3}},
    {{64, 32, 128, 2, 1, 4, 4}, {64, 32, 64, 2, 2, 2, 3}},
};

// Returns the number of groups.
static int start(Launch *launch, const OpenCl *cl, const Sublayers *sublayers, Tile tile) {
    bool backward = sublayers->backward;
    OperandLayout layout = {.transpose_b = !backward, .aligned = sublayers_operand_vector(cl, sublayers) == 8};
    tile_launch_start(launch, cl, "nvidia/tensor_step.cl", backward ? "tensor_backward" : "tensor_forward", tile,
                      layout, min_int(2, sublayers_vector(cl, sublayers)));
    launch_define(launch, "BACKWARD", backward);
    launch_define(launch, "WITH_ABOVE", backward && sublayers->shape.fused_sublayers);
    int unit_tiles = divide_up(sublayers->op->units, backward ? tile.n : tile.n / 4);
    int row_tiles = divide_up(sublayers->op->batch, tile.m);
    launch_groups(launch, unit_tiles, row_tiles, sublayers->count);
    sublayers_bind(sublayers, launch);
    return unit_tiles * row_tiles * sublayers->count;
}

typedef struct {
    Launch *launch;
    const Sublayers *sublayers;
} StepStart;

// Both sizes are built at once, since another batch may call for the other.
static Status build_sizes(OpenCl *cl, const void *context) {
    const StepStart *step = context;
    bool backward = step->sublayers->backward;
    int groups = start(step->launch, cl, step->sublayers, *tile_choose(cl, small_tiles[backward]));
    TRY(launch_prepare(&cl->device, step->launch));
    const Tile *tile = tile_choose(cl, large_tiles[backward]);
    if (!tile)
        return OK;
    Launch large;
    int large_groups = start(&large, cl, step->sublayers, *tile);
    TRY(launch_prepare(&cl->device, &large));
    // With shallow stages the large tile hides less of its loads, so it waits until its own groups fill the card.
    bool deep = tile == large_tiles[backward];
    if ((deep ? groups : large_groups) > 2 * cl->device.info.compute_units)
        *step->launch = large;
    return OK;
}

bool tensor_step_runs(const OpenCl *cl) {
    return !cl->lacks_tiles;
}

Status tensor_step_start(Launch *launch, OpenCl *cl, const Sublayers *sublayers) {
    return build_or_shrink(cl, build_sizes, &(StepStart){launch, sublayers});
}

// The launch of cl/fused_step.cl.
#include "ops/opencl/portable/tile.h"
#include "ops/opencl/sublayers.h"

static Status start(Launch *launch, OpenCl *cl, const Sublayers *sublayers) {
    const Recurrent *op = sublayers->op;
    bool backward = sublayers->backward;
    int columns = backward ? op->units : 4 * op->units;
    FloatTile tile = float_tile_for(cl, op->batch, columns, sublayers->count);
    float_tile_start(launch, cl, "fused_step.cl", backward ? "fused_backward" : "fused_forward", tile,
                     &(Gemm){.transpose_b = !backward}, sublayers_operand_vector(cl, sublayers) >= 4, 1);
    launch_define(launch, "BACKWARD", backward);
    launch_define(launch, "WITH_LINK", sublayers->shape.fused_sublayers != 0);
    launch_groups(launch, divide_up(op->batch, tile.m), divide_up(columns, tile.n), sublayers->count);
    sublayers_bind(sublayers, launch);
    return OK;
}

const StepKernel PORTABLE_STEP = {float_tiles_run, start};

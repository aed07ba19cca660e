#include "ops/opencl/nvidia/nvidia.h"
#include "ops/opencl/nvidia/tile.h"

#include <stdio.h>

// As in cl/nvidia/persistent.cl. More units than MOST_UNITS would not fit in the registers.
enum { GROUP = 256, TILE_ROWS = 16, TILE_UNITS = 32, MOST_UNITS = 512 };
enum { FEWEST_STEPS = 2 };

static int row_tiles(const Lanes *lanes) {
    return divide_up(lanes->op->batch, TILE_ROWS);
}

// How many tiles of sentences can have groups of their own, all running at once.
static int resident_tiles(const OpenCl *cl, const Lanes *lanes) {
    return cl->device.tuning.persistent_groups / (lanes->count * lanes->op->units / TILE_UNITS);
}

static int64_t words_per_turn(const Lanes *lanes) {
    int gates = lanes->backward ? cell_gates(lanes->op->cell) : 1;
    return (int64_t)lanes->count * row_tiles(lanes) * TILE_ROWS * gates * lanes->op->units / 2;
}

// SUMS_SIZE floats.
static int local_bytes(const Lanes *lanes) {
    int slices = lanes->backward ? 8 : 4;
    int gates = lanes->backward ? 1 : cell_gates(lanes->op->cell);
    return slices * TILE_ROWS * (gates * TILE_UNITS + 4) * (int)sizeof(float);
}

bool persistent_fits(const OpenCl *cl, const Lanes *lanes) {
    const Recurrent *op = lanes->op;
    return local_memory_fits(cl, local_bytes(lanes)) && recurrent_span(op) >= FEWEST_STEPS &&
           op->units % TILE_UNITS == 0 && op->units <= MOST_UNITS && !lanes->shape.fused_lanes &&
           row_tiles(lanes) <= (int64_t)resident_tiles(cl, lanes) * cl->device.tuning.persistent_tiles &&
           (FEWEST_STEPS + 1) * words_per_turn(lanes) <= cl->mail.columns && lanes_vector(cl, lanes) >= 4 &&
           lanes_operand_vector(cl, lanes) >= 4;
}

static Status run_turns(OpenCl *cl, const Lanes *lanes, int turns) {
    Launch launch;
    launch_start(&launch, cl, "nvidia/empty_mail.cl", "empty_mail", GROUP, 1);
    launch_groups(&launch, divide_up((turns + 1) * (int)words_per_turn(lanes), 4 * GROUP), 1, 1);
    LAUNCH_VALUE(&launch, cl->mail.buffer);
    TRY(launch_run(&cl->device, &launch));

    launch_start(&launch, cl, "nvidia/persistent.cl", lanes->backward ? "persistent_backward" : "persistent_forward",
                 GROUP, 2);
    launch_define(&launch, "BACKWARD", lanes->backward);
    launch_define(&launch, "BLOCKS", lanes->op->units / TILE_UNITS);
    int tiles_each = divide_up(row_tiles(lanes), resident_tiles(cl, lanes));
    launch_groups(&launch, lanes->op->units / TILE_UNITS, divide_up(row_tiles(lanes), tiles_each), lanes->count);
    LAUNCH_VALUE(&launch, cl->mail.buffer);
    LAUNCH_VALUE(&launch, cl->halted.buffer);
    LAUNCH_VALUE(&launch, cl->device.tuning.persistent_patience);
    LAUNCH_VALUE(&launch, turns);
    lanes_bind(lanes, &launch);
    cl->may_have_halted = true;
    return launch_run(&cl->device, &launch);
}

Status persistent_run(OpenCl *cl, Lanes *lanes) {
    int steps = recurrent_span(lanes->op);
    int most = (int)(cl->mail.columns / words_per_turn(lanes)) - 1;
    for (int turn = 0; turn < steps; turn += most) {
        lanes_at_turn(lanes, turn);
        TRY(run_turns(cl, lanes, min_int(most, steps - turn)));
    }
    return OK;
}

Status persistent_recover(OpenCl *cl) {
    int32_t halted = 0;
    if (cl->may_have_halted)
        TRY(device_read(&cl->device, cl->halted.buffer, 0, &halted, sizeof halted));
    cl->may_have_halted = false;
    if (!halted)
        return OK;
    cl->sequence = (SequenceKernel){0};
    cl->ops.replays++;
    (void)snprintf(cl->ops.warning, sizeof cl->ops.warning,
                   "a persistent kernel timed out, perhaps because the card is shared: repeating that work, and going "
                   "on with one launch a step");
    halted = 0;
    return device_write(&cl->device, cl->halted.buffer, 0, &halted, sizeof halted);
}

#include "ops/opencl/nvidia/kernels.h"
#include "ops/opencl/nvidia/tile.h"

#include <stdio.h>

// As in cl/nvidia/persistent.cl. More units than MOST_UNITS would not fit in the registers.
enum { GROUP = 256, TILE_ROWS = 16, TILE_UNITS = 32, MOST_UNITS = 512 };
enum { FEWEST_STEPS = 2 };

static int row_tiles(const Sublayers *sublayers) {
    return divide_up(sublayers->op->batch, TILE_ROWS);
}

// How many tiles of sentences can have groups of their own, all running at once.
static int resident_tiles(const OpenCl *cl, const Sublayers *sublayers) {
    return cl->device.tuning.persistent_groups / (sublayers->count * sublayers->op->units / TILE_UNITS);
}

static int64_t words_per_turn(const Sublayers *sublayers) {
    int gates = sublayers->backward ? cell_gates(sublayers->op->cell) : 1;
    return (int64_t)sublayers->count * row_tiles(sublayers) * TILE_ROWS * gates * sublayers->op->units / 2;
}

// SUMS_SIZE floats.
static int local_bytes(const Sublayers *sublayers) {
    int slices = sublayers->backward ? 8 : 4;
    int gates = sublayers->backward ? 1 : cell_gates(sublayers->op->cell);
    return slices * TILE_ROWS * (gates * TILE_UNITS + 4) * (int)sizeof(float);
}

bool persistent_fits(const OpenCl *cl, const Sublayers *sublayers) {
    const Recurrent *op = sublayers->op;
    return local_memory_fits(cl, local_bytes(sublayers)) && recurrent_span(op) >= FEWEST_STEPS &&
           op->units % TILE_UNITS == 0 && op->units <= MOST_UNITS && !sublayers->shape.fused_sublayers &&
           row_tiles(sublayers) <= (int64_t)resident_tiles(cl, sublayers) * cl->device.tuning.persistent_tiles &&
           (FEWEST_STEPS + 1) * words_per_turn(sublayers) <= nvidia_state(cl)->exchange.columns &&
           sublayers_vector(cl, sublayers) >= 4 && sublayers_operand_vector(cl, sublayers) >= 4;
}

static Status run_turns(OpenCl *cl, const Sublayers *sublayers, int turns) {
    Launch launch;
    launch_start(&launch, cl, "nvidia/clear_exchange.cl", "clear_exchange", GROUP, 1);
    launch_groups(&launch, divide_up((turns + 1) * (int)words_per_turn(sublayers), 4 * GROUP), 1, 1);
    LAUNCH_VALUE(&launch, nvidia_state(cl)->exchange.buffer);
    TRY(launch_run(&cl->device, &launch));

    launch_start(&launch, cl, "nvidia/persistent.cl",
                 sublayers->backward ? "persistent_backward" : "persistent_forward", GROUP, 2);
    launch_define(&launch, "BACKWARD", sublayers->backward);
    launch_define(&launch, "BLOCKS", sublayers->op->units / TILE_UNITS);
    int tiles_each = divide_up(row_tiles(sublayers), resident_tiles(cl, sublayers));
    launch_groups(&launch, sublayers->op->units / TILE_UNITS, divide_up(row_tiles(sublayers), tiles_each),
                  sublayers->count);
    LAUNCH_VALUE(&launch, nvidia_state(cl)->exchange.buffer);
    LAUNCH_VALUE(&launch, cl->halted.buffer);
    LAUNCH_VALUE(&launch, cl->device.tuning.persistent_patience);
    LAUNCH_VALUE(&launch, turns);
    sublayers_bind(sublayers, &launch);
    nvidia_state(cl)->may_have_halted = true;
    return launch_run(&cl->device, &launch);
}

Status persistent_run(OpenCl *cl, Sublayers *sublayers) {
    int steps = recurrent_span(sublayers->op);
    int most = (int)(nvidia_state(cl)->exchange.columns / words_per_turn(sublayers)) - 1;
    for (int turn = 0; turn < steps; turn += most) {
        sublayers_at_turn(sublayers, turn);
        TRY(run_turns(cl, sublayers, min_int(most, steps - turn)));
    }
    return OK;
}

Status persistent_recover(OpenCl *cl) {
    int32_t halted = 0;
    if (nvidia_state(cl)->may_have_halted)
        TRY(device_read(&cl->device, cl->halted.buffer, 0, &halted, sizeof halted));
    nvidia_state(cl)->may_have_halted = false;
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

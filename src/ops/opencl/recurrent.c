// Picks a way to run a stack of recurrent layers, and queues its launches.
#include "ops/opencl/nvidia/nvidia.h"
#include "ops/opencl/portable/tile.h"

static Tensor at_steps(const Recurrent *op, Tensor tensor, int first, int count) {
    return tensor_rows(tensor, first * op->batch, count * op->batch);
}

static Tensor in_span(const Recurrent *op, Tensor tensor) {
    return at_steps(op, tensor, op->first_step, recurrent_span(op));
}

static bool within(const Recurrent *op, int limit) {
    return (int64_t)op->batch * op->units <= limit;
}

static bool can_fuse(const OpenCl *cl, const Recurrent *op) {
    return within(op, cl->device.tuning.fused_step_limit) &&
           (cl->ops.real == TYPE_BF16 ? !cl->lacks_tiles : float_tiles_run(cl));
}

static bool gives_way(OpenCl *cl, Status status) {
    return opencl_gives_way(cl, status, "recurrent");
}

static Status start_fused(Launch *launch, OpenCl *cl, const Lanes *lanes) {
    if (cl->ops.real == TYPE_BF16)
        return tensor_step_start(launch, cl, lanes);
    const Recurrent *op = lanes->op;
    int columns = lanes->backward ? op->units : 4 * op->units;
    FloatTile tile = float_tile_for(cl, op->batch, columns, lanes->count);
    float_tile_start(launch, cl, "fused_step.cl", lanes->backward ? "fused_backward" : "fused_forward", tile,
                     &(Gemm){.transpose_b = !lanes->backward}, lanes_operand_vector(cl, lanes) >= 4, 1);
    launch_define(launch, "BACKWARD", lanes->backward);
    launch_define(launch, "WITH_LINK", lanes->shape.fused_lanes != 0);
    launch_groups(launch, divide_up(op->batch, tile.m), divide_up(columns, tile.n), lanes->count);
    lanes_bind(lanes, launch);
    return OK;
}

static void start_gates(Launch *launch, const OpenCl *cl, const Lanes *lanes) {
    launch_start_each(launch, cl, "gates.cl", lanes->backward ? "gates_backward" : "gates_forward", lanes->op->batch,
                      lanes->op->units, lanes_vector(cl, lanes));
    launch->groups[2] = (size_t)lanes->count;
    lanes_bind(lanes, launch);
}

// d_hidden += the gradient that a lane's `step` sends back through weight_hh.
static Status send_back(OpenCl *cl, const Lanes *lanes, int lane, int step) {
    const Tensor *tensors = lanes->tensors[lane];
    return cl->table.gemm(&cl->ops, &(Gemm){.a = at_steps(lanes->op, tensors[LANE_HIDDEN_GATES], step, 1),
                                            .b = tensors[LANE_WEIGHT_HH],
                                            .c = tensors[LANE_D_HIDDEN],
                                            .accumulate = true});
}

// The recurrent product of a lane's current step, as a GEMM of its own.
static Status multiply_state(OpenCl *cl, const Lanes *lanes, int lane) {
    const Recurrent *op = lanes->op;
    const Tensor *tensors = lanes->tensors[lane];
    int step = lane_step(lanes, lane);
    int forward = lane ? -1 : 1;
    int neighbour = lanes->backward ? step + forward : step - forward;
    bool at_edge = neighbour < 0 || neighbour == op->steps;
    if (at_edge && (lanes->backward || op->zero_start))
        return OK;
    if (lanes->backward)
        return send_back(cl, lanes, lane, neighbour);
    return cl->table.gemm(&cl->ops, &(Gemm){.a = at_steps(op, tensors[LANE_HIDDEN], neighbour + 1, 1),
                                            .b = tensors[LANE_WEIGHT_HH],
                                            .transpose_b = true,
                                            .c = at_steps(op, tensors[LANE_HIDDEN_GATES], step, 1),
                                            .accumulate = !cell_traits(op->cell)->split_gate});
}

static Status run_steps(OpenCl *cl, Lanes *lanes, bool fused) {
    Launch launch;
    if (fused)
        TRY(start_fused(&launch, cl, lanes));
    else
        start_gates(&launch, cl, lanes);
    for (int turn = 0; turn < recurrent_span(lanes->op); turn++) {
        lanes_at_turn(lanes, turn);
        for (int lane = 0; lane < lanes->count && !fused; lane++)
            TRY(multiply_state(cl, lanes, lane));
        launch_replace_last(&launch, &lanes->shape);
        TRY(launch_run(&cl->device, &launch));
    }
    return OK;
}

// The product that links a layer to its neighbour, for all steps at once: forward its input, backward d_output.
static Status multiply_link(OpenCl *cl, const Recurrent *op, int index, bool backward) {
    const RecurrentLayer *layer = &op->layers[index];
    if (!backward)
        return cl->table.gemm(&cl->ops, &(Gemm){.a = in_span(op, layer->input),
                                                .b = layer->weight_ih,
                                                .transpose_b = true,
                                                .c = in_span(op, layer->gates),
                                                .accumulate = index == 0 && op->projected});
    return cl->table.gemm(
        &cl->ops,
        &(Gemm){.a = in_span(op, layer[1].gates), .b = layer[1].weight_ih, .c = in_span(op, layer->d_output)});
}

static bool has_sequence_kernel(OpenCl *cl, const Lanes *lanes) {
    return cl->sequence.fits && cl->sequence.fits(cl, lanes);
}

static Status run_layer(OpenCl *cl, const Recurrent *op, int index, bool backward) {
    bool linked = !backward || index + 1 < op->layer_count;
    // For a single step, a GEMM of its own would only add a launch.
    bool fused = linked && recurrent_span(op) == 1 && op->directions == 1 && can_fuse(cl, op);
    if (linked && !fused)
        TRY(multiply_link(cl, op, index, backward));
    if (backward && tensor_present(op->sources))
        TRY(cl->table.clear(&cl->ops, &(Clear){op->d_slots}));
    Lanes lanes = lanes_start(op, backward);
    lanes_add_layer(&lanes, index, fused);
    if (has_sequence_kernel(cl, &lanes)) {
        Status status = cl->sequence.run(cl, &lanes);
        if (!gives_way(cl, status))
            return status;
        cl->sequence = (SequenceKernel){0};
    }
    if (can_fuse(cl, op)) {
        Status status = run_steps(cl, &lanes, true);
        if (!gives_way(cl, status))
            return status;
        cl->lacks_tiles = true;
    }
    if (fused) {
        TRY(multiply_link(cl, op, index, backward));
        lanes = lanes_start(op, backward);
        lanes_add_layer(&lanes, index, false);
    }
    return run_steps(cl, &lanes, false);
}

static bool plan_wavefront(OpenCl *cl, const Recurrent *op, bool backward, Lanes *lanes) {
    if (op->directions != 1 || op->layer_count == 1 || recurrent_span(op) == 1 || !can_fuse(cl, op) ||
        !within(op, cl->device.tuning.wavefront_limit) || tensor_present(op->sources))
        return false;
    // One launch for all of a layer's steps beats one for each diagonal.
    *lanes = lanes_start(op, backward);
    lanes_add_layer(lanes, 0, false);
    if (has_sequence_kernel(cl, lanes))
        return false;
    *lanes = lanes_start(op, backward);
    for (int index = 0; index < op->layer_count; index++)
        lanes_add_layer(lanes, index, backward ? index + 1 < op->layer_count : index > 0);
    return lanes_are_even(lanes);
}

// All layers at once, each a step behind the one below: diagonal d holds layer l's step d - l.
static Status run_wavefront(OpenCl *cl, Lanes *lanes) {
    const Recurrent *op = lanes->op;
    Launch launch;
    TRY(start_fused(&launch, cl, lanes));
    TRY(launch_prepare(&cl->device, &launch)); // while it can still give way
    if (!lanes->backward)
        TRY(multiply_link(cl, op, 0, false));
    int diagonals = recurrent_span(op) + op->layer_count - 1;
    lanes->shape.step_per_lane = -1;
    for (int turn = 0; turn < diagonals; turn++) {
        int diagonal = lanes->backward ? diagonals - 1 - turn : turn;
        lanes->shape.step = op->first_step + diagonal;
        lanes->shape.first_lane = max_int(0, diagonal + 1 - recurrent_span(op));
        launch.groups[2] = (size_t)(min_int(op->layer_count, diagonal + 1) - lanes->shape.first_lane);
        launch_replace_last(&launch, &lanes->shape);
        TRY(launch_run(&cl->device, &launch));
    }
    return OK;
}

static Status run_stack(OpenCl *cl, const Recurrent *op, bool backward) {
    Lanes lanes;
    if (plan_wavefront(cl, op, backward, &lanes)) {
        Status status = run_wavefront(cl, &lanes);
        if (!gives_way(cl, status))
            return status;
        cl->lacks_tiles = true;
    }
    for (int turn = 0; turn < op->layer_count; turn++)
        TRY(run_layer(cl, op, backward ? op->layer_count - 1 - turn : turn, backward));
    return OK;
}

Status opencl_recurrent_forward(Ops *ops, const Recurrent *op) {
    return run_stack(opencl_of(ops), op, false);
}

Status opencl_recurrent_backward(Ops *ops, const Recurrent *op) {
    OpenCl *cl = opencl_of(ops);
    TRY(run_stack(cl, op, true));
    for (int index = 0; index < op->layer_count && op->first_step == 0 && !op->zero_start; index++) {
        Lanes lanes = lanes_start(op, true);
        lanes_add_layer(&lanes, index, false);
        for (int lane = 0; lane < lanes.count; lane++)
            TRY(send_back(cl, &lanes, lane, lane ? op->steps - 1 : 0));
    }
    return OK;
}

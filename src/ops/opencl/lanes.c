#include "ops/opencl/lanes.h"

Lanes lanes_start(const Recurrent *op, bool backward) {
    return (Lanes){.op = op,
                   .backward = backward,
                   .shape = {.batch = op->batch,
                             .units = op->units,
                             .steps = op->steps,
                             .bidirectional = op->directions == 2,
                             .zero_start = op->zero_start,
                             .zero_end = op->zero_end}};
}

static Tensor direction_columns(Tensor tensor, int direction, int count) {
    return tensor_columns(tensor, direction * count, count);
}

static void add_dropout(Lanes *lanes, int lane, Dropout dropout) {
    StepShape *shape = &lanes->shape;
    if (dropout.rate == 0)
        return;
    Dropout common = shape->dropout_lanes ? shape->dropout : dropout;
    lanes->mixed_dropout |= dropout.rate != common.rate || dropout.batch != common.batch ||
                            dropout.first_example != common.first_example || dropout.first_step != common.first_step;
    shape->dropout = common;
    shape->dropout_lanes |= 1U << lane;
    shape->keys[lane] = dropout.key;
}

static void add_lane(Lanes *lanes, int index, int direction, bool fused) {
    const Recurrent *op = lanes->op;
    const RecurrentLayer *layer = &op->layers[index];
    int units = op->units;
    int gate_count = cell_gates(op->cell) * units;
    int lane = lanes->count++;
    Tensor *tensors = lanes->tensors[lane];
    tensors[LANE_WEIGHT_HH] = tensor_rows(layer->weight_hh, direction * gate_count, gate_count);
    tensors[LANE_GATES] = direction_columns(layer->gates, direction, gate_count);
    tensors[LANE_HIDDEN_GATES] = direction_columns(layer->hidden_gates, direction, gate_count);
    tensors[LANE_CELL] = direction_columns(layer->cell, direction, units);
    bool projected = !fused;
    if (lanes->backward) {
        if (fused) {
            tensors[LANE_OPERAND] = layer[1].gates;
            tensors[LANE_OPERAND_WEIGHT] = layer[1].weight_ih;
        } else {
            tensors[LANE_D_OUTPUT] = direction_columns(layer->d_output, direction, units);
            projected = tensor_present(layer->d_output);
        }
        tensors[LANE_D_HIDDEN] = direction_columns(layer->d_hidden, direction, units);
        tensors[LANE_D_CELL] = direction_columns(layer->d_cell, direction, units);
    } else {
        if (fused) {
            tensors[LANE_OPERAND] = layer->input;
            tensors[LANE_OPERAND_WEIGHT] = layer->weight_ih;
            projected = index == 0 && op->projected;
        }
        tensors[LANE_HIDDEN] = direction_columns(layer->hidden, direction, units);
        tensors[LANE_OUTPUT] = direction_columns(layer->output, direction, units);
        tensors[LANE_FINAL_HIDDEN] = direction_columns(layer->final_hidden, direction, units);
        tensors[LANE_FINAL_CELL] = direction_columns(layer->final_cell, direction, units);
        tensors[LANE_BIAS] = direction_columns(layer->bias, direction, gate_count);
        tensors[LANE_BIAS_HH] = direction_columns(layer->bias_hh, direction, gate_count);
    }
    lanes->shape.projected_lanes |= (unsigned)projected << lane;
    lanes->shape.fused_lanes |= (unsigned)fused << lane;
    add_dropout(lanes, lane, layer->dropout);
}

void lanes_add_layer(Lanes *lanes, int layer, bool fused) {
    for (int direction = 0; direction < lanes->op->directions; direction++)
        add_lane(lanes, layer, direction, fused);
}

static int tensor_count(const Lanes *lanes) {
    return lanes->backward ? BACKWARD_TENSORS : FORWARD_TENSORS;
}

// Finds lane 0's view and the spacing from the lanes that have the tensor. False if no such pair gives them all.
static bool fit_lanes(const Lanes *lanes, int which, Tensor *first, int *spacing) {
    int known = -1;
    int present = 0;
    *first = (Tensor){0};
    *spacing = 0;
    for (int lane = 0; lane < lanes->count; lane++) {
        Tensor tensor = lanes->tensors[lane][which];
        if (!tensor_present(tensor))
            continue;
        if (present++ == 0) {
            *first = tensor;
            known = lane;
        } else if (present == 2) {
            *spacing = (tensor.offset - first->offset) / (lane - known);
        }
        if (tensor.buffer != first->buffer || tensor.stride != first->stride ||
            tensor.offset != first->offset + (lane - known) * *spacing)
            return false;
    }
    first->offset -= known * *spacing;
    // The kernel tells by its view whether a final state is wanted.
    bool optional = !lanes->backward && (which == LANE_FINAL_HIDDEN || which == LANE_FINAL_CELL);
    return !optional || present == 0 || present == lanes->count;
}

bool lanes_are_even(const Lanes *lanes) {
    Tensor first;
    int spacing;
    for (int which = 0; which < tensor_count(lanes); which++)
        if (!fit_lanes(lanes, which, &first, &spacing))
            return false;
    return !lanes->mixed_dropout;
}

int lanes_vector(const OpenCl *cl, const Lanes *lanes) {
    int vector = VECTOR_FOR(cl, 0, lanes->op->d_slots);
    for (int lane = 0; lane < lanes->count; lane++)
        vector = min_int(vector, widest_vector(cl, lanes->op->units, lanes->tensors[lane] + LANE_GATES,
                                               (size_t)(tensor_count(lanes) - LANE_GATES)));
    return vector;
}

int lanes_operand_vector(const OpenCl *cl, const Lanes *lanes) {
    int vector = cl->vector;
    for (int lane = 0; lane < lanes->count; lane++) {
        const Tensor *tensors = lanes->tensors[lane];
        // A vector that divides the bitwise or of two sizes divides both.
        vector = min_int(vector, VECTOR_FOR(cl, lanes->op->units | tensors[LANE_OPERAND].columns, tensors[LANE_OPERAND],
                                            tensors[LANE_OPERAND_WEIGHT], tensors[LANE_WEIGHT_HH],
                                            tensors[lanes->backward ? LANE_HIDDEN_GATES : LANE_HIDDEN]));
    }
    return vector;
}

void lanes_bind(const Lanes *lanes, Launch *launch) {
    const CellTraits *cell = cell_traits(lanes->op->cell);
    launch_define(launch, cell->define, 1);
    launch_define(launch, "GATES", cell->gates);
    launch_define(launch, "SPLIT_GATE", cell->split_gate);
    launch_define(launch, "SAVES_SLOTS", !cell->plain);
    launch_define(launch, "MAX_LAYERS", MAX_LAYERS);
    launch_define(launch, "STACKED", tensor_present(lanes->op->sources));
    for (int which = 0; which < tensor_count(lanes); which++) {
        Tensor first;
        int spacing;
        fit_lanes(lanes, which, &first, &spacing);
        launch_lanes(launch, first, spacing);
    }
    LAUNCH_TENSORS(launch, lanes->op->lengths);
    if (tensor_present(lanes->op->sources))
        LAUNCH_TENSORS(launch, lanes->op->sources, lanes->op->d_slots);
    LAUNCH_VALUE(launch, lanes->shape);
}

void lanes_at_turn(Lanes *lanes, int turn) {
    const Recurrent *op = lanes->op;
    lanes->shape.step = lanes->backward ? op->end_step - 1 - turn : op->first_step + turn;
    lanes->shape.step_per_lane = op->steps - 1 - 2 * lanes->shape.step;
}

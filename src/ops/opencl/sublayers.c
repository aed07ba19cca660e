#include "ops/opencl/sublayers.h"

Sublayers sublayers_start(const Recurrent *op, bool backward) {
    return (Sublayers){.op = op,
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

static void add_dropout(Sublayers *sublayers, int sublayer, Dropout dropout) {
    StepShape *shape = &sublayers->shape;
    if (dropout.rate == 0)
        return;
    Dropout common = shape->dropout_sublayers ? shape->dropout : dropout;
    sublayers->mixed_dropout |= dropout.rate != common.rate || dropout.batch != common.batch ||
                                dropout.first_example != common.first_example ||
                                dropout.first_step != common.first_step;
    shape->dropout = common;
    shape->dropout_sublayers |= 1U << sublayer;
    shape->keys[sublayer] = dropout.key;
}

static void add_sublayer(Sublayers *sublayers, int index, int direction, bool fused) {
    const Recurrent *op = sublayers->op;
    const RecurrentLayer *layer = &op->layers[index];
    int units = op->units;
    int gate_count = cell_gates(op->cell) * units;
    int sublayer = sublayers->count++;
    Tensor *tensors = sublayers->tensors[sublayer];
    tensors[SUBLAYER_WEIGHT_HH] = tensor_rows(layer->weight_hh, direction * gate_count, gate_count);
    tensors[SUBLAYER_GATES] = direction_columns(layer->gates, direction, gate_count);
    tensors[SUBLAYER_HIDDEN_GATES] = direction_columns(layer->hidden_gates, direction, gate_count);
    tensors[SUBLAYER_CELL] = direction_columns(layer->cell, direction, units);
    bool projected = !fused;
    if (sublayers->backward) {
        if (fused) {
            tensors[SUBLAYER_OPERAND] = layer[1].gates;
            tensors[SUBLAYER_OPERAND_WEIGHT] = layer[1].weight_ih;
        } else {
            tensors[SUBLAYER_D_OUTPUT] = direction_columns(layer->d_output, direction, units);
            projected = tensor_present(layer->d_output);
        }
        tensors[SUBLAYER_D_HIDDEN] = direction_columns(layer->d_hidden, direction, units);
        tensors[SUBLAYER_D_CELL] = direction_columns(layer->d_cell, direction, units);
    } else {
        if (fused) {
            tensors[SUBLAYER_OPERAND] = layer->input;
            tensors[SUBLAYER_OPERAND_WEIGHT] = layer->weight_ih;
            projected = index == 0 && op->projected;
        }
        tensors[SUBLAYER_HIDDEN] = direction_columns(layer->hidden, direction, units);
        tensors[SUBLAYER_OUTPUT] = direction_columns(layer->output, direction, units);
        tensors[SUBLAYER_FINAL_HIDDEN] = direction_columns(layer->final_hidden, direction, units);
        tensors[SUBLAYER_FINAL_CELL] = direction_columns(layer->final_cell, direction, units);
        tensors[SUBLAYER_BIAS] = direction_columns(layer->bias, direction, gate_count);
        tensors[SUBLAYER_BIAS_HH] = direction_columns(layer->bias_hh, direction, gate_count);
    }
    sublayers->shape.projected_sublayers |= (unsigned)projected << sublayer;
    sublayers->shape.fused_sublayers |= (unsigned)fused << sublayer;
    add_dropout(sublayers, sublayer, layer->dropout);
}

void sublayers_add_layer(Sublayers *sublayers, int layer, bool fused) {
    for (int direction = 0; direction < sublayers->op->directions; direction++)
        add_sublayer(sublayers, layer, direction, fused);
}

static int tensor_count(const Sublayers *sublayers) {
    return sublayers->backward ? BACKWARD_TENSORS : FORWARD_TENSORS;
}

// Finds sublayer 0's view and the spacing from those that have the tensor. False if no such pair gives them all.
static bool fit_sublayers(const Sublayers *sublayers, int which, Tensor *first, int *spacing) {
    int known = -1;
    int present = 0;
    *first = (Tensor){0};
    *spacing = 0;
    for (int sublayer = 0; sublayer < sublayers->count; sublayer++) {
        Tensor tensor = sublayers->tensors[sublayer][which];
        if (!tensor_present(tensor))
            continue;
        if (present++ == 0) {
            *first = tensor;
            known = sublayer;
        } else if (present == 2) {
            *spacing = (tensor.offset - first->offset) / (sublayer - known);
        }
        if (tensor.buffer != first->buffer || tensor.stride != first->stride ||
            tensor.offset != first->offset + (sublayer - known) * *spacing)
            return false;
    }
    first->offset -= known * *spacing;
    // The kernel tells by its view whether a final state is wanted.
    bool optional = !sublayers->backward && (which == SUBLAYER_FINAL_HIDDEN || which == SUBLAYER_FINAL_CELL);
    return !optional || present == 0 || present == sublayers->count;
}

bool sublayers_are_even(const Sublayers *sublayers) {
    Tensor first;
    int spacing;
    for (int which = 0; which < tensor_count(sublayers); which++)
        if (!fit_sublayers(sublayers, which, &first, &spacing))
            return false;
    return !sublayers->mixed_dropout;
}

int sublayers_vector(const OpenCl *cl, const Sublayers *sublayers) {
    int vector = VECTOR_FOR(cl, 0, sublayers->op->d_slots);
    for (int sublayer = 0; sublayer < sublayers->count; sublayer++)
        vector = min_int(vector, widest_vector(cl, sublayers->op->units, sublayers->tensors[sublayer] + SUBLAYER_GATES,
                                               (size_t)(tensor_count(sublayers) - SUBLAYER_GATES)));
    return vector;
}

int sublayers_operand_vector(const OpenCl *cl, const Sublayers *sublayers) {
    int vector = cl->vector;
    for (int sublayer = 0; sublayer < sublayers->count; sublayer++) {
        const Tensor *tensors = sublayers->tensors[sublayer];
        // A vector that divides the bitwise or of two sizes divides both.
        vector = min_int(vector, VECTOR_FOR(cl, sublayers->op->units | tensors[SUBLAYER_OPERAND].columns,
                                            tensors[SUBLAYER_OPERAND], tensors[SUBLAYER_OPERAND_WEIGHT],
                                            tensors[SUBLAYER_WEIGHT_HH],
                                            tensors[sublayers->backward ? SUBLAYER_HIDDEN_GATES : SUBLAYER_HIDDEN]));
    }
    return vector;
}

void sublayers_bind(const Sublayers *sublayers, Launch *launch) {
    const CellTraits *cell = cell_traits(sublayers->op->cell);
    launch_define(launch, cell->define, 1);
    launch_define(launch, "GATES", cell->gates);
    launch_define(launch, "SPLIT_GATE", cell->split_gate);
    launch_define(launch, "SAVES_SLOTS", !cell->plain);
    launch_define(launch, "MAX_LAYERS", MAX_LAYERS);
    launch_define(launch, "STACKED", tensor_present(sublayers->op->sources));
    for (int which = 0; which < tensor_count(sublayers); which++) {
        Tensor first;
        int spacing;
        fit_sublayers(sublayers, which, &first, &spacing);
        launch_sublayers(launch, first, spacing);
    }
    LAUNCH_TENSORS(launch, sublayers->op->lengths);
    if (tensor_present(sublayers->op->sources))
        LAUNCH_TENSORS(launch, sublayers->op->sources, sublayers->op->d_slots);
    LAUNCH_VALUE(launch, sublayers->shape);
}

void sublayers_at_turn(Sublayers *sublayers, int turn) {
    const Recurrent *op = sublayers->op;
    sublayers->shape.step = sublayers->backward ? op->end_step - 1 - turn : op->first_step + turn;
    sublayers->shape.step_per_sublayer = op->steps - 1 - 2 * sublayers->shape.step;
}

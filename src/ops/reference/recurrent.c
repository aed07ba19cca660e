// A stack, layer by layer and step by step. Forward leaves x in `gates` and p in `hidden_gates`, or their sum where
// those are one tensor; backward works out the activations again.
#include "ops/reference/cells.h"
#include "ops/reference/internal.h"

// One direction of one layer.
typedef struct {
    const Recurrent *stack;
    const RecurrentLayer *layer;
    int direction;
} Lane;

// The lane's columns, in block `index` of B rows.
static Tensor lane_block(Lane lane, Tensor tensor, int index) {
    int width = tensor.columns / lane.stack->directions;
    Tensor rows = tensor_rows(tensor, index * lane.stack->batch, lane.stack->batch);
    return tensor_columns(rows, lane.direction * width, width);
}

static Tensor lane_weight(Lane lane) {
    int rows = lane.layer->weight_hh.rows / lane.stack->directions;
    return tensor_rows(lane.layer->weight_hh, lane.direction * rows, rows);
}

// The step that the lane runs in the given turn of this call.
static int step_in_turn(Lane lane, int turn) {
    return lane.direction == 0 ? lane.stack->first_step + turn : lane.stack->end_step - 1 - turn;
}

static int slot_before(Lane lane, int step) {
    return lane.direction == 0 ? step : step + 2;
}

static bool has_ended(const Recurrent *stack, int sentence, int step) {
    return tensor_present(stack->lengths) && step >= *int_row(stack->lengths, sentence);
}

// The slot that a Stack-LSTM's pops uncover after this step, or -1 if the step's own state goes on.
static int uncovered_slot(const Recurrent *stack, int sentence, int step) {
    int source = tensor_present(stack->sources) ? *int_row(stack->sources, step * stack->batch + sentence) : step + 1;
    return source <= step ? source : -1;
}

static float output_dropout(Lane lane, int step, int sentence, int unit) {
    return dropout_factor(lane.layer->dropout, step * lane.stack->batch + sentence,
                          lane.direction * lane.stack->units + unit);
}

// The rows of this call's steps.
static Tensor running_rows(const Recurrent *stack, Tensor tensor) {
    return tensor_rows(tensor, stack->first_step * stack->batch, (stack->end_step - stack->first_step) * stack->batch);
}

static GateTerms load_terms(const Recurrent *stack, const float *x, const float *p, int unit) {
    GateTerms terms = {0};
    for (int gate = 0; gate < cell_gates(stack->cell); gate++) {
        terms.x[gate] = x[gate * stack->units + unit];
        terms.p[gate] = p[gate * stack->units + unit];
    }
    return terms;
}

static void store_terms(const Recurrent *stack, const GateTerms *terms, float *x, float *p, int unit) {
    for (int gate = 0; gate < cell_gates(stack->cell); gate++) {
        x[gate * stack->units + unit] = terms->x[gate];
        p[gate * stack->units + unit] = terms->p[gate];
    }
}

static Status expect_layer(const Recurrent *stack, const RecurrentLayer *layer) {
    int rows = stack->steps * stack->batch;
    int width = stack->directions * stack->units;
    const CellTraits *cell = cell_traits(stack->cell);
    int gate_width = cell->gates * width;
    EXPECT(cell->gates + cell->split_gate <= MAX_GATES);
    EXPECT_FLOATS(layer->weight_hh, gate_width, stack->units);
    EXPECT_FLOATS(layer->gates, rows, gate_width);
    EXPECT_FLOATS(layer->hidden_gates, rows, gate_width);
    EXPECT((float_row(layer->gates, 0) != float_row(layer->hidden_gates, 0)) == cell->split_gate);
    EXPECT_FLOATS(layer->hidden, rows + 2 * stack->batch, width);
    EXPECT_FLOATS(layer->cell, rows + 2 * stack->batch, width);
    EXPECT_FLOATS(layer->output, rows, width);
    EXPECT_FLOATS(layer->input, rows, layer->weight_ih.columns);
    if (cell->split_gate)
        EXPECT_FLOATS(layer->bias_hh, 1, gate_width);
    if (tensor_present(layer->final_hidden))
        EXPECT_FLOATS(layer->final_hidden, stack->batch, width);
    if (tensor_present(layer->final_cell))
        EXPECT_FLOATS(layer->final_cell, stack->batch, width);
    return OK;
}

static Status expect_sources(const Recurrent *stack) {
    EXPECT(stack->cell == CELL_LSTM && stack->directions == 1 && stack->zero_start && !tensor_present(stack->lengths));
    EXPECT_INTS(stack->sources, stack->steps * stack->batch, 1);
    for (int step = stack->first_step; step < stack->end_step; step++)
        EXPECT_LIST(tensor_rows(stack->sources, step * stack->batch, stack->batch), stack->batch, 0, step + 1);
    return OK;
}

static Status expect_stack(const Recurrent *stack) {
    EXPECT(stack->layer_count >= 1 && stack->layer_count <= MAX_LAYERS);
    EXPECT(stack->first_step >= 0 && stack->first_step < stack->end_step && stack->end_step <= stack->steps);
    EXPECT(stack->directions == 1 || (stack->directions == 2 && stack->end_step - stack->first_step == stack->steps));
    if (tensor_present(stack->lengths))
        EXPECT_LIST(stack->lengths, stack->batch, 0, stack->steps);
    if (tensor_present(stack->sources))
        TRY(expect_sources(stack));
    for (int index = 0; index < stack->layer_count; index++)
        TRY(expect_layer(stack, &stack->layers[index]));
    return OK;
}

static void forward_sentence(Lane lane, int step, int sentence) {
    const RecurrentLayer *layer = lane.layer;
    const float *x = float_row(lane_block(lane, layer->gates, step), sentence);
    const float *p = float_row(lane_block(lane, layer->hidden_gates, step), sentence);
    const float *h = float_row(lane_block(lane, layer->hidden, slot_before(lane, step)), sentence);
    const float *c = float_row(lane_block(lane, layer->cell, slot_before(lane, step)), sentence);
    float *next_h = float_row(lane_block(lane, layer->hidden, step + 1), sentence);
    float *next_c = float_row(lane_block(lane, layer->cell, step + 1), sentence);
    float *output = float_row(lane_block(lane, layer->output, step), sentence);
    for (int unit = 0; unit < lane.stack->units; unit++) {
        UnitState state = {.h = h[unit], .c = c[unit]};
        if (!has_ended(lane.stack, sentence, step)) {
            GateTerms terms = load_terms(lane.stack, x, p, unit);
            state = reference_cell_forward(lane.stack->cell, &terms, state.c);
        }
        next_h[unit] = state.h;
        next_c[unit] = state.c;
        output[unit] = state.h * output_dropout(lane, step, sentence, unit);
    }
    int slot = uncovered_slot(lane.stack, sentence, step);
    for (int unit = 0; slot >= 0 && unit < lane.stack->units; unit++) {
        next_h[unit] = float_row(lane_block(lane, layer->hidden, slot), sentence)[unit];
        next_c[unit] = float_row(lane_block(lane, layer->cell, slot), sentence)[unit];
    }
}

static Status forward_step(Ops *ops, Lane lane, int step) {
    const RecurrentLayer *layer = lane.layer;
    Gemm hidden_term = {.a = lane_block(lane, layer->hidden, slot_before(lane, step)),
                        .b = lane_weight(lane),
                        .transpose_b = true,
                        .c = lane_block(lane, layer->hidden_gates, step)};
    int gate_width = hidden_term.c.columns;
    if (cell_traits(lane.stack->cell)->split_gate)
        hidden_term.bias = tensor_columns(layer->bias_hh, lane.direction * gate_width, gate_width);
    else
        hidden_term.accumulate = true;
    TRY(reference_gemm(ops, &hidden_term));
    for (int sentence = 0; sentence < lane.stack->batch; sentence++)
        forward_sentence(lane, step, sentence);
    return OK;
}

static Status forward_lane(Ops *ops, Lane lane) {
    const Recurrent *stack = lane.stack;
    const RecurrentLayer *layer = lane.layer;
    int turns = stack->end_step - stack->first_step;
    if (stack->zero_start && stack->first_step == 0) {
        int first_slot = slot_before(lane, step_in_turn(lane, 0));
        reference_zero(lane_block(lane, layer->hidden, first_slot));
        reference_zero(lane_block(lane, layer->cell, first_slot));
    }
    for (int turn = 0; turn < turns; turn++)
        TRY(forward_step(ops, lane, step_in_turn(lane, turn)));

    int last_slot = step_in_turn(lane, turns - 1) + 1;
    if (stack->end_step == stack->steps && tensor_present(layer->final_hidden))
        reference_copy(lane_block(lane, layer->hidden, last_slot), lane_block(lane, layer->final_hidden, 0));
    if (stack->end_step == stack->steps && tensor_present(layer->final_cell))
        reference_copy(lane_block(lane, layer->cell, last_slot), lane_block(lane, layer->final_cell, 0));
    return OK;
}

Status reference_recurrent_forward(Ops *ops, const Recurrent *stack) {
    TRY(expect_stack(stack));
    for (int index = 0; index < stack->layer_count; index++) {
        const RecurrentLayer *layer = &stack->layers[index];
        TRY(reference_gemm(ops, &(Gemm){.a = running_rows(stack, layer->input),
                                        .b = layer->weight_ih,
                                        .transpose_b = true,
                                        .c = running_rows(stack, layer->gates),
                                        .accumulate = index == 0 && stack->projected,
                                        .bias = layer->bias}));
        for (int direction = 0; direction < stack->directions; direction++)
            TRY(forward_lane(ops, (Lane){stack, layer, direction}));
    }
    return OK;
}

// Completes the gradient of slot step + 1. If that slot is a copy, it all goes to the original.
static void backward_pops(Lane lane, int step, int sentence) {
    const Recurrent *stack = lane.stack;
    int slot = uncovered_slot(stack, sentence, step);
    const Tensor parts[] = {lane.layer->d_hidden, lane.layer->d_cell};
    for (int part = 0; part < 2; part++) {
        Tensor owed = tensor_columns(stack->d_slots, part * stack->units, stack->units);
        float *gradient = float_row(parts[part], sentence);
        for (int unit = 0; unit < stack->units; unit++) {
            gradient[unit] += float_row(owed, (step + 1) * stack->batch + sentence)[unit];
            if (slot >= 0) {
                float_row(owed, slot * stack->batch + sentence)[unit] += gradient[unit];
                gradient[unit] = 0;
            }
        }
    }
}

// Takes d_hidden and d_cell back over one step, but for the path from h through p.
static void backward_sentence(Lane lane, int step, int sentence) {
    const RecurrentLayer *layer = lane.layer;
    float *x = float_row(lane_block(lane, layer->gates, step), sentence);
    float *p = float_row(lane_block(lane, layer->hidden_gates, step), sentence);
    const float *c = float_row(lane_block(lane, layer->cell, slot_before(lane, step)), sentence);
    float *d_h = float_row(lane_block(lane, layer->d_hidden, 0), sentence);
    float *d_c = float_row(lane_block(lane, layer->d_cell, 0), sentence);
    const float *d_output =
        tensor_present(layer->d_output) ? float_row(lane_block(lane, layer->d_output, step), sentence) : NULL;
    if (tensor_present(lane.stack->sources))
        backward_pops(lane, step, sentence);
    for (int unit = 0; unit < lane.stack->units; unit++) {
        if (d_output)
            d_h[unit] += d_output[unit] * output_dropout(lane, step, sentence, unit);
        GateTerms d_terms = {0};
        if (!has_ended(lane.stack, sentence, step)) {
            GateTerms terms = load_terms(lane.stack, x, p, unit);
            UnitState d_next = {.h = d_h[unit], .c = d_c[unit]};
            d_c[unit] = reference_cell_backward(lane.stack->cell, &terms, c[unit], d_next, &d_terms);
            d_h[unit] = 0;
        }
        store_terms(lane.stack, &d_terms, x, p, unit);
    }
}

static Status backward_lane(Ops *ops, Lane lane) {
    const Recurrent *stack = lane.stack;
    Tensor d_hidden = lane_block(lane, lane.layer->d_hidden, 0);
    if (stack->zero_end && stack->end_step == stack->steps) {
        reference_zero(d_hidden);
        reference_zero(lane_block(lane, lane.layer->d_cell, 0));
    }
    if (tensor_present(stack->sources))
        reference_zero(stack->d_slots);
    for (int turn = stack->end_step - stack->first_step - 1; turn >= 0; turn--) {
        int step = step_in_turn(lane, turn);
        for (int sentence = 0; sentence < stack->batch; sentence++)
            backward_sentence(lane, step, sentence);
        Tensor d_p = lane_block(lane, lane.layer->hidden_gates, step);
        TRY(reference_gemm(ops, &(Gemm){.a = d_p, .b = lane_weight(lane), .c = d_hidden, .accumulate = true}));
    }
    return OK;
}

static Status expect_gradients(const Recurrent *stack) {
    int width = stack->directions * stack->units;
    if (tensor_present(stack->sources)) {
        EXPECT(stack->end_step - stack->first_step == stack->steps);
        EXPECT_FLOATS(stack->d_slots, (stack->steps + 1) * stack->batch, 2 * width);
    }
    for (int index = 0; index < stack->layer_count; index++) {
        const RecurrentLayer *layer = &stack->layers[index];
        EXPECT_FLOATS(layer->d_hidden, stack->batch, width);
        EXPECT_FLOATS(layer->d_cell, stack->batch, width);
        if (index < stack->layer_count - 1 || tensor_present(layer->d_output))
            EXPECT_FLOATS(layer->d_output, stack->steps * stack->batch, width);
    }
    return OK;
}

Status reference_recurrent_backward(Ops *ops, const Recurrent *stack) {
    TRY(expect_stack(stack));
    TRY(expect_gradients(stack));
    for (int index = stack->layer_count - 1; index >= 0; index--) {
        const RecurrentLayer *layer = &stack->layers[index];
        for (int direction = 0; direction < stack->directions; direction++)
            TRY(backward_lane(ops, (Lane){stack, layer, direction}));
        if (index > 0)
            TRY(reference_gemm(ops, &(Gemm){.a = running_rows(stack, layer->gates),
                                            .b = layer->weight_ih,
                                            .c = running_rows(stack, stack->layers[index - 1].d_output)}));
    }
    return OK;
}

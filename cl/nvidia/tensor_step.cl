// A whole recurrent step in one launch, on tensor cores: the twin of cl/fused_step.cl. BACKWARD picks the pass.
// A group takes TILE_M sentences. Its TILE_N columns are units backward, and forward a block of units for each slot.
#define ONE_PASS 1
#include "nvidia/tile.cl"
#include "step.cl"

#define TILE_UNITS (BACKWARD ? TILE_N : TILE_N / 4)
#define FIRST_ROW ((int)get_group_id(1) * TILE_M)
#define FIRST_UNIT ((int)get_group_id(0) * TILE_UNITS)

// An item has one vector of units in each of its rows.
#define ROWS_AT_ONCE (GROUP * VECTOR / TILE_UNITS)
#define OWN_ROWS (TILE_M / ROWS_AT_ONCE)
#if TILE_M % ROWS_AT_ONCE
#error "each item takes as many rows"
#endif
#define TILE_ROW(i) ((i)*ROWS_AT_ONCE + (int)get_local_id(0) * VECTOR / TILE_UNITS)
#define TILE_UNIT ((int)get_local_id(0) * VECTOR % TILE_UNITS)
#define OWN(i) FIRST_ROW + TILE_ROW(i), FIRST_UNIT + TILE_UNIT
#define EACH_OWN_ROW(i)                                                                                                \
    UNROLL                                                                                                             \
    for (int i = 0; i < OWN_ROWS; i++)                                                                                 \
        if (FIRST_ROW + TILE_ROW(i) < shape.batch && FIRST_UNIT + TILE_UNIT < shape.units)

INLINE Source tile_rows(Reals matrix, int batch, int depth) {
    return source_from((Source){matrix.at, matrix.stride, batch, depth}, FIRST_ROW, 0);
}

INLINE int stages_of(int depth) {
    return (depth + TILE_K - 1) / TILE_K;
}

#if !BACKWARD
// The hidden product's stages come first, then the input's, in one pipeline.
struct Operands {
    const ForwardStep *step;
    int hidden_stages, input_depth;
};

INLINE void fetch_stage(const struct Operands *operands, int index, uint address) {
    const ForwardStep *step = operands->step;
    int units = step->place.units;
    bool hidden = index < operands->hidden_stages;
    int start = (hidden ? index : index - operands->hidden_stages) * TILE_K;
    int depth = hidden ? units : operands->input_depth;
    Reals left = {hidden ? step->previous_hidden.at : step->input.at,
                  hidden ? step->previous_hidden.stride : step->input.stride};
    Reals weights = {hidden ? step->weight_hh.at : step->weight_ih.at,
                     hidden ? step->weight_hh.stride : step->weight_ih.stride};
    fetch_operand(address, tile_rows(left, step->place.batch, depth), start, TILE_M, false);
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        int gate = min(slot, GATES - 1);
        bool used = slot == (hidden ? HIDDEN_SLOT(gate) : gate);
        Source block = {AT(weights, gate * units + FIRST_UNIT, 0), weights.stride, used ? units - FIRST_UNIT : 0,
                        depth};
        fetch_operand(address + A_BYTES + slot * TILE_UNITS * TILE_K * 2, block, start, TILE_UNITS, false);
    }
}

KERNEL tensor_forward(FORWARD_ARGUMENTS) {
    TILE_MEMORY(memory);
    Place place = own_place(&shape);
    ForwardStep step = FORWARD_STEP;
    struct Operands operands = {&step, step.from_zero ? 0 : stages_of(shape.units), place.fused ? COLUMNS(input) : 0};
    int stages = operands.hidden_stages + stages_of(operands.input_depth);
    start_tile(&operands, stages, memory);
    ForwardUnit own[OWN_ROWS];
    EACH_OWN_ROW(i) {
        own[i] = load_forward_unit(&step, OWN(i));
    }
    Sums sums = multiply_tile(&operands, stages, memory);
    share_sums(&sums, memory);
    EACH_OWN_ROW(i) {
        UNROLL
        for (int slot = 0; slot < SLOTS; slot++)
            own[i].slots[slot] += tile_sum(memory, TILE_ROW(i), slot * TILE_UNITS + TILE_UNIT);
        finish_forward_unit(&step, OWN(i), own[i]);
    }
}
#else
struct Operands {
    Source gates, weights;
};

INLINE void fetch_stage(const struct Operands *operands, int index, uint address) {
    fetch_operand(address, operands->gates, index * TILE_K, TILE_M, false);
    fetch_operand(address + A_BYTES, operands->weights, index * TILE_K, TILE_N, true);
}

INLINE struct Operands operands_of(Place place, Reals gates, Reals weights) {
    int depth = GATES * place.units;
    return (struct Operands){tile_rows(gates, place.batch, depth),
                             source_from((Source){weights.at, weights.stride, depth, place.units}, 0, FIRST_UNIT)};
}

KERNEL tensor_backward(BACKWARD_ARGUMENTS) {
    TILE_MEMORY(memory);
    Place place = own_place(&shape);
    BackwardStep step = BACKWARD_STEP;
    struct Operands operands = operands_of(place, step.next_hidden_gates, step.weight_hh);
    int stages = stages_of(GATES * shape.units);
    start_tile(&operands, place.last ? 0 : stages, memory);
    BackwardUnit own[OWN_ROWS];
    EACH_OWN_ROW(i) {
        own[i] = load_backward_unit(&step, OWN(i));
    }
    Sums sums = multiply_tile(&operands, place.last ? 0 : stages, memory);
    share_sums(&sums, memory);
    EACH_OWN_ROW(i) {
        own[i].d_h += tile_sum(memory, TILE_ROW(i), TILE_UNIT);
    }
    if (WITH_ABOVE && place.fused) { // a sum of its own, since only this one passes through dropout
        operands = operands_of(place, step.gates_above, step.weight_above);
        barrier(CLK_LOCAL_MEM_FENCE);
        start_tile(&operands, stages, memory);
        sums = multiply_tile(&operands, stages, memory);
        share_sums(&sums, memory);
        EACH_OWN_ROW(i) {
            own[i].d_output += tile_sum(memory, TILE_ROW(i), TILE_UNIT);
        }
    }
    EACH_OWN_ROW(i) {
        finish_backward_unit(&step, OWN(i), own[i]);
    }
}
#endif

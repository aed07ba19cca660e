// A whole recurrent step in one launch, in fp32: the products, then the cell. BACKWARD picks the pass.
// A group takes TILE_M sentences. Its TILE_N columns are units backward, and forward the four slots of each unit.
// WITH_LINK adds the product that links a fused lane to the layer below it (forward) or above it (backward).
#define OWN_WIDTH (BACKWARD ? 1 : 4)
#include "step.cl"
#include "tile.cl"

#define FIRST_ROW ((int)get_group_id(0) * TILE_M)
#define FIRST_UNIT ((int)get_group_id(1) * ROW_RUNS)
#define OWN(i) FIRST_ROW + OWN_ROW(i), FIRST_UNIT + OWN_RUN
#define OWNS(i) ((i) < OWNED && OWN_ROW(i) < min(TILE_M, shape.batch - FIRST_ROW) && FIRST_UNIT + OWN_RUN < shape.units)

// An item loads its units two turns ahead, and so the first two before the products. More would spill registers.
#define LOAD_AHEAD(load, i)                                                                                            \
    do {                                                                                                               \
        ahead[0] = ahead[1];                                                                                           \
        if (OWNS(i))                                                                                                   \
            ahead[1] = load(&step, OWN(i));                                                                            \
    } while (0)

#if !BACKWARD
// `hidden` says which of a GRU's slots the third gate goes to.
INLINE void add_term(Sums *sums, Place place, Reals left, Reals weights, int depth, bool hidden, local float *memory) {
    Reader a = reader_of(left.at, left.stride, place.batch, depth, FIRST_ROW, TILE_M, false);
    Reader b = {.matrix = weights.at, .stride = weights.stride};
    UNROLL
    for (int i = 0; i < LOADS(TILE_N); i++) {
        int unit = FIRST_UNIT + LOAD_ROW(i, TILE_K) / 4;
        int slot = LOAD_ROW(i, TILE_K) % 4;
        int gate = min(slot, GATES - 1);
        bool used = unit < place.units && slot == (hidden ? HIDDEN_SLOT(gate) : gate);
        read_row(&b, i, gate * place.units + unit, used ? depth : 0);
    }
    add_product(sums, &a, &b, depth, memory);
}

KERNEL fused_forward(FORWARD_ARGUMENTS) {
    TILE_MEMORY(memory);
    Place place = own_place(&shape);
    ForwardStep step = FORWARD_STEP;
    ForwardUnit ahead[2] = {0};
    LOAD_AHEAD(load_forward_unit, 0);
    LOAD_AHEAD(load_forward_unit, 1);
    Sums sums = {0};
    add_term(&sums, place, step.previous_hidden, step.weight_hh, step.from_zero ? 0 : shape.units, true, memory);
#if WITH_LINK
    add_term(&sums, place, step.input, step.weight_ih, place.fused ? COLUMNS(input) : 0, false, memory);
#endif
    share_sums(&sums, memory);
    UNROLL_BY(1)
    for (int i = 0; OWNS(i); i++) {
        ForwardUnit own = ahead[0];
        LOAD_AHEAD(load_forward_unit, i + 2);
        float4 products = own_sum(memory, i);
        own.slots[0] += products.x;
        own.slots[1] += products.y;
        own.slots[2] += products.z;
        own.slots[3] += products.w;
        finish_forward_unit(&step, OWN(i), own);
    }
}
#else
// Shares gates [batch, GATES units] times weights [GATES units, units], or zeros unless `wanted`.
INLINE void send_back(Place place, Reals gates, Reals weights, bool wanted, local float *memory) {
    int depth = wanted ? GATES * place.units : 0;
    Reader a = reader_of(gates.at, gates.stride, place.batch, depth, FIRST_ROW, TILE_M, false);
    Reader b = reader_of(weights.at, weights.stride, place.units, depth, FIRST_UNIT, TILE_N, true);
    Sums sums = {0};
    add_product(&sums, &a, &b, depth, memory);
    share_sums(&sums, memory);
}

KERNEL fused_backward(BACKWARD_ARGUMENTS) {
    TILE_MEMORY(memory);
    Place place = own_place(&shape);
    BackwardStep step = BACKWARD_STEP;
    BackwardUnit ahead[2] = {0};
    LOAD_AHEAD(load_backward_unit, 0);
    LOAD_AHEAD(load_backward_unit, 1);
    float from_above[OWNED] = {0};
#if WITH_LINK // a sum of its own, since only this one passes through dropout
    send_back(place, step.gates_above, step.weight_above, place.fused, memory);
    UNROLL
    for (int i = 0; i < OWNED; i++)
        from_above[i] = own_sum(memory, i);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    send_back(place, step.next_hidden_gates, step.weight_hh, !place.last, memory);
    UNROLL_BY(1)
    for (int i = 0; OWNS(i); i++) {
        BackwardUnit own = ahead[0];
        LOAD_AHEAD(load_backward_unit, i + 2);
        own.d_h += own_sum(memory, i);
        own.d_output += from_above[0];
        UNROLL
        for (int later = 1; later < OWNED; later++) // to keep register indices constant
            from_above[later - 1] = from_above[later];
        finish_backward_unit(&step, OWN(i), own);
    }
}
#endif

// A whole recurrent step in one launch, in fp32: the products, then the cell. BACKWARD picks the pass.
// A group takes TILE_M sentences. Its TILE_N columns are units backward, and forward the four slots of each unit.
// WITH_LINK adds the product that links a fused sublayer to the layer below it (forward) or above it (backward).
// An item loads each of its units a turn ahead, the first before the products. To load all would spill registers.
#define OWN_WIDTH (BACKWARD ? 1 : 4)
#include "step.cl"
#include "tile.cl"

#define FIRST_ROW ((int)get_group_id(0) * TILE_M)
#define FIRST_UNIT ((int)get_group_id(1) * ROW_RUNS)
#define OWN(i) FIRST_ROW + OWN_ROW(i), FIRST_UNIT + OWN_RUN
#define OWNS(i) (OWN_ROW(i) < min(TILE_M, shape.batch - FIRST_ROW) && FIRST_UNIT + OWN_RUN < shape.units)

#if !BACKWARD
// `hidden` says which of its two slots a split gate goes to.
INLINE void add_term(Sums *sums, Place place, Reals left, Reals weights, int depth, bool hidden,
                     global const float *zeros, local float *memory) {
    Reader a = reader_of(left.at, zeros, left.stride, place.batch, depth, FIRST_ROW, TILE_M, false);
    Reader b = {.matrix = weights.at, .zeros = zeros, .stride = weights.stride};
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

KERNEL fused_forward(global const float *zeros, FORWARD_ARGUMENTS) {
    TILE_MEMORY(memory);
    Place place = own_place(&shape);
    ForwardStep step = FORWARD_STEP;
    ForwardUnit next = {0};
    if (OWNS(0))
        next = load_forward_unit(&step, OWN(0));
    Sums sums = {0};
    add_term(&sums, place, step.previous_hidden, step.weight_hh, step.from_zero ? 0 : shape.units, true, zeros, memory);
#if WITH_LINK
    add_term(&sums, place, step.input, step.weight_ih, place.fused ? COLUMNS(input) : 0, false, zeros, memory);
#endif
    share_sums(&sums, memory);
    UNROLL_BY(1)
    for (int i = 0; i < OWNED && OWNS(i); i++) {
        ForwardUnit own = next;
        if (i + 1 < OWNED && OWNS(i + 1))
            next = load_forward_unit(&step, OWN(i + 1));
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
INLINE void send_back(Place place, Reals gates, Reals weights, bool wanted, global const float *zeros,
                      local float *memory) {
    int depth = wanted ? GATES * place.units : 0;
    Reader a = reader_of(gates.at, zeros, gates.stride, place.batch, depth, FIRST_ROW, TILE_M, false);
    Reader b = reader_of(weights.at, zeros, weights.stride, place.units, depth, FIRST_UNIT, TILE_N, true);
    Sums sums = {0};
    add_product(&sums, &a, &b, depth, memory);
    share_sums(&sums, memory);
}

KERNEL fused_backward(global const float *zeros, BACKWARD_ARGUMENTS) {
    TILE_MEMORY(memory);
    Place place = own_place(&shape);
    BackwardStep step = BACKWARD_STEP;
    BackwardUnit next = {0};
    if (OWNS(0))
        next = load_backward_unit(&step, OWN(0));
    float from_above[OWNED] = {0};
#if WITH_LINK // a sum of its own, since only this one passes through dropout
    send_back(place, step.gates_above, step.weight_above, place.fused, zeros, memory);
    UNROLL
    for (int i = 0; i < OWNED; i++)
        from_above[i] = own_sum(memory, i);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    send_back(place, step.next_hidden_gates, step.weight_hh, !place.last, zeros, memory);
    UNROLL_BY(1)
    for (int i = 0; i < OWNED && OWNS(i); i++) {
        BackwardUnit own = next;
        if (i + 1 < OWNED && OWNS(i + 1))
            next = load_backward_unit(&step, OWN(i + 1));
        own.d_h += own_sum(memory, i);
        own.d_output += from_above[0];
        UNROLL
        for (int later = 1; later < OWNED; later++) // to keep register indices constant
            from_above[later - 1] = from_above[later];
        finish_backward_unit(&step, OWN(i), own);
    }
}
#endif

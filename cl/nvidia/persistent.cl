// Many recurrent steps in one launch, with weight_hh in registers. BACKWARD picks the pass.
//
// A group of 8 warps owns 32 of the BLOCKS * 32 units, for one or more tiles of 16 sentences. After each step it posts
// its part of h (backward, of the gates' gradients) in `exchange`, where the groups with the other units collect it.
// The host fills that with EMPTY, which no pair of bf16 results equals, so the data is its own flag and a step costs
// one trip through the L2 cache.
//
// OpenCL promises no progress between groups, so every wait is bounded. One that runs out sets `halted`.
#include "nvidia/ptx.cl"
#include "step.cl"

#define EMPTY 0xffffffffU
#define TILE_ROWS 16
#define TILE_UNITS 32
#define BLOCK_WORDS (TILE_ROWS * TILE_UNITS / 2) // one for each item

// The product is [columns, depth] x [depth, 16 sentences], and the warps split its depth into SLICES. Forward, a warp
// has half the units of every gate; backward, all the units.
#define DEPTH_BLOCKS (BACKWARD ? GATES * BLOCKS : BLOCKS)
#define SLICES (BACKWARD ? 8 : 4)
#define SLICE (WARP % SLICES)
#define OWN_BLOCKS ((DEPTH_BLOCKS + SLICES - 1) / SLICES)
#define BLOCK(i) ((i)*SLICES + SLICE)
#define HAS_BLOCK(i) (DEPTH_BLOCKS % SLICES == 0 || BLOCK(i) < DEPTH_BLOCKS)
#define FRAGMENTS (BACKWARD ? 2 : GATES)
#define FRAGMENT_COLUMN(j) (BACKWARD ? (j)*16 : (j)*TILE_UNITS + WARP / SLICES * 16)
#define PITCH ((BACKWARD ? 1 : GATES) * TILE_UNITS + 4)
#define SUMS_SIZE (SLICES * TILE_ROWS * PITCH)

#define FIRST_UNIT ((int)get_group_id(0) * TILE_UNITS)
#define TILE_ROW ((int)get_local_id(0) / (TILE_UNITS / 2))
#define TILE_UNIT ((int)get_local_id(0) % (TILE_UNITS / 2) * 2)

// The order along the depth is free. A lane takes 8 neighbours of each block, so that it reads them as one uint4, and
// its two fragment rows are neighbouring units.
typedef struct {
    uint4 at[OWN_BLOCKS][FRAGMENTS][2];
} Weights;

// The lane's two units by four elements of depth, from `depth` on.
INLINE uint4 load_weight_fragment(Reals weights, int j, int depth) {
    int unit = FIRST_UNIT + FRAGMENT_COLUMN(j) % TILE_UNITS + LANE / 4 * 2;
#if BACKWARD
    uint pairs[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        pairs[i] = *(global const uint *)AT(weights, depth + i, unit);
    return (uint4)(pairs[0] & 0xffff | pairs[1] << 16, pairs[0] >> 16 | pairs[1] & 0xffff0000,
                   pairs[2] & 0xffff | pairs[3] << 16, pairs[2] >> 16 | pairs[3] & 0xffff0000);
#else
    uint2 even = *(global const uint2 *)AT(weights, j * BLOCKS * TILE_UNITS + unit, depth);
    uint2 odd = *(global const uint2 *)AT(weights, j * BLOCKS * TILE_UNITS + unit + 1, depth);
    return (uint4)(even.x, odd.x, even.y, odd.y);
#endif
}

INLINE void load_weights(Weights *own, Reals weights) {
    UNROLL
    for (int i = 0; i < OWN_BLOCKS; i++) {
        UNROLL
        for (int j = 0; j < 2 * FRAGMENTS; j++)
            own->at[i][j / 2][j % 2] = load_weight_fragment(
                weights, j / 2, min(BLOCK(i), DEPTH_BLOCKS - 1) * TILE_UNITS + LANE % 4 * 8 + j % 2 * 4);
    }
}

// The exchange is [turn, sublayer, tile, depth block, 16 sentences, 32 units].
INLINE global uint *exchange_part(global uint *exchange, int turn, int tile, int tiles) {
    return exchange +
           ((turn * (int)get_num_groups(2) + (int)get_group_id(2)) * tiles + tile) * DEPTH_BLOCKS * BLOCK_WORDS;
}

INLINE void post(global uint *part, int gate, floatv pair) {
    store_coherent(part + (gate * BLOCKS + get_group_id(0)) * BLOCK_WORDS + get_local_id(0), pack_pair(pair.x, pair.y));
}

// The warp's blocks, each as two halves of 8 sentences.
typedef struct {
    uint4 at[OWN_BLOCKS][2];
} Received;

INLINE void collect(Received *received, global const uint *part) {
    UNROLL
    for (int i = 0; i < 2 * OWN_BLOCKS; i++)
        received->at[i / 2][i % 2] =
            HAS_BLOCK(i / 2)
                ? load_coherent((global const uint4 *)(part + BLOCK(i / 2) * BLOCK_WORDS) + i % 2 * 32 + LANE)
                : 0;
}

INLINE bool incomplete(const Received *received) {
    uint4 highest = 0;
    UNROLL
    for (int i = 0; i < 2 * OWN_BLOCKS; i++)
        highest = max(highest, received->at[i / 2][i % 2]);
    return warp_any(max(max(highest.x, highest.y), max(highest.z, highest.w)) == EMPTY);
}

// Collects again until all has come. After one wait has run out, none waits.
INLINE void await(Received *received, global const uint *part, int *patience, global int *halted) {
    for (int tries = 1; incomplete(received); tries++) {
        if (tries >= *patience) {
            *halted = 1;
            *patience = 0;
            return;
        }
        collect(received, part);
    }
}

// Leaves each slice's product in sums [SLICES, 16 sentences, PITCH].
INLINE void multiply(const Weights *weights, const Received *received, local float *sums) {
    float own[FRAGMENTS][2][4] = {0};
    UNROLL
    for (int i = 0; i < 2 * OWN_BLOCKS; i++) {
        UNROLL
        for (int j = 0; j < 2 * FRAGMENTS; j++) {
            uint4 words = received->at[i / 2][j % 2];
            multiply_add(own[j / 2][j % 2], weights->at[i / 2][j / 2][i % 2], i % 2 ? words.z : words.x,
                         i % 2 ? words.w : words.y);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); // the last sums have been read
    UNROLL
    for (int j = 0; j < 2 * FRAGMENTS; j++) {
        local float *at =
            sums + (SLICE * TILE_ROWS + j % 2 * 8 + LANE % 4 * 2) * PITCH + FRAGMENT_COLUMN(j / 2) + LANE / 4 * 2;
        *(local float2 *)at = (float2)(own[j / 2][j % 2][0], own[j / 2][j % 2][2]);
        *(local float2 *)(at + PITCH) = (float2)(own[j / 2][j % 2][1], own[j / 2][j % 2][3]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE floatv own_sum(local const float *sums, int gate) {
    floatv sum = 0.0f;
    UNROLL
    for (int slice = 0; slice < SLICES; slice++)
        sum += *(local const floatv *)(sums + (slice * TILE_ROWS + TILE_ROW) * PITCH + gate * TILE_UNITS + TILE_UNIT);
    return sum;
}

#if BACKWARD
#define NAME persistent_backward
#define ARGUMENTS BACKWARD_ARGUMENTS
#define STEP BACKWARD_STEP
#define load_unit load_backward_unit
typedef BackwardStep Step;
typedef BackwardUnit Unit;

// Posts what the step before this launch left, or zeros.
INLINE void post_start(global uint *part, const Step *step, int row, int unit) {
    bool exists = row < step->place.batch && !step->place.last;
    UNROLL
    for (int gate = 0; gate < GATES; gate++)
        post(part, gate, exists ? load_real(AT(step->next_hidden_gates, row, gate * step->place.units + unit)) : 0.0f);
}

INLINE void finish_unit(global uint *part, const Step *step, int row, int unit, Unit own, local const float *sums) {
    own.d_h += own_sum(sums, 0);
    run_backward_unit(step, row, unit, &own);
    UNROLL
    for (int gate = 0; gate < GATES; gate++)
        post(part, gate, own.slots[HIDDEN_SLOT(gate)]);
    store_backward_unit(step, row, unit, &own);
}
#else
#define NAME persistent_forward
#define ARGUMENTS FORWARD_ARGUMENTS
#define STEP FORWARD_STEP
#define load_unit load_forward_unit
typedef ForwardStep Step;
typedef ForwardUnit Unit;

INLINE void post_start(global uint *part, const Step *step, int row, int unit) {
    bool exists = row < step->place.batch && !step->from_zero;
    post(part, 0, exists ? load_real(AT(step->previous_hidden, row, unit)) : 0.0f);
}

INLINE void finish_unit(global uint *part, const Step *step, int row, int unit, Unit own, local const float *sums) {
    UNROLL
    for (int gate = 0; gate < GATES; gate++)
        own.slots[HIDDEN_SLOT(gate)] += own_sum(sums, gate);
    floatv h = run_forward_unit(step, row, unit, &own);
    post(part, 0, NEXT_STATE(&own, h, h));
    store_forward_unit(step, row, unit, &own, h);
}
#endif

#define EACH_TILE(tile) for (int tile = get_group_id(1); tile < tiles; tile += get_num_groups(1))

// Takes `turns` steps from the shape's on. The exchange has room for turns + 1.
KERNEL NAME(global uint *exchange, global int *halted, int patience, int turns, ARGUMENTS) {
    local float sums[SUMS_SIZE] __attribute__((aligned(16)));
    int tiles = (shape.batch + TILE_ROWS - 1) / TILE_ROWS;
    int unit = FIRST_UNIT + TILE_UNIT;
    patience = warp_any(*halted) ? 0 : patience;
    Place place = own_place(&shape);
    place.units = BLOCKS * TILE_UNITS; // a constant saves registers
    Step start = STEP;
    EACH_TILE(tile)
        post_start(exchange_part(exchange, 0, tile, tiles), &start, tile * TILE_ROWS + TILE_ROW, unit);
    Weights weights;
    load_weights(&weights, start.weight_hh);

    for (int turn = 0; turn < turns; turn++) {
        Step step = STEP;
        EACH_TILE(tile) {
            int row = tile * TILE_ROWS + TILE_ROW;
            Received received;
            collect(&received, exchange_part(exchange, turn, tile, tiles));
            Unit own = load_unit(&step, min(row, shape.batch - 1), unit);
            await(&received, exchange_part(exchange, turn, tile, tiles), &patience, halted);
            multiply(&weights, &received, sums);
            global uint *part = exchange_part(exchange, turn + 1, tile, tiles);
            if (row < shape.batch)
                finish_unit(part, &step, row, unit, own, sums);
            else
                post_start(part, &step, row, unit);
        }
        place = place_at(place, place.step + (BACKWARD ? -place.forward : place.forward), shape.steps);
    }
}

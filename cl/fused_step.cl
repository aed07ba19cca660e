// A whole recurrent step in one launch, in fp32: the products, then the cell. BACKWARD picks the pass.
//
// A group of 256 takes 32 sentences by 16 units. So small a tile keeps a large card busy at a batch of 128, but leaves
// too few outputs for each item to reuse what it reads. The items therefore also split the depth, each keeping 8 rows
// by 4 columns, and add their slices up at the end. ALIGNED says that rows can be read as float4.
#include "step.cl"

#define TILE_ROWS 32
#define TILE_UNITS 16
#define ITEM_ROWS 8
#define ROW_GROUPS (TILE_ROWS / ITEM_ROWS)
// Four columns are a unit's slots forward, and four units backward.
#define QUADS (BACKWARD ? TILE_UNITS / 4 : TILE_UNITS)
#define SLICES (GROUP / (ROW_GROUPS * QUADS))
#define DEPTH (BACKWARD ? 32 : 16) // float4s of a stage
#define PITCH (DEPTH + 1)
#define LEFT_LOADS (TILE_ROWS * DEPTH / GROUP)
#define RIGHT_LOADS (4 * QUADS * DEPTH / GROUP)
#define TILE_SIZE ((TILE_ROWS + 4 * QUADS) * PITCH)

INLINE float4 load_quad(Reals matrix, int row, bool row_exists, int column, int columns) {
    float4 quad = 0.0f;
    if (!row_exists || column >= columns)
        return quad;
    global const float *at = AT(matrix, row, column);
#if ALIGNED
    return *(global const float4 *)at;
#else
    return (float4)(at[0], column + 1 < columns ? at[1] : 0, column + 2 < columns ? at[2] : 0,
                    column + 3 < columns ? at[3] : 0);
#endif
}

// left [batch, depth] times the tile's weights: [gates * units, depth] transposed forward, [depth, units] backward.
typedef struct {
    Reals left, weights;
    int depth, batch, units;
    bool hidden; // forward: which of a GRU's slots the third gate goes to
} Product;

typedef struct {
    float4 left[LEFT_LOADS], right[RIGHT_LOADS];
} Stage;

INLINE Stage fetch_stage(Product product, int start) {
    int item = get_local_id(0);
    int first_unit = get_group_id(0) * TILE_UNITS;
    Stage stage;
    UNROLL
    for (int i = 0; i < LEFT_LOADS; i++) {
        int row = get_group_id(1) * TILE_ROWS + (i * GROUP + item) / DEPTH;
        stage.left[i] = load_quad(product.left, row, row < product.batch, start + item % DEPTH * 4, product.depth);
    }
    UNROLL
    for (int i = 0; i < RIGHT_LOADS; i++) {
#if BACKWARD
        int row = start + (i * GROUP + item) / QUADS;
        stage.right[i] =
            load_quad(product.weights, row, row < product.depth, first_unit + item % QUADS * 4, product.units);
#else
        int unit = first_unit + item / DEPTH; // load i is slot i
        int gate = min(i, GATES - 1);
        bool exists = unit < product.units && i == (product.hidden ? HIDDEN_SLOT(gate) : gate);
        stage.right[i] =
            load_quad(product.weights, gate * product.units + unit, exists, start + item % DEPTH * 4, product.depth);
#endif
    }
    return stage;
}

INLINE void multiply_stage(float4 sums[ITEM_ROWS], local const float4 *left, local const float4 *right) {
    int item = get_local_id(0);
    int quad = item % QUADS;
    int row_group = item / QUADS % ROW_GROUPS;
    int slice = item / (QUADS * ROW_GROUPS);
    UNROLL
    for (int turn = 0; turn < DEPTH / SLICES; turn++) {
        int k = turn * SLICES + slice;
        float4 w[4];
        UNROLL
        for (int j = 0; j < 4; j++)
            w[j] = BACKWARD ? right[(k * 4 + j) * QUADS + quad] : right[(j * QUADS + quad) * PITCH + k];
        UNROLL
        for (int i = 0; i < ITEM_ROWS; i++) {
            float4 x = left[(i * ROW_GROUPS + row_group) * PITCH + k];
#define ALONG(j, lane) (BACKWARD ? w[j] : (float4)(w[0].lane, w[1].lane, w[2].lane, w[3].lane))
            sums[i] += x.x * ALONG(0, x);
            sums[i] += x.y * ALONG(1, y);
            sums[i] += x.z * ALONG(2, z);
            sums[i] += x.w * ALONG(3, w);
        }
    }
}

// The next stage travels to registers while this one is multiplied.
INLINE void add_product(float4 sums[ITEM_ROWS], Product product, local float4 *tile) {
    int item = get_local_id(0);
    local float4 *right = tile + TILE_ROWS * PITCH;
    Stage stage = fetch_stage(product, 0);
    for (int start = 0; start < product.depth; start += DEPTH * 4) {
        UNROLL
        for (int i = 0; i < LEFT_LOADS; i++)
            tile[(i * GROUP + item) / DEPTH * PITCH + item % DEPTH] = stage.left[i];
        UNROLL
        for (int i = 0; i < RIGHT_LOADS; i++)
            right[BACKWARD ? i * GROUP + item : (i * GROUP + item) / DEPTH * PITCH + item % DEPTH] = stage.right[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        stage = fetch_stage(product, start + DEPTH * 4);
        multiply_stage(sums, tile, right);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Lays out one half of the tile's rows as [slice, 16 rows, quad], so that item (row, unit) can add up the slices.
INLINE void share_half(const float4 sums[ITEM_ROWS], int part, local float4 *tile) {
    int item = get_local_id(0);
    int slice = item / (QUADS * ROW_GROUPS);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < ITEM_ROWS / 2; i++)
        tile[(slice * ITEM_ROWS / 2 + i) * ROW_GROUPS * QUADS + item % (QUADS * ROW_GROUPS)] =
            sums[part * ITEM_ROWS / 2 + i];
    barrier(CLK_LOCAL_MEM_FENCE);
}

#define OWN_UNIT ((int)(get_group_id(0) * TILE_UNITS + get_local_id(0) % TILE_UNITS))
#define OWN_ROW(part) ((int)(get_group_id(1) * TILE_ROWS + (part)*TILE_ROWS / 2 + get_local_id(0) / TILE_UNITS))
#define OWNS(part) (OWN_ROW(part) < shape.batch && OWN_UNIT < shape.units)

#if !BACKWARD
KERNEL fused_forward(FORWARD_ARGUMENTS) {
    local float4 tile[TILE_SIZE];
    Place place = own_place(&shape);
    ForwardStep step = FORWARD_STEP;
    ForwardUnit own[2];
    UNROLL
    for (int part = 0; part < 2; part++)
        if (OWNS(part))
            own[part] = load_forward_unit(&step, OWN_ROW(part), OWN_UNIT);

    float4 sums[ITEM_ROWS] = {0.0f};
    int hidden_depth = step.from_zero ? 0 : shape.units;
    add_product(sums, (Product){step.previous_hidden, step.weight_hh, hidden_depth, shape.batch, shape.units, true},
                tile);
    add_product(sums, (Product){step.input, step.weight_ih, place.fused ? COLUMNS(input) : 0, shape.batch, shape.units},
                tile);
    UNROLL
    for (int part = 0; part < 2; part++) {
        share_half(sums, part, tile);
        if (!OWNS(part))
            continue;
        float4 total = 0.0f;
        for (int slice = 0; slice < SLICES; slice++)
            total += tile[slice * GROUP + get_local_id(0)];
        own[part].slots[0] += total.x;
        own[part].slots[1] += total.y;
        own[part].slots[2] += total.z;
        own[part].slots[3] += total.w;
        finish_forward_unit(&step, OWN_ROW(part), OWN_UNIT, own[part]);
    }
}
#else
// Returns the item's two elements of a product.
INLINE float2 own_product(Product product, local float4 *tile) {
    float4 sums[ITEM_ROWS] = {0.0f};
    float totals[2] = {0, 0};
    add_product(sums, product, tile);
    UNROLL
    for (int part = 0; part < 2; part++) {
        share_half(sums, part, tile);
        for (int slice = 0; slice < SLICES; slice++)
            totals[part] += ((local const float *)tile)[slice * GROUP + get_local_id(0)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return (float2)(totals[0], totals[1]);
}

KERNEL fused_backward(BACKWARD_ARGUMENTS) {
    local float4 tile[TILE_SIZE];
    Place place = own_place(&shape);
    BackwardStep step = BACKWARD_STEP;
    BackwardUnit own[2];
    UNROLL
    for (int part = 0; part < 2; part++)
        if (OWNS(part))
            own[part] = load_backward_unit(&step, OWN_ROW(part), OWN_UNIT);

    int depth = GATES * shape.units;
    float2 from_next = own_product(
        (Product){step.next_hidden_gates, step.weight_hh, place.last ? 0 : depth, shape.batch, shape.units}, tile);
    float2 from_above = 0.0f;
#if WITH_ABOVE
    from_above = own_product(
        (Product){step.gates_above, step.weight_above, place.fused ? depth : 0, shape.batch, shape.units}, tile);
#endif
    UNROLL
    for (int part = 0; part < 2; part++) {
        if (!OWNS(part))
            continue;
        own[part].d_h += part ? from_next.y : from_next.x;
        own[part].d_output += part ? from_above.y : from_above.x;
        finish_backward_unit(&step, OWN_ROW(part), OWN_UNIT, own[part]);
    }
}
#endif

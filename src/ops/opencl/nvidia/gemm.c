#include "ops/opencl/nvidia/kernels.h"
#include "ops/opencl/nvidia/tile.h"

enum { VECTOR = 8, SHALLOWEST_SPLIT = 512, STEP_ROWS = 256 };

typedef struct {
    int m, n, k;
    int aligned;
    int accumulate, with_tanh;
    Dropout dropout;
    int split_depth;
    int rows_first;
} GemmShape;

static const TileChoices sizes[] = {
    {{128, 128, 64, 2, 2, 1, 3}, {128, 128, 32, 2, 2, 1, 2}},
    {{64, 64, 64, 2, 2, 1, 4}, {64, 64, 32, 2, 2, 1, 4}, {64, 64, 32, 2, 2, 1, 2}},
    {{32, 32, 128, 1, 1, 4, 4}, {32, 32, 64, 1, 2, 2, 4}, {32, 32, 64, 1, 2, 2, 2}},
};

typedef struct {
    Tile tile;
    int splits;
} GemmPlan;

static int tile_count(const Gemm *op, Tile tile) {
    return divide_up(op->c.rows, tile.m) * divide_up(op->c.columns, tile.n);
}

// As many as leave two groups for each multiprocessor.
static int splits_for(const OpenCl *cl, const Gemm *op, Tile tile) {
    int64_t part = (int64_t)op->c.rows * round_up(op->c.columns, VECTOR);
    int splits = min_int(2 * cl->device.info.compute_units / tile_count(op, tile), gemm_depth(op) / SHALLOWEST_SPLIT);
    return max_int(1, min_int(splits, (int)(cl->scratch.columns / part)));
}

// The largest tile that still fills the card. Splitting the depth costs a launch, which one step's product cannot
// spare.
static GemmPlan plan_gemm(const OpenCl *cl, const Gemm *op) {
    bool may_split = op->transpose_a || op->c.rows > STEP_ROWS;
    GemmPlan plan = {sizes[COUNT_OF(sizes) - 1][TILE_CHOICES - 1], 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const Tile *tile = tile_choose(cl, sizes[i]);
        if (!tile)
            continue;
        plan = (GemmPlan){*tile, may_split ? splits_for(cl, op, *tile) : 1};
        if (4 * tile_count(op, plan.tile) * plan.splits >= 3 * cl->device.info.compute_units)
            break;
    }
    return plan;
}

static void add_output(Launch *launch, const OpenCl *cl, const Gemm *op, GemmShape shape) {
    shape.aligned = VECTOR_FOR(cl, 0, op->c, op->bias) == VECTOR;
    shape.accumulate = op->accumulate;
    shape.with_tanh = op->tanh;
    shape.dropout = op->dropout;
    bool is_float = op->c.type == TYPE_F32;
    LAUNCH_TENSORS(launch, is_float ? (Tensor){0} : op->c, is_float ? op->c : (Tensor){0}, op->bias);
    LAUNCH_VALUE(launch, shape);
}

static void start_join(Launch *launch, const OpenCl *cl, int rows, int columns) {
    launch_start_each(launch, cl, "nvidia/gemm_join.cl", "gemm_join", rows, columns, VECTOR);
}

static Status build_tiles(OpenCl *cl, const void *layout) {
    Launch launch;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const Tile *tile = tile_choose(cl, sizes[i]);
        if (!tile)
            continue;
        tile_launch_start(&launch, cl, "nvidia/gemm.cl", "gemm", *tile, *(const OperandLayout *)layout, VECTOR);
        TRY(launch_prepare(&cl->device, &launch));
    }
    return OK;
}

// Another batch may call for another tile, and nothing is to be compiled then.
static Status prepare(OpenCl *cl, OperandLayout layout) {
    unsigned bit = 1U << (layout.transpose_a + 2 * layout.transpose_b + 4 * layout.aligned);
    if (nvidia_state(cl)->prepared_gemms & bit)
        return OK;
    TRY(build_or_shrink(cl, build_tiles, &layout));
    nvidia_state(cl)->prepared_gemms |= bit;
    Launch launch;
    start_join(&launch, cl, 1, VECTOR);
    return launch_prepare(&cl->device, &launch);
}

Status tensor_gemm(Ops *ops, const Gemm *op) {
    OpenCl *cl = opencl_of(ops);
    OperandLayout layout = {op->transpose_a, op->transpose_b, VECTOR_FOR(cl, 0, op->a, op->b) == VECTOR};
    TRY(prepare(cl, layout));
    GemmPlan plan = plan_gemm(cl, op);
    GemmShape shape = {.m = op->c.rows, .n = op->c.columns, .k = gemm_depth(op)};
    shape.split_depth = round_up(divide_up(shape.k, plan.splits), plan.tile.k);
    shape.rows_first = shape.m < shape.n; // the smaller operand then stays in the cache
    int splits = divide_up(shape.k, shape.split_depth);
    int row_tiles = divide_up(shape.m, plan.tile.m);
    int column_tiles = divide_up(shape.n, plan.tile.n);

    Launch launch;
    tile_launch_start(&launch, cl, "nvidia/gemm.cl", "gemm", plan.tile, layout, VECTOR);
    launch_groups(&launch, shape.rows_first ? row_tiles : column_tiles, shape.rows_first ? column_tiles : row_tiles,
                  splits);
    LAUNCH_TENSORS(&launch, op->a, op->b);
    Gemm to_parts = {.c = tensor_reshape(cl->scratch, splits * shape.m, round_up(shape.n, VECTOR))};
    add_output(&launch, cl, splits > 1 ? &to_parts : op, shape);
    TRY(launch_run(&cl->device, &launch));
    if (splits == 1)
        return OK;

    start_join(&launch, cl, shape.m, to_parts.c.columns);
    LAUNCH_TENSORS(&launch, to_parts.c);
    LAUNCH_VALUE(&launch, splits);
    add_output(&launch, cl, op, shape);
    return launch_run(&cl->device, &launch);
}

// CLBlast's fast kernel reads a [depth, rows] and b [depth, columns] and writes c, all gapless and in whole tiles. Its
// routine copies whatever lies otherwise, c always, in up to five launches. Here a matrix that fits is used where it
// lies, one launch packs the others, and a product of few tiles is split along its depth into a batch.
#include "device/clblast_call.h"
#include "ops/opencl/portable/product.h"

#include <math.h>

enum { SCRATCH_FLOATS = 16 << 20, PACK_SIDE = 64, MOST_SPLITS = 64, SHALLOWEST_SPLIT = 64 };
enum { SMALLEST_PIECE_FLOATS = XGEMM_LONGEST_TILE * XGEMM_LONGEST_TILE };

// Costs are in multiply-adds of one core.
static const double MOVE_COST = 50;     // to read or write a float, for all cores together
static const double LAUNCH_COST = 4e5;  // about 2 microseconds
static const double TILE_OVERHEAD = 24; // to start and store a tile, as so much more depth
static const double NARROW_COST = 1.1;  // of a sum in a narrow tile, against one in a wide tile
static const double SWITCH_COST = 5e7; // a change of parameters takes the host a millisecond, which a product must hide
static const double BUSY_SUMS = 32768; // a core that holds fewer waits for memory

typedef struct {
    const int *xgemm;
    int splits;
    int rows, columns, depth; // in whole tiles
    bool packs_a, packs_b, has_parts;
} Plan;

typedef struct {
    int rows, transposed, groups;
} PackShape;

// The kernel takes no offsets, and NVIDIA's driver can crash when it releases sub-buffers.
static bool lies_ready(Tensor tensor, int rows, int columns) {
    return tensor.offset == 0 && tensor.rows == rows && tensor.columns == columns && tensor.stride == columns;
}

// CLBlast counts in columns, so its M is our columns.
static Plan plan_with(const Gemm *op, const int *xgemm, int splits) {
    Plan plan = {.xgemm = xgemm,
                 .splits = splits,
                 .rows = round_up(op->c.rows, xgemm[NWG]),
                 .columns = round_up(op->c.columns, xgemm[MWG]),
                 .depth = round_up(gemm_depth(op), splits * max_int(xgemm[KWG], xgemm[VWM]))};
    plan.packs_a = !op->transpose_a || !lies_ready(op->a, plan.depth, plan.rows);
    plan.packs_b = op->transpose_b || !lies_ready(op->b, plan.depth, plan.columns);
    plan.has_parts = splits > 1 || !lies_ready(op->c, plan.rows, plan.columns);
    return plan;
}

static double packed_a_floats(const Plan *plan) {
    return plan->packs_a ? (double)plan->depth * plan->rows : 0;
}

static double packed_b_floats(const Plan *plan) {
    return plan->packs_b ? (double)plan->depth * plan->columns : 0;
}

static double part_floats(const Plan *plan) {
    return plan->has_parts ? (double)plan->splits * plan->rows * plan->columns : 0;
}

static double cost_of(const Tuning *tuning, const Plan *plan) {
    double tile = (double)plan->xgemm[MWG] * plan->xgemm[NWG];
    double groups = (double)plan->rows * plan->columns / tile * plan->splits;
    double sums = ceil(groups / tuning->cores) * tile; // on the busiest core
    double product = fmax(sums, (3 * sums + BUSY_SUMS) / 4) * ((double)plan->depth / plan->splits + TILE_OVERHEAD);
    double moved = 2 * (packed_a_floats(plan) + packed_b_floats(plan)) + (1 + 1.0 / plan->splits) * part_floats(plan);
    int launches = (plan->packs_a || plan->packs_b) + plan->has_parts;
    product = plan->xgemm == tuning->narrow_xgemm ? product * NARROW_COST + SWITCH_COST : product;
    return product + moved * MOVE_COST / tuning->cores + launches * LAUNCH_COST;
}

static Plan best_plan(const OpenCl *cl, const Gemm *op) {
    const Tuning *tuning = &cl->device.tuning;
    const int *const classes[] = {tuning->xgemm, tuning->narrow_xgemm};
    size_t class_count = tuning_has_narrow_class(tuning) ? 2 : 1;
    Plan best = plan_with(op, tuning->xgemm, 1);
    double least = INFINITY;
    int most_splits = max_int(1, min_int(MOST_SPLITS, gemm_depth(op) / SHALLOWEST_SPLIT));
    for (size_t i = 0; i < class_count; i++) {
        for (int splits = 1; splits <= most_splits; splits++) {
            Plan plan = plan_with(op, classes[i], splits);
            if (splits > 1 && part_floats(&plan) > cl->scratch.columns)
                break;
            double cost = cost_of(tuning, &plan);
            if (cost < least) {
                least = cost;
                best = plan;
            }
        }
    }
    return best;
}

static PackShape pack_shape(Tensor from, bool transposed, Tensor to) {
    int squares = divide_up(to.rows, PACK_SIDE) * divide_up(to.columns, PACK_SIDE);
    return (PackShape){from.rows, transposed, tensor_present(to) ? squares : 0};
}

static Status pack(OpenCl *cl, const Gemm *op, Tensor packed_a, Tensor packed_b, int depth) {
    PackShape a = pack_shape(op->a, !op->transpose_a, packed_a);
    PackShape b = pack_shape(op->b, op->transpose_b, packed_b);
    if (a.groups + b.groups == 0)
        return OK;
    Launch launch;
    launch_start(&launch, cl, "pack.cl", "pack", cl->group, 1);
    launch.group_use = GROUP_SHARED;
    launch_groups(&launch, a.groups + b.groups, 1, 1);
    LAUNCH_TENSORS(&launch, op->a, packed_a, op->b, packed_b);
    LAUNCH_VALUE(&launch, a);
    LAUNCH_VALUE(&launch, b);
    LAUNCH_VALUE(&launch, depth);
    return launch_run(&cl->device, &launch);
}

static Status run_plan(OpenCl *cl, const Gemm *op, const Plan *plan) {
    const Tensor absent = {0};
    Tensor a = tensor_reshape(plan->packs_a ? cl->packed_a : absent, plan->depth, plan->rows);
    Tensor b = tensor_reshape(plan->packs_b ? cl->packed_b : absent, plan->depth, plan->columns);
    Tensor parts = tensor_reshape(plan->has_parts ? cl->scratch : absent, plan->splits * plan->rows, plan->columns);
    ClblastCall call = {.operation = cl->ops.operation,
                        .xgemm = plan->xgemm,
                        .rows = (size_t)plan->rows,
                        .columns = (size_t)plan->columns,
                        .depth = (size_t)(plan->depth / plan->splits),
                        .a = {plan->packs_a ? a.buffer : op->a.buffer, .transposed = op->transpose_a},
                        .b = {plan->packs_b ? b.buffer : op->b.buffer, .transposed = op->transpose_b},
                        .c.buffer = plan->has_parts ? parts.buffer : op->c.buffer,
                        .accumulate = op->accumulate && !plan->has_parts};
    TRY(pack(cl, op, a, b, plan->depth));
    TRY(clblast_run_kernel(&cl->device, &call, (size_t)plan->splits));
    return product_finish(cl, op, parts, plan->has_parts ? plan->splits : 0);
}

// The scratch has one size for good, so that no step allocates. A product that needs more is halved until it fits:
// along its depth where that helps, which keeps all its tiles in one launch.
// NOLINTNEXTLINE(misc-no-recursion)
static Status multiply(OpenCl *cl, const Gemm *op) {
    Plan plan = best_plan(cl, op);
    double room = cl->scratch.columns;
    bool parts_fit = part_floats(&plan) <= room;
    if (parts_fit && packed_a_floats(&plan) <= room && packed_b_floats(&plan) <= room)
        return run_plan(cl, op, &plan);
    ProductSide side = op->c.rows > op->c.columns ? SIDE_ROWS : SIDE_COLUMNS;
    if (parts_fit && gemm_depth(op) > XGEMM_LONGEST_TILE)
        side = SIDE_DEPTH;
    else if (max_int(op->c.rows, op->c.columns) <= XGEMM_LONGEST_TILE)
        return fail(FAULT_MEMORY, "the scratch memory does not hold one tile of CLBlast's parameters");
    Gemm halves[2];
    product_halve(op, side, XGEMM_LONGEST_TILE, halves);
    TRY(multiply(cl, &halves[0]));
    TRY(multiply(cl, &halves[1]));
    return product_finish(cl, op, (Tensor){0}, 0);
}

Status packed_product(OpenCl *cl, const Gemm *op) {
    if (!tensor_present(cl->scratch)) {
        // A third each of what a single scratch would get, and enough for the smallest piece.
        int floats = max_int(opencl_scratch_floats(cl, 3 * SCRATCH_FLOATS) / 3, SMALLEST_PIECE_FLOATS);
        Tensor *all[] = {&cl->packed_a, &cl->packed_b, &cl->scratch};
        for (size_t i = 0; i < COUNT_OF(all); i++)
            *all[i] = pool_tensor(&cl->pool, TYPE_F32, 1, floats);
        TRY(ops_status(&cl->ops));
    }
    return multiply(cl, op);
}

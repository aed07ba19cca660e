// The temp buffer is ours: CLBlast's own would make the host wait at every call.
#include "device/clblast_call.h"
#include "ops/opencl/portable/product.h"

enum { TEMP_FLOATS = 48 << 20, SMALLEST_PIECE = 256 };

static ClblastMatrix matrix_of(Tensor tensor, bool transposed) {
    return (ClblastMatrix){tensor.buffer, (size_t)tensor.offset, (size_t)tensor.stride, transposed};
}

// The temp buffer has one size for good, so that no step allocates. A product that needs more is halved until it fits.
// NOLINTNEXTLINE(misc-no-recursion)
static Status multiply(OpenCl *cl, const Gemm *op) {
    ClblastCall call = {.operation = cl->ops.operation,
                        .xgemm = cl->device.tuning.xgemm,
                        .rows = (size_t)op->c.rows,
                        .columns = (size_t)op->c.columns,
                        .depth = (size_t)gemm_depth(op),
                        .a = matrix_of(op->a, op->transpose_a),
                        .b = matrix_of(op->b, op->transpose_b),
                        .c = matrix_of(op->c, false),
                        .accumulate = op->accumulate};
    size_t needed = 0;
    TRY(clblast_temp_bytes(&cl->device, &call, &needed));
    int longest = max_int(gemm_depth(op), max_int(op->c.rows, op->c.columns));
    if (needed <= (size_t)cl->scratch.columns * sizeof(float) || longest <= SMALLEST_PIECE)
        return clblast_run_routine(&cl->device, &call, cl->scratch.buffer);
    ProductSide side = op->c.rows == longest ? SIDE_ROWS : op->c.columns == longest ? SIDE_COLUMNS : SIDE_DEPTH;
    Gemm halves[2];
    product_halve(op, side, SMALLEST_PIECE / 2, halves);
    TRY(multiply(cl, &halves[0]));
    return multiply(cl, &halves[1]);
}

Status library_product(OpenCl *cl, const Gemm *op) {
    if (!tensor_present(cl->scratch)) {
        cl->scratch = opencl_scratch(cl, TEMP_FLOATS);
        TRY(ops_status(&cl->ops));
    }
    TRY(multiply(cl, op));
    return product_finish(cl, op, (Tensor){0}, 0);
}

// The fp32 product through CLBlast, with a temp buffer of ours: its own would make the host wait at every call.
#include "device/cl_error.h"
#include "device/registry.h"
#include "ops/opencl/backend.h"

#include <clblast_c.h>

enum { TEMP_FLOATS = 48 << 20, SMALLEST_PIECE = 256 };

static size_t size(int value) {
    return (size_t)value;
}

static CLBlastTranspose transposition(bool transposed) {
    return transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

static Status temp_bytes(OpenCl *cl, const Gemm *op, size_t *bytes) {
    registry_lock();
    int code = CLBlastSGemmTempBufferSize(
        CLBlastLayoutRowMajor, transposition(op->transpose_a), transposition(op->transpose_b), size(op->c.rows),
        size(op->c.columns), size(gemm_depth(op)), size(op->a.offset), size(op->a.stride), size(op->b.offset),
        size(op->b.stride), size(op->c.offset), size(op->c.stride), &cl->device.queue, bytes);
    registry_unlock();
    return cl_check(code, "CLBlastSGemmTempBufferSize");
}

static Status multiply(OpenCl *cl, const Gemm *op) {
    Device *device = &cl->device;
    cl_event before = NULL;
    cl_event done = NULL;
    if (device->profile)
        TRY(cl_check(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &before), "clEnqueueMarkerWithWaitList"));
    registry_lock();
    int code = CLBlastSgemmWithTempBuffer(
        CLBlastLayoutRowMajor, transposition(op->transpose_a), transposition(op->transpose_b), size(op->c.rows),
        size(op->c.columns), size(gemm_depth(op)), 1, op->a.buffer, size(op->a.offset), size(op->a.stride),
        op->b.buffer, size(op->b.offset), size(op->b.stride), op->accumulate ? 1 : 0, op->c.buffer, size(op->c.offset),
        size(op->c.stride), &device->queue, before ? &done : NULL, cl->scratch.buffer);
    registry_unlock();
    if (before && !done)
        clReleaseEvent(before);
    TRY(cl_check(code, "CLBlastSgemm"));
    const char *label = op->transpose_a ? "clblast_tn" : op->transpose_b ? "clblast_nt" : "clblast_nn";
    return done ? profile_record(device->profile, cl->ops.operation, label, before, done) : OK;
}

static Tensor part(Tensor tensor, bool of_rows, int first, int count) {
    return of_rows ? tensor_rows(tensor, first, count) : tensor_columns(tensor, first, count);
}

// The part of a product that covers [first, first + count) of its longest side.
static Gemm piece(Gemm op, int longest, int first, int count) {
    if (op.c.rows == longest) {
        op.a = part(op.a, !op.transpose_a, first, count);
        op.c = tensor_rows(op.c, first, count);
    } else if (op.c.columns == longest) {
        op.b = part(op.b, op.transpose_b, first, count);
        op.c = tensor_columns(op.c, first, count);
    } else {
        op.a = part(op.a, op.transpose_a, first, count);
        op.b = part(op.b, !op.transpose_b, first, count);
        op.accumulate |= first > 0;
    }
    return op;
}

// The temp buffer has one size for good, so that no step allocates. A product that needs more is halved until it fits.
// NOLINTNEXTLINE(misc-no-recursion)
static Status clblast_gemm(OpenCl *cl, const Gemm *op) {
    if (!tensor_present(cl->scratch)) {
        cl->scratch = opencl_scratch(cl, TEMP_FLOATS);
        TRY(ops_status(&cl->ops));
    }
    size_t needed = 0;
    TRY(temp_bytes(cl, op, &needed));
    int longest = max_int(gemm_depth(op), max_int(op->c.rows, op->c.columns));
    if (needed <= size(cl->scratch.columns) * sizeof(float) || longest <= SMALLEST_PIECE)
        return multiply(cl, op);
    int half = round_up(longest / 2, SMALLEST_PIECE / 2);
    Gemm first = piece(*op, longest, 0, half);
    Gemm second = piece(*op, longest, half, longest - half);
    TRY(clblast_gemm(cl, &first));
    return clblast_gemm(cl, &second);
}

Status opencl_gemm(Ops *ops, const Gemm *op) {
    TRY(clblast_gemm(opencl_of(ops), op));
    return opencl_activate(opencl_of(ops), op);
}

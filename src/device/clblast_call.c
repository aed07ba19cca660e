#include "device/clblast_call.h"

#include "device/cl_error.h"
#include "device/registry.h"

#include <clblast_c.h>

static CLBlastTranspose transposition(const ClblastMatrix *matrix) {
    return matrix->transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

static const char *label_of(const ClblastCall *call) {
    return call->a.transposed ? "clblast_tn" : call->b.transposed ? "clblast_nt" : "clblast_nn";
}

Status clblast_temp_bytes(Device *device, const ClblastCall *call, size_t *bytes) {
    TRY(registry_enter_clblast(&device->info, call->xgemm, device->tuning.indirect_from));
    int code =
        CLBlastSGemmTempBufferSize(CLBlastLayoutRowMajor, transposition(&call->a), transposition(&call->b), call->rows,
                                   call->columns, call->depth, call->a.offset, call->a.stride, call->b.offset,
                                   call->b.stride, call->c.offset, call->c.stride, &device->queue, bytes);
    registry_unlock();
    return cl_check(code, "CLBlastSGemmTempBufferSize");
}

Status clblast_run_routine(Device *device, const ClblastCall *call, cl_mem temp) {
    cl_event before = NULL;
    cl_event done = NULL;
    TRY(registry_enter_clblast(&device->info, call->xgemm, device->tuning.indirect_from));
    int code = device->profile ? clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &before) : CL_SUCCESS;
    if (code == CL_SUCCESS)
        code = CLBlastSgemmWithTempBuffer(CLBlastLayoutRowMajor, transposition(&call->a), transposition(&call->b),
                                          call->rows, call->columns, call->depth, 1, call->a.buffer, call->a.offset,
                                          call->a.stride, call->b.buffer, call->b.offset, call->b.stride,
                                          call->accumulate ? 1 : 0, call->c.buffer, call->c.offset, call->c.stride,
                                          &device->queue, before ? &done : NULL, temp);
    registry_unlock();
    if (before && !done)
        clReleaseEvent(before);
    TRY(cl_check(code, "CLBlastSgemm"));
    return done ? profile_record(device->profile, call->operation, label_of(call), before, done) : OK;
}

// Read in columns, the buffers hold c^T = b^T * a, which is just what the kernel computes.
Status clblast_run_kernel(Device *device, const ClblastCall *call, size_t count) {
    size_t rows = call->rows, columns = call->columns, depth = call->depth;
    cl_event done = NULL;
    TRY(registry_enter_clblast(&device->info, call->xgemm, 1));
    int code = CLBlastSgemmStridedBatched(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeYes, columns, rows,
                                          depth, 1, call->b.buffer, 0, columns, depth * columns, call->a.buffer, 0,
                                          rows, depth * rows, call->accumulate ? 1 : 0, call->c.buffer, 0, columns,
                                          rows * columns, count, &device->queue, device->profile ? &done : NULL);
    registry_unlock();
    TRY(cl_check(code, "CLBlastSgemmStridedBatched"));
    return done ? profile_record(device->profile, call->operation, label_of(call), NULL, done) : OK;
}

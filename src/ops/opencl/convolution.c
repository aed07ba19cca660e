#include "ops/opencl/backend.h"

static Status run_patches(OpenCl *cl, const char *kernel, const Patches *op) {
    Launch launch;
    launch_start_each(&launch, cl, "patches.cl", kernel, op->map.rows, op->map.columns,
                      VECTOR_FOR(cl, op->map.columns, op->map, op->patches));
    LAUNCH_TENSORS(&launch, op->map, op->patches);
    LAUNCH_VALUE(&launch, op->map.rows);
    LAUNCH_VALUE(&launch, op->height);
    LAUNCH_VALUE(&launch, op->width);
    return launch_run(&cl->device, &launch);
}

Status opencl_unfold(Ops *ops, const Patches *op) {
    return run_patches(opencl_of(ops), "unfold", op);
}

Status opencl_fold(Ops *ops, const Patches *op) {
    return run_patches(opencl_of(ops), "fold", op);
}

// A filter is far smaller than one of CLBlast's tiles, and this sum is very long. The tuned products cope.
Status opencl_filter_gradient(Ops *ops, const FilterGradient *op) {
    OpenCl *cl = opencl_of(ops);
    if (cl->table.gemm != opencl_gemm)
        return cl->table.gemm(
            ops,
            &(Gemm){.a = op->patches, .transpose_a = true, .b = op->d_output, .c = op->gradient, .accumulate = true});
    int pixels = op->patches.rows, span = divide_up(pixels, op->parts.rows), channels = op->gradient.columns;
    Tensor parts = tensor_rows(op->parts, 0, divide_up(pixels, span));
    Launch launch;
    launch_start_each(&launch, cl, "patches.cl", "filter_parts", parts.rows * op->gradient.rows, channels,
                      VECTOR_FOR(cl, channels, op->d_output, parts));
    LAUNCH_TENSORS(&launch, op->patches, op->d_output, parts);
    LAUNCH_VALUE(&launch, parts.rows);
    LAUNCH_VALUE(&launch, pixels);
    LAUNCH_VALUE(&launch, span);
    TRY(launch_run(&cl->device, &launch));
    return opencl_column_sum(ops, &(ColumnSum){parts, tensor_reshape(op->gradient, 1, parts.columns)});
}

static Status run_pool(OpenCl *cl, const char *kernel, const MaxPool *op, Tensor windows) {
    Launch launch;
    launch_start_each(&launch, cl, "max_pool.cl", kernel, windows.rows, windows.columns,
                      VECTOR_FOR(cl, windows.columns, op->map, op->bias, windows));
    LAUNCH_TENSORS(&launch, op->map, op->bias, windows);
    LAUNCH_VALUE(&launch, windows.rows);
    LAUNCH_VALUE(&launch, op->height);
    LAUNCH_VALUE(&launch, op->width);
    LAUNCH_VALUE(&launch, op->dropout);
    return launch_run(&cl->device, &launch);
}

Status opencl_max_pool_forward(Ops *ops, const MaxPool *op) {
    return run_pool(opencl_of(ops), "max_pool_forward", op, op->pooled);
}

Status opencl_max_pool_backward(Ops *ops, const MaxPool *op) {
    return run_pool(opencl_of(ops), "max_pool_backward", op, op->d_pooled);
}

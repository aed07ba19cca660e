#include "ops/opencl/backend.h"

Status opencl_gemm(Ops *ops, const Gemm *op) {
    OpenCl *cl = opencl_of(ops);
    TRY(clblast_gemm(cl, op));
    return opencl_activate(cl, op);
}

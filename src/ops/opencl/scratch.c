#include "ops/opencl/scratch.h"

#include "ops/opencl/backend.h"
#include "ops/opencl/cpu/cpu.h"
#include "ops/opencl/nvidia/nvidia.h"

// CLBlast's is left to the next product, as on a device that was just opened.
Status opencl_renew_scratch(Ops *ops) {
    OpenCl *cl = opencl_of(ops);
    pool_drop(&cl->pool, &cl->scratch);
    pool_drop(&cl->pool, &cl->packed_a);
    pool_drop(&cl->pool, &cl->packed_b);
    pool_drop(&cl->pool, &cl->exchange);
    if (ops->real == TYPE_BF16)
        nvidia_specialise(cl);
    else if (ops->tuning->cpu_shapes)
        cpu_specialise(cl);
    return ops_status(ops);
}

#include "ops/opencl/nvidia/nvidia.h"

#include "ops/opencl/nvidia/kernels.h"

enum { PARTS_FLOATS = 6 << 20, EXCHANGE_WORDS = 8 << 20 };

static bool suits(const DeviceInfo *info) {
    return info->nvidia_capability >= 80;
}

static void specialise(OpenCl *cl) {
    NvidiaState *state = nvidia_state(cl);
    pool_drop(&cl->pool, &state->exchange);
    cl->scratch = opencl_scratch(cl, PARTS_FLOATS);
    state->exchange = opencl_scratch(cl, EXCHANGE_WORDS);
    cl->table.gemm = tensor_gemm;
    cl->table.shrink_tiles = shrink_tiles;
    cl->step = (StepKernel){tensor_step_runs, tensor_step_start};
    cl->sequence = (SequenceKernel){persistent_fits, persistent_run};
    cl->after_wait = persistent_recover;
}

const TunedKernels NVIDIA_KERNELS = {.suits = suits,
                                     .devices = "an NVIDIA card of sm_80 or later",
                                     .mode = MODE_BF16,
                                     .real = TYPE_BF16,
                                     .state_bytes = sizeof(NvidiaState),
                                     .specialise = specialise};

#include "ops/opencl/nvidia/nvidia.h"

enum { PARTS_FLOATS = 6 << 20, EXCHANGE_WORDS = 8 << 20 };

void nvidia_specialise(OpenCl *cl) {
    cl->scratch = opencl_scratch(cl, PARTS_FLOATS);
    cl->exchange = opencl_scratch(cl, EXCHANGE_WORDS);
    cl->table.gemm = tensor_gemm;
    cl->sequence = (SequenceKernel){persistent_fits, persistent_run};
}

#include "ops/opencl/local_memory.h"

#include "ops/opencl/backend.h"

const char *opencl_most_local_memory(Ops *ops, size_t *bytes) {
    return ops->info ? kernel_cache_most_local(opencl_of(ops)->device.kernels, bytes) : NULL;
}

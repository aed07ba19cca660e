#include "ops/opencl/cpu/cpu.h"

#include "ops/opencl/cpu/kernels.h"

int cpu_register_width(const OpenCl *cl) {
    cl_uint width = 0;
    clGetDeviceInfo(cl->device.info.id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof width, &width, NULL);
    return width >= 16 ? 16 : width >= 8 ? 8 : width >= 4 ? 4 : 0;
}

void cpu_specialise(OpenCl *cl) {
    if (!cpu_register_width(cl))
        return;
    cl->table.gemm = cpu_gemm;
}

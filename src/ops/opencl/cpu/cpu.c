#include "ops/opencl/cpu/cpu.h"

void cpu_specialise(OpenCl *cl) {
    (void)cl;
}

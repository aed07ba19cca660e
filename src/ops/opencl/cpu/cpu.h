// Operations in the shape that suits a CPU: see cl/cpu/.
#ifndef CLSEQ_OPS_OPENCL_CPU_CPU_H
#define CLSEQ_OPS_OPENCL_CPU_CPU_H

#include "ops/opencl/backend.h"

// Replaces entries of cl->table.
void cpu_specialise(OpenCl *cl);

#endif

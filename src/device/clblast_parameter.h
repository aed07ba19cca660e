// Reads CLBlast's parameters, which its C interface can only set.
#ifndef CLSEQ_DEVICE_CLBLAST_PARAMETER_H
#define CLSEQ_DEVICE_CLBLAST_PARAMETER_H

#include <stddef.h>

// The fp32 values now in force on a cl_device_id. Returns a CLBlast status code.
int clblast_read_parameters(void *device, const char *kernel, const char *const *names, int *values, size_t count);

#endif

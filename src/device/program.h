// Builds a file of cl/, through the cache of binaries.
#ifndef CLSEQ_DEVICE_PROGRAM_H
#define CLSEQ_DEVICE_PROGRAM_H

#include "device/catalog.h"

#include <CL/cl.h>

// A build error carries the compiler's log.
MUST_CHECK Status program_build(cl_context context, const DeviceInfo *info, const char *file, const char *options,
                                cl_program *program);

#endif

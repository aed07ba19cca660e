// Loaded with LD_PRELOAD, this prints OCL_ICD_FILENAMES and then cuts it at its colons, as CUDA's OpenCL loader does.
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(readability-*): the names are OpenCL's
cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    static bool loaded;
    char *list = getenv("OCL_ICD_FILENAMES");
    if (list && !loaded) {
        fprintf(stderr, "drivers: %s\n", list);
        for (char *colon; (colon = strrchr(list, ':'));)
            *colon = '\0';
    }
    loaded = true;
    __typeof__(&clGetPlatformIDs) real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clGetPlatformIDs");
    return real(capacity, platforms, count);
}

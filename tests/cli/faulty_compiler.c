// Loaded with LD_PRELOAD, this defines the name in CLSEQ_BREAK as a number in each program that has that name, so that
// the program does not build. The others keep their options, and so their place in the driver's cache.
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int has_name(cl_program program, const char *name) {
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    if (!source)
        abort();
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    int found = strstr(source, name) != NULL;
    free(source);
    return found;
}

// NOLINTNEXTLINE(readability-*): the names are OpenCL's
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void(CL_CALLBACK *notify)(cl_program, void *), void *context) {
    const char *name = getenv("CLSEQ_BREAK");
    char *longer = NULL;
    if (name && has_name(program, name) && asprintf(&longer, "%s -D%s=7", options ? options : "", name) < 0)
        abort();
    __typeof__(&clBuildProgram) real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clBuildProgram");
    cl_int code = real(program, count, devices, longer ? longer : options, notify, context);
    free(longer);
    return code;
}

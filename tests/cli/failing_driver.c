// Loaded with LD_PRELOAD, this fails every kernel launch once the file that CLSEQ_FAIL_AFTER names exists, as a driver
// does after it has lost its card.
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-*): the names are OpenCL's
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *wait_list,
                              cl_event *event) {
    const char *trigger = getenv("CLSEQ_FAIL_AFTER");
    if (trigger && access(trigger, F_OK) == 0)
        return CL_OUT_OF_RESOURCES;
    __typeof__(&clEnqueueNDRangeKernel) real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
    return real(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}

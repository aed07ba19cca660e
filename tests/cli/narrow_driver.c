// Loaded with LD_PRELOAD, this allows each of our kernels only CLSEQ_GROUP_LIMIT items in a work-group, whatever the
// device's own limit, as a driver does for a kernel that needs many registers.
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>

static size_t group_limit(void) {
    const char *limit = getenv("CLSEQ_GROUP_LIMIT");
    return limit ? strtoul(limit, NULL, 10) : 0;
}

// NOLINTBEGIN(readability-*): the names are OpenCL's
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size,
                                void *to, size_t *size_to) {
    __typeof__(&clGetKernelWorkGroupInfo) real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clGetKernelWorkGroupInfo");
    cl_int code = real(kernel, device, what, size, to, size_to);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && to)
        *(size_t *)to = group_limit();
    return code;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *wait_list,
                              cl_event *event) {
    if (dimensions == 3 && local[0] > group_limit()) // CLBlast's launches have two
        return CL_INVALID_WORK_GROUP_SIZE;
    __typeof__(&clEnqueueNDRangeKernel) real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
    return real(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}
// NOLINTEND(readability-*)

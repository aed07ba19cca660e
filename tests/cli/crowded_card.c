// Loaded with LD_PRELOAD, this is a card of CLSEQ_CARD_MIB of which other programs leave CLSEQ_FREE_MIB. A buffer past
// that is refused when it is filled, or with CLSEQ_REFUSE_AT=launch, only by the kernels that follow. If the file that
// CLSEQ_CROWDED_AFTER names does not exist yet, all of the card is free.
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name)                                                                                                     \
    __typeof__(&(name)) real = NULL;                                                                                   \
    *(void **)&real = dlsym(RTLD_NEXT, #name)

static atomic_size_t held;

static size_t bytes_in(const char *variable) {
    const char *mebibytes = getenv(variable);
    return mebibytes ? (size_t)(strtod(mebibytes, NULL) * 0x1p20) : SIZE_MAX;
}

static bool refuses(const char *moment) {
    const char *chosen = getenv("CLSEQ_REFUSE_AT"), *trigger = getenv("CLSEQ_CROWDED_AFTER");
    return held > bytes_in("CLSEQ_FREE_MIB") && strcmp(chosen ? chosen : "fill", moment) == 0 &&
           (!trigger || access(trigger, F_OK) == 0);
}

// NOLINTBEGIN(readability-*): the names are OpenCL's
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *returned) {
    REAL(clGetDeviceInfo);
    cl_int code = real(device, name, size, value, returned);
    if (value && (name == CL_DEVICE_GLOBAL_MEM_SIZE || name == CL_DEVICE_MAX_MEM_ALLOC_SIZE))
        *(cl_ulong *)value = bytes_in("CLSEQ_CARD_MIB") / (name == CL_DEVICE_GLOBAL_MEM_SIZE ? 1 : 4);
    return code;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code) {
    REAL(clCreateBuffer);
    cl_mem buffer = real(context, flags, size, host, code);
    if (buffer && !(flags & CL_MEM_ALLOC_HOST_PTR))
        held += size;
    return buffer;
}

// Nothing in the program retains a buffer, so each is released once.
cl_int clReleaseMemObject(cl_mem buffer) {
    REAL(clReleaseMemObject);
    size_t size = 0;
    cl_mem_flags flags = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    cl_mem whole = NULL;
    clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole, NULL);
    if (!whole && !(flags & CL_MEM_ALLOC_HOST_PTR))
        held -= size;
    return real(buffer);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t at,
                           size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event) {
    REAL(clEnqueueFillBuffer);
    return refuses("fill") ? CL_OUT_OF_RESOURCES
                           : real(queue, buffer, pattern, pattern_size, at, size, waits, wait_list, event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *wait_list,
                              cl_event *event) {
    REAL(clEnqueueNDRangeKernel);
    return refuses("launch") ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                             : real(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}
// NOLINTEND(readability-*)

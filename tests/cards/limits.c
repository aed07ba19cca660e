// Refuses the buffers and launches that the card would.
#include "driver.h"

#include <stdlib.h>

typedef struct {
    Card *card;
    size_t bytes;
} Holding;

static void CL_CALLBACK give_back(cl_mem buffer, void *untyped) {
    (void)buffer;
    Holding *holding = untyped;
    holding->card->held_bytes -= holding->bytes;
    free(holding);
}

static cl_int hold(Card *card, cl_mem buffer, size_t bytes) {
    Holding *holding = malloc(sizeof *holding);
    if (!holding)
        return CL_OUT_OF_HOST_MEMORY;
    *holding = (Holding){card, bytes};
    clSetMemObjectDestructorCallback(buffer, give_back, holding);
    size_t held = atomic_fetch_add(&card->held_bytes, bytes) + bytes;
    return held > card->profile->memory_bytes ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

static cl_int check_launch(const Card *card, cl_kernel kernel, cl_uint dimensions, const size_t *local) {
    size_t items = 1, sides[3];
    clGetDeviceInfo(card->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    for (cl_uint i = 0; local && i < dimensions && i < 3; i++) {
        if (local[i] > sides[i])
            return CL_INVALID_WORK_ITEM_SIZE;
        items *= local[i];
    }
    if (items > card->profile->group_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    cl_ulong bytes = 0;
    clGetKernelWorkGroupInfo(kernel, card->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return bytes > card->profile->local_bytes ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

// NOLINTBEGIN(readability-*): the names and signatures are OpenCL's
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *result) {
    Card *card = card_of_context(context);
    cl_int code = CL_INVALID_BUFFER_SIZE;
    cl_mem buffer = NULL;
    if (!card || bytes <= card->profile->buffer_limit_bytes)
        buffer = REAL(clCreateBuffer)(context, flags, bytes, host, &code);
    if (buffer && card && !(flags & CL_MEM_ALLOC_HOST_PTR))
        code = hold(card, buffer, bytes);
    if (buffer && code != CL_SUCCESS)
        clReleaseMemObject(buffer);
    if (result)
        *result = code;
    return code == CL_SUCCESS ? buffer : NULL;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                                void *value, size_t *size) {
    const Card *card = card_of_device(device);
    if (card && what == CL_KERNEL_WORK_GROUP_SIZE)
        return ANSWER(((Query){room, value, size}), size_t, card->profile->group_limit);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *wait_list,
                              cl_event *event) {
    cl_device_id device = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    const Card *card = card_of_device(device);
    cl_int code = card ? check_launch(card, kernel, dimensions, local) : CL_SUCCESS;
    if (code != CL_SUCCESS)
        return code;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}
// NOLINTEND(readability-*)

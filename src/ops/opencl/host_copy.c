#include "ops/host_copy.h"

#include "device/cl_error.h"
#include "ops/opencl/backend.h"

// The values are pinned, since a driver copies to other memory only while the host waits.
typedef struct {
    HostCopy host_copy;
    cl_command_queue queue;
    cl_mem pinned;
    cl_event copied[HOST_COPY_SLOTS];
} PinnedHostCopy;

static Status await(HostCopy *host_copy, int slot) {
    cl_event *copied = &((PinnedHostCopy *)host_copy)->copied[slot];
    if (!*copied)
        return OK;
    cl_int code = clWaitForEvents(1, copied);
    clReleaseEvent(*copied);
    *copied = NULL;
    return cl_check(code, "clWaitForEvents");
}

static Status fetch(HostCopy *host_copy, Tensor part, int slot) {
    PinnedHostCopy *own = (PinnedHostCopy *)host_copy;
    size_t at = (size_t)part.offset * sizeof(float), size = (size_t)part.rows * (size_t)part.columns * sizeof(float);
    TRY(await(host_copy, slot));
    TRY(cl_check(clEnqueueReadBuffer(own->queue, part.buffer, CL_FALSE, at, size, host_copy->values + part.offset, 0,
                                     NULL, &own->copied[slot]),
                 "clEnqueueReadBuffer"));
    return cl_check(clFlush(own->queue), "clFlush");
}

static void close_pinned(HostCopy *host_copy) {
    PinnedHostCopy *own = (PinnedHostCopy *)host_copy;
    for (int slot = 0; slot < HOST_COPY_SLOTS; slot++)
        status_free(await(host_copy, slot));
    if (host_copy->values)
        clEnqueueUnmapMemObject(own->queue, own->pinned, host_copy->values, 0, NULL, NULL);
    clFinish(own->queue);
    if (own->pinned)
        clReleaseMemObject(own->pinned);
    free(own);
}

Status opencl_open_host_copy(Ops *ops, size_t count, HostCopy **host_copy) {
    const Device *device = &opencl_of(ops)->device;
    PinnedHostCopy *own = NULL;
    TRY(ALLOCATE(own, 1));
    own->host_copy = (HostCopy){.ops = ops, .fetch = fetch, .await = await, .close = close_pinned};
    own->queue = device->queue;
    *host_copy = &own->host_copy;
    cl_int code = CL_SUCCESS;
    own->pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, count * sizeof(float), NULL, &code);
    TRY(cl_check(code, "clCreateBuffer"));
    own->host_copy.values = clEnqueueMapBuffer(own->queue, own->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                               count * sizeof(float), 0, NULL, NULL, &code);
    return cl_check(code, "clEnqueueMapBuffer");
}

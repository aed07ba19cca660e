#include "ops/mirror.h"

#include "device/cl_error.h"
#include "ops/opencl/backend.h"

// The values are pinned, since a driver copies to other memory only while the host waits.
typedef struct {
    Mirror mirror;
    cl_command_queue queue;
    cl_mem pinned;
    cl_event copied[MIRROR_SLOTS];
} PinnedMirror;

static Status await(Mirror *mirror, int slot) {
    cl_event *copied = &((PinnedMirror *)mirror)->copied[slot];
    if (!*copied)
        return OK;
    cl_int code = clWaitForEvents(1, copied);
    clReleaseEvent(*copied);
    *copied = NULL;
    return cl_check(code, "clWaitForEvents");
}

static Status fetch(Mirror *mirror, Tensor part, int slot) {
    PinnedMirror *own = (PinnedMirror *)mirror;
    size_t at = (size_t)part.offset * sizeof(float), size = (size_t)part.rows * (size_t)part.columns * sizeof(float);
    TRY(await(mirror, slot));
    TRY(cl_check(clEnqueueReadBuffer(own->queue, part.buffer, CL_FALSE, at, size, mirror->values + part.offset, 0, NULL,
                                     &own->copied[slot]),
                 "clEnqueueReadBuffer"));
    return cl_check(clFlush(own->queue), "clFlush");
}

static void close_pinned(Mirror *mirror) {
    PinnedMirror *own = (PinnedMirror *)mirror;
    for (int slot = 0; slot < MIRROR_SLOTS; slot++)
        status_free(await(mirror, slot));
    if (mirror->values)
        clEnqueueUnmapMemObject(own->queue, own->pinned, mirror->values, 0, NULL, NULL);
    clFinish(own->queue);
    if (own->pinned)
        clReleaseMemObject(own->pinned);
    free(own);
}

Status opencl_open_mirror(Ops *ops, size_t count, Mirror **mirror) {
    const Device *device = &opencl_of(ops)->device;
    PinnedMirror *own = NULL;
    TRY(ALLOCATE(own, 1));
    own->mirror = (Mirror){.ops = ops, .fetch = fetch, .await = await, .close = close_pinned};
    own->queue = device->queue;
    *mirror = &own->mirror;
    cl_int code = CL_SUCCESS;
    own->pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, count * sizeof(float), NULL, &code);
    TRY(cl_check(code, "clCreateBuffer"));
    own->mirror.values = clEnqueueMapBuffer(own->queue, own->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                            count * sizeof(float), 0, NULL, NULL, &code);
    return cl_check(code, "clEnqueueMapBuffer");
}

#include "device/device.h"

#include "device/cl_error.h"
#include "device/launch.h"
#include "device/registry.h"

#include <string.h>

static Status open_staging(Device *device) {
    size_t size = (size_t)STAGING_SLOTS * STAGING_SLOT_BYTES;
    cl_int code;
    device->staging = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    TRY(cl_check(code, "clCreateBuffer"));
    device->staging_bytes =
        clEnqueueMapBuffer(device->queue, device->staging, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    return cl_check(code, "clEnqueueMapBuffer");
}

Status device_open(Device *device, const DeviceInfo *info, const Tuning *tuning, bool profiling) {
    *device = (Device){.info = *info, .tuning = *tuning};
    TRY(registry_acquire(info, &device->context));
    cl_int code;
    device->queue = clCreateCommandQueue(device->context, info->id, profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    TRY(cl_check(code, "clCreateCommandQueue"));
    if (profiling)
        TRY(profile_create(&device->profile));
    TRY(kernel_cache_create(&device->kernels));
    return open_staging(device);
}

void device_close(Device *device) {
    if (device->staging_bytes)
        clEnqueueUnmapMemObject(device->queue, device->staging, device->staging_bytes, 0, NULL, NULL);
    if (device->queue)
        clFinish(device->queue);
    for (int slot = 0; slot < STAGING_SLOTS; slot++)
        if (device->staging_done[slot])
            clReleaseEvent(device->staging_done[slot]);
    if (device->staging)
        clReleaseMemObject(device->staging);
    kernel_cache_free(device->kernels);
    profile_free(device->profile);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        registry_release(device->context);
    *device = (Device){0};
}

Status device_allocate(Device *device, size_t bytes, cl_mem *buffer) {
    const cl_uint zero = 0;
    size_t whole_words = (bytes + sizeof zero - 1) / sizeof zero * sizeof zero;
    cl_int code;
    cl_mem made = clCreateBuffer(device->context, CL_MEM_READ_WRITE, whole_words, NULL, &code);
    if (code == CL_SUCCESS)
        code = clEnqueueFillBuffer(device->queue, made, &zero, sizeof zero, 0, whole_words, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clFinish(device->queue);
    if (code == CL_SUCCESS)
        *buffer = made;
    else if (made)
        clReleaseMemObject(made);
    return status_prefix(cl_check(code, "allocation"), "%zu MiB on %s", bytes >> 20, device->info.name);
}

void device_release(Device *device, cl_mem buffer) {
    if (!buffer)
        return;
    kernel_cache_forget_arguments(device->kernels);
    clReleaseMemObject(buffer);
}

Status device_write(Device *device, cl_mem buffer, size_t at, const void *bytes, size_t size) {
    if (size > STAGING_SLOT_BYTES)
        return cl_check(clEnqueueWriteBuffer(device->queue, buffer, CL_TRUE, at, size, bytes, 0, NULL, NULL),
                        "clEnqueueWriteBuffer");
    cl_event *done = &device->staging_done[device->next_slot];
    char *slot = device->staging_bytes + (size_t)device->next_slot * STAGING_SLOT_BYTES;
    device->next_slot = (device->next_slot + 1) % STAGING_SLOTS;
    if (*done) {
        cl_int code = clWaitForEvents(1, done);
        clReleaseEvent(*done);
        *done = NULL;
        TRY(cl_check(code, "clWaitForEvents"));
    }
    memcpy(slot, bytes, size);
    TRY(cl_check(clEnqueueWriteBuffer(device->queue, buffer, CL_FALSE, at, size, slot, 0, NULL, done),
                 "clEnqueueWriteBuffer"));
    return cl_check(clFlush(device->queue), "clFlush"); // some drivers start nothing until told
}

Status device_read(Device *device, cl_mem buffer, size_t at, void *bytes, size_t size) {
    return cl_check(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, at, size, bytes, 0, NULL, NULL),
                    "clEnqueueReadBuffer");
}

Status device_finish(Device *device) {
    return cl_check(clFinish(device->queue), "clFinish");
}

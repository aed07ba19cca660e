// An open OpenCL device: its in-order queue, buffers and transfers.
#ifndef CLSEQ_DEVICE_DEVICE_H
#define CLSEQ_DEVICE_DEVICE_H

#include "device/profile.h"
#include "device/tuning.h"

#include <CL/cl.h>

enum { STAGING_SLOTS = 8, STAGING_SLOT_BYTES = 1 << 19 };

typedef struct {
    DeviceInfo info;
    Tuning tuning;
    cl_context context;
    cl_command_queue queue;
    struct KernelCache *kernels; // see launch.h
    Profile *profile;            // NULL unless profiling
    bool build_failed;           // the last kernel that was asked for did not build, so it was not launched

    // Small uploads pass through a ring of pinned memory, so the host only waits when it is a whole ring ahead.
    cl_mem staging;
    char *staging_bytes;
    cl_event staging_done[STAGING_SLOTS];
    int next_slot;
} Device;

// On failure too, device_close releases what was opened.
MUST_CHECK Status device_open(Device *device, const DeviceInfo *info, const Tuning *tuning, bool profiling);
void device_close(Device *device);

// Zeroes the buffer and waits: drivers allocate lazily, and a card that is too small should say so now.
MUST_CHECK Status device_allocate(Device *device, size_t bytes, cl_mem *buffer);
void device_release(Device *device, cl_mem buffer);
MUST_CHECK Status device_write(Device *device, cl_mem buffer, size_t at, const void *bytes, size_t size);
MUST_CHECK Status device_read(Device *device, cl_mem buffer, size_t at, void *bytes, size_t size);
MUST_CHECK Status device_finish(Device *device);

#endif

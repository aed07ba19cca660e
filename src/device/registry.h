// Global state. CLBlast's cache is process-wide, not thread-safe, and holds on to contexts,
// so each device has one counted context, and all calls into CLBlast take one lock. So does the listing of devices.
#ifndef CLSEQ_DEVICE_REGISTRY_H
#define CLSEQ_DEVICE_REGISTRY_H

#include "device/xgemm.h"

#include <CL/cl.h>

MUST_CHECK Status registry_acquire(const DeviceInfo *info, cl_context *context);
void registry_release(cl_context context);

// Fills in the parameters that CLBlast itself has for a device, whatever was set since.
MUST_CHECK Status registry_library_parameters(const DeviceInfo *info, int xgemm[XGEMM_PARAMETERS], int *indirect_from);

// CLBlast's parameters are process-wide too, so each call puts its own in force. On success the caller holds the lock.
MUST_CHECK Status registry_enter_clblast(const DeviceInfo *info, const int xgemm[XGEMM_PARAMETERS], int indirect_from);

void registry_lock(void);
void registry_unlock(void);

#endif

// Global state. CLBlast's cache is process-wide, not thread-safe, and holds on to contexts,
// so each device has one counted context, and all calls into CLBlast take one lock. So does the listing of devices.
#ifndef CLSEQ_DEVICE_REGISTRY_H
#define CLSEQ_DEVICE_REGISTRY_H

#include "device/tuning.h"

#include <CL/cl.h>

// CLBlast's parameters are process-wide too. The first user of a device sets them from `tuning`; while it is open,
// other users have theirs replaced with those in force.
MUST_CHECK Status registry_acquire(const DeviceInfo *info, Tuning *tuning, cl_context *context);
void registry_release(cl_context context);

// Fills in the parameters that CLBlast itself has for a device, whatever was set since.
MUST_CHECK Status registry_library_parameters(const DeviceInfo *info, Tuning *tuning);

void registry_lock(void);
void registry_unlock(void);

#endif

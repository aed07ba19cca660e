// The library's one piece of global state. CLBlast's cache is process-wide, not thread-safe, and holds on to contexts,
// so each device has one counted context, and all calls into CLBlast take one lock.
#ifndef CLSEQ_DEVICE_REGISTRY_H
#define CLSEQ_DEVICE_REGISTRY_H

#include "device/tuning.h"

#include <CL/cl.h>

// The first user of a device also gives CLBlast its parameters.
MUST_CHECK Status registry_acquire(const DeviceInfo *info, const Tuning *tuning, cl_context *context);
void registry_release(cl_context context);

void registry_lock(void);
void registry_unlock(void);

#endif

// Device time and launches for each operation and kernel, from OpenCL events.
#ifndef CLSEQ_DEVICE_PROFILE_H
#define CLSEQ_DEVICE_PROFILE_H

#include "base/status.h"
#include "base/timing.h"

#include <CL/cl.h>

typedef struct Profile Profile;

MUST_CHECK Status profile_create(Profile **profile);
void profile_free(Profile *profile);

// Takes the events. `before` is NULL, or a marker from whose end to count, for a call that launches several kernels.
MUST_CHECK Status profile_record(Profile *profile, const char *operation, const char *kernel, cl_event before,
                                 cl_event event);
// Totals what was recorded since the last call, on an idle device. The result lasts until the next call.
MUST_CHECK Status profile_collect(Profile *profile, const Timing **timings, size_t *count);

#endif

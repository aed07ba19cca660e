// Judges finished trials of one case. A mismatch is FAULT_COMPUTE, and names the first tensor at fault.
#ifndef CLSEQ_JOBS_CHECK_COMPARE_H
#define CLSEQ_JOBS_CHECK_COMPARE_H

#include "jobs/check/trial.h"

// Raises `*error` to the largest relative error of a result. Also requires intact inputs and guard zones.
MUST_CHECK Status compare_with_reference(const Trial *device, const Trial *reference, double tolerance, double *error);
// Two runs on one device give the same bits.
MUST_CHECK Status compare_repeat(const Trial *first, const Trial *second);

#endif

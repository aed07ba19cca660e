// Runs one training job on several devices. Each gets a process of its own, so that a driver that crashes or hangs
// takes no other result with it.
#ifndef CLSEQ_JOBS_COMPARE_H
#define CLSEQ_JOBS_COMPARE_H

#include "jobs/compare/contenders.h"
#include "jobs/compare/results.h"
#include "train/progress.h"

#include <stdatomic.h>

typedef struct {
    const char *program;      // the path of clseq
    const char *const *words; // a training command and its options, without the device and --out; ended by NULL
    const char *precision;    // optional; the reference is always fp32
    const char *folder, *machine;
    DeviceChoice devices;
    double time_limit;              // in seconds, for each device; 0 for none
    const atomic_bool *interrupted; // stops the run in hand, and skips the rest
} CompareRequest;

// Adds each run to `results`, and saves them after each. A device that fails is a result, and no error; a job that the
// reference refuses is FAULT_INPUT. What the runs say becomes notes.
MUST_CHECK Status compare_run(const CompareRequest *request, Observer *observer, json_t *results);

#endif

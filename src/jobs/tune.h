// Finds the fastest kernel variants and CLBlast parameters for a device by timing real training steps, and saves them.
#ifndef CLSEQ_JOBS_TUNE_H
#define CLSEQ_JOBS_TUNE_H

#include "jobs/bench.h"
#include "jobs/tune/climb.h"

enum { TUNE_WORKLOADS = 3 };

typedef struct {
    OpsRequest device;
    double seconds; // no measurement starts that is expected to end later

    void (*opened)(void *context, const Ops *ops);
    void (*report)(void *context, const Attempt *attempt);
    void *context;
} TuneRequest;

typedef struct {
    int attempts;
    bool finished;                 // no move was left to try
    char change[TUNING_TEXT_SIZE]; // from the built-in tuning; if empty, no file is kept
    int workload_count;            // a slow device gets only the first
    Workload workloads[TUNE_WORKLOADS];
    double ms_before[TUNE_WORKLOADS], ms_after[TUNE_WORKLOADS];
} TuneResult;

// Starts from the tuning in use, and saves each gain at once. The device must not be open elsewhere in the process.
MUST_CHECK Status tune_run(const TuneRequest *request, TuneResult *result);

#endif

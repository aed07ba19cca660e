// The search: it makes each move from the best tuning so far, round and round, until none is new or time is up.
#ifndef CLSEQ_JOBS_TUNE_CLIMB_H
#define CLSEQ_JOBS_TUNE_CLIMB_H

#include "device/tuning.h"

typedef enum { VERDICT_KEPT, VERDICT_NO_BETTER, VERDICT_REJECTED } Verdict;

typedef struct {
    const char *change; // from the best so far, as CLSEQ_TUNING takes it
    Verdict verdict;
    double speed;        // over that of the best so far; 0 if rejected
    const char *problem; // why it was rejected
} Attempt;

typedef struct {
    // Fails if the tuning does not build or gives wrong results. Otherwise gives a time, of any unit.
    Status (*measure)(void *context, const Tuning *tuning, double *cost);
    bool (*has_time)(void *context, int measurements);
    Status (*keep)(void *context); // the tuning measured last is the new best
    void (*report)(void *context, const Attempt *attempt);
    void *context;
} Judge;

typedef struct {
    const DeviceInfo *info;
    TuningMode mode;
    Tuning best;
    double cost;   // of `best`
    int attempts;  // so far
    bool finished; // no move was left to try
} Climb;

// Start with a measured `best`. Only a candidate that clearly beats it twice takes its place.
MUST_CHECK Status climb_run(Climb *climb, const Judge *judge);

#endif

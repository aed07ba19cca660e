// Which device a rank takes.
#ifndef CLSEQ_CLI_PLACEMENT_H
#define CLSEQ_CLI_PLACEMENT_H

#include "collective/ranks.h"
#include "ops/ops.h"

typedef struct {
    char platform[128], device[128];
    bool without_opencl; // the host has none, so the rank takes the reference
} Placement;

// Narrows the request's platform and device to this rank's, and points them into `placement`.
//
// Either may be a list with commas. One with an entry for each rank goes by the rank, any other by the rank on its
// host, round and round. Where several devices match, the ranks of a host take them in turn.
MUST_CHECK Status placement_choose(const Ranks *ranks, OpsRequest *request, Placement *placement);

#endif

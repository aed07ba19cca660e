// What ranks.c needs of MPI. The library is loaded at run time, so that clseq starts where there is none.
#ifndef CLSEQ_COLLECTIVE_TRANSPORT_H
#define CLSEQ_COLLECTIVE_TRANSPORT_H

#include "base/status.h"

#include <stdbool.h>

typedef enum { SUM_F32, SUM_I64 } SumType;

// Runs of 4-byte words in an array, one for each rank.
typedef struct {
    int *counts, *starts;
} Parts;

// An exchange sleeps until all ranks have come to it. It fails if that, or the exchange itself, takes more than
// $CLSEQ_RANK_TIMEOUT seconds.
typedef struct Transport Transport;
struct Transport {
    int count, own, count_on_host, own_on_host;
    Status (*meet)(Transport *transport);
    Status (*broadcast)(Transport *transport, int from, void *bytes, int size);
    Status (*gather)(Transport *transport, void *all, int size);
    Status (*gather_parts)(Transport *transport, void *all, Parts parts);
    Status (*sum)(Transport *transport, SumType type, void *values, int count);
    // Sends each rank its part of `sent`, and receives one from each.
    Status (*deal)(Transport *transport, const void *sent, Parts sent_parts, void *received, Parts received_parts);
    // The last call: a gather that no other exchange can match. If all ranks come within `seconds`, it ends MPI and
    // returns true. Otherwise it leaves MPI running, so that the launcher ends the job when this process exits.
    bool (*part)(Transport *transport, void *all, int size, double seconds);
};

// The transport lasts as long as the process.
MUST_CHECK Status transport_start(Transport **transport);

#endif

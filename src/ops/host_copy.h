// The host's copy of a flat f32 array. Parts of it arrive as the queue reaches them, while the host does other work.
#ifndef CLSEQ_OPS_HOST_COPY_H
#define CLSEQ_OPS_HOST_COPY_H

#include "ops/ops.h"

enum { HOST_COPY_SLOTS = 8 }; // fetches that may be under way at once

struct HostCopy {
    Ops *ops;
    float *values;
    Status (*fetch)(HostCopy *host_copy, Tensor part, int slot);
    Status (*await)(HostCopy *host_copy, int slot); // optional
    void (*close)(HostCopy *host_copy);
};

// Close the host_copy even if this fails.
MUST_CHECK Status host_copy_open(Ops *ops, size_t count, HostCopy **host_copy);
void host_copy_close(HostCopy *host_copy);

// Queues the copy of a gapless part to `values + part.offset`. A failure sticks to the Ops.
void host_copy_fetch(HostCopy *host_copy, Tensor part, int slot);
// Waits for that copy, and not for what was queued after it.
MUST_CHECK Status host_copy_await(HostCopy *host_copy, int slot);

#endif

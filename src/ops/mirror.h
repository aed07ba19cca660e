// The host's copy of a flat f32 array. Parts of it arrive as the queue reaches them, while the host does other work.
#ifndef CLSEQ_OPS_MIRROR_H
#define CLSEQ_OPS_MIRROR_H

#include "ops/ops.h"

enum { MIRROR_SLOTS = 8 }; // fetches that may be under way at once

struct Mirror {
    Ops *ops;
    float *values;
    Status (*fetch)(Mirror *mirror, Tensor part, int slot);
    Status (*await)(Mirror *mirror, int slot); // optional
    void (*close)(Mirror *mirror);
};

// Close the mirror even if this fails.
MUST_CHECK Status mirror_open(Ops *ops, size_t count, Mirror **mirror);
void mirror_close(Mirror *mirror);

// Queues the copy of a gapless part to `values + part.offset`. A failure sticks to the Ops.
void mirror_fetch(Mirror *mirror, Tensor part, int slot);
// Waits for that copy, and not for what was queued after it.
MUST_CHECK Status mirror_await(Mirror *mirror, int slot);

#endif

// How much of a device's memory a plan may take.
#ifndef CLSEQ_OPS_BUDGET_H
#define CLSEQ_OPS_BUDGET_H

#include "ops/ops.h"

// What is not held yet, less a reserve for the driver and for CLBlast's temp buffer.
size_t budget_free_bytes(const Ops *ops);
// Whether the tensors of a measuring pool come to at most `bytes`, and each fits in a buffer.
bool budget_fits(const Pool *measured, size_t bytes);

// Work that plans by budget_free_bytes, and can be done again.
typedef struct {
    Status (*run)(void *context);   // takes the memory and uses it, since a driver may refuse only then
    void (*release)(void *context); // optional: gives back all that `run` took, also after a failure
    void *context;
    size_t weights_bytes; // the largest buffer of the model, which is there already
} Attempt;

// OpenCL does not say how much of a device other programs hold. So while the driver refuses memory, this lowers the
// device's limit and tries again. The limit that served stays.
MUST_CHECK Status budget_retry(Ops *ops, Attempt attempt);
// The same, and if the limit was lowered, adds to Ops.warning and Ops.retries.
MUST_CHECK Status budget_retry_and_warn(Ops *ops, Attempt attempt);

static inline double mebibytes(size_t bytes) {
    return (double)bytes / 0x1p20;
}

#endif

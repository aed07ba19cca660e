// How much of a device's memory a plan may take.
#ifndef CLSEQ_OPS_BUDGET_H
#define CLSEQ_OPS_BUDGET_H

#include "ops/ops.h"

// What is not held yet, less a reserve for the driver and for CLBlast's temp buffer.
size_t budget_free_bytes(const Ops *ops);
// Whether the tensors of a measuring pool come to at most `bytes`, and each fits in a buffer.
bool budget_fits(const Pool *measured, size_t bytes);

static inline double mebibytes(size_t bytes) {
    return (double)bytes / 0x1p20;
}

#endif

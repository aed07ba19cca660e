// Checks products that the reference would take minutes over.
#ifndef CLSEQ_JOBS_SELF_TEST_PRODUCT_H
#define CLSEQ_JOBS_SELF_TEST_PRODUCT_H

#include "ops/ops.h"

// Multiplies in all three layouts, each with at least side^3 multiplications. A wrong result is FAULT_COMPUTE.
MUST_CHECK Status self_test_products(Ops *ops, int side);

#endif

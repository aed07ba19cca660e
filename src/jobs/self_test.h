// The quick check at start that a device, our kernels and CLBlast compute correctly.
#ifndef CLSEQ_JOBS_SELF_TEST_H
#define CLSEQ_JOBS_SELF_TEST_H

#include "ops/ops.h"

// A few small cases of `clseq check`, and products large enough for CLBlast's indirect kernel. Stops at the first
// fault.
MUST_CHECK Status self_test_device(Ops *ops);

// As ops_open, but the plan has passed self_test_device: now, or earlier with this driver and these kernel sources. A
// plan that fails gives way to plainer ones, and `warning` says so. A request for bf16 or for a tuning gets it or
// fails.
MUST_CHECK Status self_test_open(const OpsRequest *request, Ops **ops);

#endif

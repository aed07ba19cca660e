// The sequential back end: the oracle for every kernel, and the baseline for speed-ups.
#ifndef CLSEQ_OPS_REFERENCE_REFERENCE_H
#define CLSEQ_OPS_REFERENCE_REFERENCE_H

#include "ops/ops.h"

MUST_CHECK Status reference_open(Ops **ops);

#endif

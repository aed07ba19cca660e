// ci/lint includes this first in each file. The static analyzer ignores returns_nonnull, and would follow paths on
// which a failure is OK.
#include "base/status.h"

static inline Status known_error(Status status) {
    if (!status)
        __builtin_unreachable();
    return status;
}

#define fail(...) known_error(fail(__VA_ARGS__))
#define fail_errno(...) known_error(fail_errno(__VA_ARGS__))
#define fail_memory() known_error(fail_memory())

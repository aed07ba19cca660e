#include "ops/budget.h"

#include <limits.h>

enum { RESERVED_SHARE = 16 }; // CLBlast's temp buffer takes up to half of it

size_t budget_free_bytes(const Ops *ops) {
    size_t taken = ops->held_bytes + ops->memory_bytes / RESERVED_SHARE;
    return taken < ops->memory_bytes ? ops->memory_bytes - taken : 0;
}

bool budget_fits(const Pool *measured, size_t bytes) {
    return measured->bytes <= bytes && measured->largest_bytes <= measured->ops->buffer_limit_bytes &&
           measured->largest_bytes / element_size(measured->ops->real) <= INT_MAX;
}

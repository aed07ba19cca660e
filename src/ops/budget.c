#include "ops/budget.h"

#include <limits.h>
#include <string.h>

enum { RESERVED_SHARE = 16 }; // CLBlast's temp buffer takes up to half of it

size_t budget_free_bytes(const Ops *ops) {
    size_t taken = ops->held_bytes + ops->memory_bytes / RESERVED_SHARE;
    return taken < ops->memory_bytes ? ops->memory_bytes - taken : 0;
}

bool budget_fits(const Pool *measured, size_t bytes) {
    return measured->bytes <= bytes && measured->largest_bytes <= measured->ops->buffer_limit_bytes &&
           measured->largest_bytes / element_size(measured->ops->real) <= INT_MAX;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t with_reserve(size_t bytes) {
    return bytes + bytes / (RESERVED_SHARE - 1);
}

static Status try_once(Ops *ops, Attempt attempt, size_t limit) {
    ops->refused_bytes = 0;
    TRY(ops_change_limit(ops, limit));
    return attempt.run(attempt.context);
}

static void give_up(Ops *ops, Attempt attempt) {
    status_free(ops_status(ops));
    status_free(ops_finish(ops));
    if (attempt.release)
        attempt.release(attempt.context);
}

// Looks between a limit that is too low for any plan and one that is too high for the driver. Staying a quarter short
// of the latter leaves the other programs room to grow. Takes over `refusal`.
static Status search_limit(Ops *ops, Attempt attempt, Status refusal) {
    size_t first_limit = ops->memory_limit, high = smaller(ops->memory_bytes, with_reserve(ops->refused_bytes));
    give_up(ops, attempt);
    status_free(ops_change_limit(ops, MEBIBYTE)); // gives back the scratch, to see what the rest takes
    size_t low = ops->held_bytes;
    while (low < high) {
        size_t limit = (high - (high - low) / 4 - 1) / MEBIBYTE * MEBIBYTE;
        if (limit <= low)
            break;
        Status status = try_once(ops, attempt, limit);
        if (!status || (status_fault(status) != FAULT_MEMORY && status_fault(status) != FAULT_INPUT)) {
            status_free(refusal);
            return status;
        }
        if (ops->refused_bytes)
            high = smaller(limit, with_reserve(ops->refused_bytes));
        else
            low = limit;
        status_free(status);
        give_up(ops, attempt);
    }
    status_free(ops_change_limit(ops, first_limit)); // if this fails, the next attempt does it again
    return status_prefix(refusal, "no smaller plan fits either");
}

Status budget_retry(Ops *ops, Attempt attempt) {
    Status status = try_once(ops, attempt, ops->memory_limit);
    return status && ops->refused_bytes ? search_limit(ops, attempt, status) : status;
}

Status budget_retry_and_warn(Ops *ops, Attempt attempt) {
    static const char OPENING[] = "the device ran out of memory, perhaps because other programs use it";
    size_t limit = ops->memory_limit;
    TRY(budget_retry(ops, attempt));
    if (ops->memory_limit == limit)
        return OK;
    char *earlier = strstr(ops->warning, OPENING);
    if (earlier)
        *(earlier == ops->warning ? earlier : earlier - strlen("; ")) = '\0';
    if (attempt.weights_bytes <= ops->buffer_limit_bytes)
        ops_warn(ops, "%s: going on in smaller batches, as with --memory-limit %zu", OPENING,
                 ops->memory_limit / MEBIBYTE);
    else // the model would not load under that flag
        ops_warn(ops, "%s: going on in smaller batches, within %zu MiB", OPENING, ops->memory_limit / MEBIBYTE);
    ops->retries++;
    return OK;
}

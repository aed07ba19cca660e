#include "ops/host_copy.h"

#include "base/memory.h"

static Status fetch_now(HostCopy *host_copy, Tensor part, int slot) {
    (void)slot;
    return ops_download(host_copy->ops, part, host_copy->values + part.offset);
}

static void close_plain(HostCopy *host_copy) {
    free(host_copy->values);
    free(host_copy);
}

Status host_copy_open(Ops *ops, size_t count, HostCopy **host_copy) {
    if (ops->backend->open_host_copy)
        return ops->backend->open_host_copy(ops, count, host_copy);
    TRY(ALLOCATE(*host_copy, 1));
    **host_copy = (HostCopy){.ops = ops, .fetch = fetch_now, .close = close_plain};
    return ALLOCATE((*host_copy)->values, count);
}

void host_copy_close(HostCopy *host_copy) {
    if (host_copy)
        host_copy->close(host_copy);
}

void host_copy_fetch(HostCopy *host_copy, Tensor part, int slot) {
    if (!host_copy->ops->failure)
        host_copy->ops->failure = host_copy->fetch(host_copy, part, slot);
}

Status host_copy_await(HostCopy *host_copy, int slot) {
    TRY(ops_status(host_copy->ops));
    return host_copy->await ? host_copy->await(host_copy, slot) : OK;
}

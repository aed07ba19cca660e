#include "ops/mirror.h"

#include "base/memory.h"

static Status fetch_now(Mirror *mirror, Tensor part, int slot) {
    (void)slot;
    return ops_download(mirror->ops, part, mirror->values + part.offset);
}

static void close_plain(Mirror *mirror) {
    free(mirror->values);
    free(mirror);
}

Status mirror_open(Ops *ops, size_t count, Mirror **mirror) {
    if (ops->backend->open_mirror)
        return ops->backend->open_mirror(ops, count, mirror);
    TRY(ALLOCATE(*mirror, 1));
    **mirror = (Mirror){.ops = ops, .fetch = fetch_now, .close = close_plain};
    return ALLOCATE((*mirror)->values, count);
}

void mirror_close(Mirror *mirror) {
    if (mirror)
        mirror->close(mirror);
}

void mirror_fetch(Mirror *mirror, Tensor part, int slot) {
    if (!mirror->ops->failure)
        mirror->ops->failure = mirror->fetch(mirror, part, slot);
}

Status mirror_await(Mirror *mirror, int slot) {
    TRY(ops_status(mirror->ops));
    return mirror->await ? mirror->await(mirror, slot) : OK;
}

// Smaller tiles for a card that refuses those of its tuning.
#include "ops/opencl/nvidia/kernels.h"

#include <stdio.h>
#include <string.h>

static bool lower_local_kib(Tuning *tuning) {
    static const int limits[] = {48, 24}; // those of TileChoices
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i] < tuning->local_kib) {
            tuning->local_kib = limits[i];
            return true;
        }
    }
    return false;
}

static void adopt_tiles(OpenCl *cl, Status reason) {
    static const char note[] = ", local_kib lowered to ";
    Ops *ops = &cl->ops;
    int kib = cl->device.tuning.local_kib;
    nvidia_state(cl)->prepared_gemms = 0;
    const char *earlier = strstr(ops->plan, note);
    size_t used = earlier ? (size_t)(earlier - ops->plan) : strlen(ops->plan);
    (void)snprintf(ops->plan + used, sizeof ops->plan - used, "%s%d", note, kib);
    const char *message = status_message(reason);
    ops_warn(ops, "using smaller tensor-core tiles, as CLSEQ_TUNING=local_kib=%d would: %.*s", kib,
             (int)strcspn(message, "\n"), message);
    status_free(reason);
}

bool shrink_tiles(Ops *ops, Status reason) {
    if (!lower_local_kib(&opencl_of(ops)->device.tuning))
        return false;
    adopt_tiles(opencl_of(ops), reason);
    return true;
}

Status build_or_shrink(OpenCl *cl, Status (*build)(OpenCl *cl, const void *context), const void *context) {
    int kib = cl->device.tuning.local_kib;
    Status refusal = build(cl, context);
    while (refusal && cl->device.build_failed && !cl->ops.strict && lower_local_kib(&cl->device.tuning)) {
        Status status = build(cl, context);
        if (!status) {
            cl->ops.warning[0] = 0;
            cl->ops.replays++; // which brings the warning to the user
            adopt_tiles(cl, refusal);
            return OK;
        }
        status_free(status);
    }
    cl->device.tuning.local_kib = kib;
    return refusal;
}

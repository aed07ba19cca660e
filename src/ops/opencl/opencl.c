#include "ops/opencl/opencl.h"

#include "base/random.h"
#include "ops/opencl/backend.h"
#include "ops/opencl/cpu/cpu.h"
#include "ops/opencl/nvidia/nvidia.h"

#include <stdio.h>

enum { DECISION_WORDS = 8, FULL_GROUP = 256 };

static Status allocate(Ops *ops, size_t bytes, void **buffer) {
    cl_mem made = NULL;
    Status status = device_allocate(&opencl_of(ops)->device, bytes, &made);
    *buffer = made;
    return status;
}

static void release(Ops *ops, void *buffer) {
    device_release(&opencl_of(ops)->device, buffer);
}

static Status write_bytes(Ops *ops, void *buffer, size_t at, const void *bytes, size_t size) {
    return device_write(&opencl_of(ops)->device, buffer, at, bytes, size);
}

static Status read_bytes(Ops *ops, void *buffer, size_t at, void *bytes, size_t size) {
    TRY(device_read(&opencl_of(ops)->device, buffer, at, bytes, size));
    return persistent_recover(opencl_of(ops));
}

static Status finish(Ops *ops) {
    TRY(device_finish(&opencl_of(ops)->device));
    return persistent_recover(opencl_of(ops));
}

static Status profile(Ops *ops, const Timing **timings, size_t *count) {
    Profile *recorded = opencl_of(ops)->device.profile;
    return recorded ? profile_collect(recorded, timings, count) : OK;
}

static void close_backend(Ops *ops) {
    OpenCl *cl = opencl_of(ops);
    pool_release(&cl->pool);
    device_close(&cl->device);
    free(cl);
}

#define TABLE_ENTRY(name, Arguments) .name = opencl_##name,
static const Backend backend = {.allocate = allocate,
                                .release = release,
                                .write = write_bytes,
                                .read = read_bytes,
                                .finish = finish,
                                .profile = profile,
                                .close = close_backend,
                                OPERATIONS(TABLE_ENTRY)};

static Status choose_precision(const OpsRequest *request, const DeviceInfo *info, ElementType *real) {
    bool has_bf16 = info->nvidia_capability >= 80;
    *real = has_bf16 && request->precision != PRECISION_FP32 && !request->portable ? TYPE_BF16 : TYPE_F32;
    if (request->precision == PRECISION_BF16 && !has_bf16)
        return fail(FAULT_INPUT, "%s cannot compute in bf16, which needs an NVIDIA card of sm_80 or later", info->name);
    return OK;
}

static void describe(OpenCl *cl, const OpsRequest *request) {
    Ops *ops = &cl->ops;
    const DeviceInfo *info = &cl->device.info;
    const Tuning *tuning = &cl->device.tuning;
    (void)snprintf(ops->name, sizeof ops->name, "%s (%.48s)", info->name, info->platform);
    (void)snprintf(ops->plan, sizeof ops->plan, "%s, driver %s, %s, %s kernels, tuning %08x", info->name, info->driver,
                   ops->real == TYPE_BF16 ? "bf16" : "fp32", request->portable ? "portable" : "auto",
                   (unsigned)hash_bytes(0, tuning, sizeof *tuning));
    ops->memory_bytes = info->memory_bytes;
    ops->buffer_limit_bytes = info->buffer_limit_bytes;
}

static Status open_device(OpenCl *cl, const OpsRequest *request, const Catalog *catalog) {
    const DeviceInfo *info;
    Tuning tuning;
    TRY(catalog_choose(catalog, request->platform, request->device, &info));
    TRY(choose_precision(request, info, &cl->ops.real));
    TRY(tuning_choose(info, request->portable, &tuning));
    TRY(device_open(&cl->device, info, &tuning, request->profile));
    describe(cl, request);
    if (info->kind != DEVICE_GPU && !request->platform && !request->device)
        (void)snprintf(cl->ops.warning, sizeof cl->ops.warning, "%s", catalog->advice);

    cl->group = tuning.cpu_shapes ? 1 : FULL_GROUP;
    while ((size_t)cl->group > info->group_limit)
        cl->group /= 2;
    cl->vector = tuning.cpu_shapes ? 16 : cl->ops.real == TYPE_BF16 ? 8 : 4;
    cl->norm_partials = pool_tensor(&cl->pool, TYPE_F32, 1, NORM_GROUPS);
    cl->decision = pool_tensor(&cl->pool, TYPE_I32, 1, DECISION_WORDS);
    cl->halted = pool_tensor(&cl->pool, TYPE_I32, 1, 1);
    if (cl->ops.real == TYPE_BF16)
        cl->table.gemm = tensor_gemm;
    else if (tuning.cpu_shapes)
        cpu_specialise(cl);
    return ops_status(&cl->ops);
}

Status opencl_open(const OpsRequest *request, Ops **ops) {
    OpenCl *cl;
    TRY(ALLOCATE(cl, 1));
    cl->table = backend;
    cl->ops.backend = &cl->table;
    cl->pool.ops = &cl->ops;
    Catalog catalog;
    Status status = catalog_read(&catalog);
    if (!status)
        status = open_device(cl, request, &catalog);
    catalog_free(&catalog);
    if (status)
        close_backend(&cl->ops);
    else
        *ops = &cl->ops;
    return status;
}

#include "device/registry.h"

#include "device/cl_error.h"
#include "device/clblast_parameter.h"

#include <clblast_c.h>
#include <pthread.h>
#include <string.h>

enum { MAX_OPEN_DEVICES = 64 };

static const char *const THRESHOLD = "XGEMM_MIN_INDIRECT_SIZE";

typedef struct {
    int xgemm[XGEMM_PARAMETERS];
    int indirect_from;
} ClblastParameters;

// It outlives its context, as CLBlast's overrides do.
typedef struct {
    cl_device_id device;
    cl_context context;
    int users;
    ClblastParameters library, in_force;
} Entry;

static struct {
    pthread_mutex_t lock;
    Entry entries[MAX_OPEN_DEVICES];
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

void registry_lock(void) {
    pthread_mutex_lock(&registry.lock);
}

void registry_unlock(void) {
    pthread_mutex_unlock(&registry.lock);
}

static Status read_parameters(cl_device_id device, ClblastParameters *own) {
    int code = clblast_read_parameters(device, "Xgemm", xgemm_names, own->xgemm, XGEMM_PARAMETERS);
    if (code == CL_SUCCESS)
        code = clblast_read_parameters(device, "GemmRoutine", &THRESHOLD, &own->indirect_from, 1);
    return cl_check(code, "reading CLBlast's parameters");
}

static Status find_entry(cl_device_id device, Entry **found) {
    for (Entry *entry = registry.entries; entry < registry.entries + MAX_OPEN_DEVICES; entry++) {
        if (!entry->device) {
            TRY(read_parameters(device, &entry->library));
            entry->in_force = entry->library;
            entry->device = device;
        }
        if (entry->device == device) {
            *found = entry;
            return OK;
        }
    }
    return fail(FAULT_DEVICE, "more than %d devices were opened", MAX_OPEN_DEVICES);
}

static Status override(cl_device_id device, const char *kernel, const char *const *names, const int *values,
                       size_t count) {
    const char *own_names[XGEMM_PARAMETERS];
    size_t own_values[XGEMM_PARAMETERS];
    for (size_t i = 0; i < count; i++) {
        own_names[i] = names[i];
        own_values[i] = (size_t)values[i];
    }
    return cl_check(CLBlastOverrideParameters(device, kernel, CLBlastPrecisionSingle, count, own_names, own_values),
                    "CLBlastOverrideParameters");
}

static Status put_in_force(cl_device_id device, const int *xgemm, int indirect_from) {
    Entry *entry = NULL;
    TRY(find_entry(device, &entry));
    ClblastParameters *in_force = &entry->in_force;
    if (memcmp(in_force->xgemm, xgemm, sizeof in_force->xgemm) != 0)
        TRY(override(device, "Xgemm", xgemm_names, xgemm, XGEMM_PARAMETERS));
    memcpy(in_force->xgemm, xgemm, sizeof in_force->xgemm);
    if (in_force->indirect_from != indirect_from)
        TRY(override(device, "GemmRoutine", &THRESHOLD, &indirect_from, 1));
    in_force->indirect_from = indirect_from;
    return OK;
}

Status registry_enter_clblast(const DeviceInfo *info, const int xgemm[XGEMM_PARAMETERS], int indirect_from) {
    registry_lock();
    Status status = put_in_force(info->id, xgemm, indirect_from);
    if (status)
        registry_unlock();
    return status;
}

static Status acquire(const DeviceInfo *info, cl_context *context) {
    Entry *entry = NULL;
    TRY(find_entry(info->id, &entry));
    cl_int code = CL_SUCCESS;
    if (!entry->users)
        entry->context = clCreateContext(NULL, 1, &entry->device, NULL, NULL, &code);
    TRY(cl_check(code, "clCreateContext"));
    entry->users++;
    *context = entry->context;
    return OK;
}

Status registry_acquire(const DeviceInfo *info, cl_context *context) {
    registry_lock();
    Status status = acquire(info, context);
    registry_unlock();
    return status;
}

Status registry_library_parameters(const DeviceInfo *info, int xgemm[XGEMM_PARAMETERS], int *indirect_from) {
    registry_lock();
    Entry *entry = NULL;
    Status status = find_entry(info->id, &entry);
    if (!status) {
        memcpy(xgemm, entry->library.xgemm, sizeof entry->library.xgemm);
        *indirect_from = entry->library.indirect_from;
    }
    registry_unlock();
    return status;
}

void registry_release(cl_context context) {
    registry_lock();
    for (Entry *entry = registry.entries; entry < registry.entries + MAX_OPEN_DEVICES; entry++) {
        if (entry->users && entry->context == context && --entry->users == 0) {
            CLBlastClearCache();
            clReleaseContext(context);
        }
    }
    registry_unlock();
}

#include "device/registry.h"

#include "device/cl_error.h"

#include <clblast_c.h>
#include <pthread.h>

enum { MAX_OPEN_DEVICES = 64 };

typedef struct {
    cl_device_id device;
    cl_context context;
    int users;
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

static Status override(cl_device_id device, const char *kernel, const char *const *names, const int *values,
                       size_t count) {
    const char *own_names[XGEMM_PARAMETERS];
    size_t own_values[XGEMM_PARAMETERS];
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        own_names[i] = names[i];
        own_values[i] = (size_t)values[i];
        any |= values[i] != 0;
    }
    if (!any)
        return OK;
    return cl_check(CLBlastOverrideParameters(device, kernel, CLBlastPrecisionSingle, count, own_names, own_values),
                    "CLBlastOverrideParameters");
}

static Status open_entry(Entry *entry, cl_device_id device, const Tuning *tuning) {
    static const char *const threshold = "XGEMM_MIN_INDIRECT_SIZE";
    TRY(override(device, "Xgemm", xgemm_names, tuning->xgemm, XGEMM_PARAMETERS));
    TRY(override(device, "GemmRoutine", &threshold, &tuning->indirect_from, 1));
    cl_int code;
    entry->device = device;
    entry->context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    return cl_check(code, "clCreateContext");
}

static Status acquire(const DeviceInfo *info, const Tuning *tuning, cl_context *context) {
    Entry *chosen = NULL;
    for (Entry *entry = registry.entries; entry < registry.entries + MAX_OPEN_DEVICES; entry++)
        if (entry->users ? entry->device == info->id : !chosen)
            chosen = entry;
    if (!chosen)
        return fail(FAULT_DEVICE, "more than %d devices are open", MAX_OPEN_DEVICES);
    if (!chosen->users)
        TRY(open_entry(chosen, info->id, tuning));
    chosen->users++;
    *context = chosen->context;
    return OK;
}

Status registry_acquire(const DeviceInfo *info, const Tuning *tuning, cl_context *context) {
    registry_lock();
    Status status = acquire(info, tuning, context);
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

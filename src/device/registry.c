#include "device/registry.h"

#include "device/cl_error.h"
#include "device/clblast_parameter.h"

#include <clblast_c.h>
#include <pthread.h>
#include <string.h>

enum { MAX_OPEN_DEVICES = 64 };

static const char *const THRESHOLD = "XGEMM_MIN_INDIRECT_SIZE";

// It outlives its context, as CLBlast's overrides do.
typedef struct {
    cl_device_id device;
    cl_context context;
    int users;
    Tuning library, in_force; // only CLBlast's part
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

static void copy_parameters(Tuning *to, const Tuning *from) {
    memcpy(to->xgemm, from->xgemm, sizeof to->xgemm);
    to->indirect_from = from->indirect_from;
}

static Status read_parameters(cl_device_id device, Tuning *tuning) {
    int code = clblast_read_parameters(device, "Xgemm", xgemm_names, tuning->xgemm, XGEMM_PARAMETERS);
    if (code == CL_SUCCESS)
        code = clblast_read_parameters(device, "GemmRoutine", &THRESHOLD, &tuning->indirect_from, 1);
    return cl_check(code, "reading CLBlast's parameters");
}

static Status find_entry(cl_device_id device, Entry **found) {
    for (Entry *entry = registry.entries; entry < registry.entries + MAX_OPEN_DEVICES; entry++) {
        if (!entry->device) {
            TRY(read_parameters(device, &entry->library));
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

static Status open_entry(Entry *entry, const Tuning *tuning) {
    TRY(override(entry->device, "Xgemm", xgemm_names, tuning->xgemm, XGEMM_PARAMETERS));
    TRY(override(entry->device, "GemmRoutine", &THRESHOLD, &tuning->indirect_from, 1));
    copy_parameters(&entry->in_force, tuning);
    cl_int code;
    entry->context = clCreateContext(NULL, 1, &entry->device, NULL, NULL, &code);
    return cl_check(code, "clCreateContext");
}

static Status acquire(const DeviceInfo *info, Tuning *tuning, cl_context *context) {
    Entry *entry = NULL;
    TRY(find_entry(info->id, &entry));
    if (!entry->users)
        TRY(open_entry(entry, tuning));
    copy_parameters(tuning, &entry->in_force);
    entry->users++;
    *context = entry->context;
    return OK;
}

Status registry_acquire(const DeviceInfo *info, Tuning *tuning, cl_context *context) {
    registry_lock();
    Status status = acquire(info, tuning, context);
    registry_unlock();
    return status;
}

Status registry_library_parameters(const DeviceInfo *info, Tuning *tuning) {
    registry_lock();
    Entry *entry = NULL;
    Status status = find_entry(info->id, &entry);
    if (!status)
        copy_parameters(tuning, &entry->library);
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

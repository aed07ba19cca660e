#include "device/profile.h"

#include "base/memory.h"
#include "device/cl_error.h"

#include <string.h>

typedef struct {
    const char *operation, *kernel;
    cl_event before, event;
} Record;

struct Profile {
    Record *records;
    size_t record_count, record_capacity;
    Timing *timings;
    size_t timing_count, timing_capacity;
};

Status profile_create(Profile **profile) {
    return ALLOCATE(*profile, 1);
}

static void release_events(const Record *record) {
    if (record->before)
        clReleaseEvent(record->before);
    clReleaseEvent(record->event);
}

static void drop_records(Profile *profile) {
    for (size_t i = 0; i < profile->record_count; i++)
        release_events(&profile->records[i]);
    profile->record_count = 0;
}

void profile_free(Profile *profile) {
    if (!profile)
        return;
    drop_records(profile);
    free(profile->records);
    free(profile->timings);
    free(profile);
}

Status profile_record(Profile *profile, const char *operation, const char *kernel, cl_event before, cl_event event) {
    Record record = {operation, kernel, before, event};
    Status status = RESERVE(profile->records, profile->record_capacity, profile->record_count + 1);
    if (status)
        release_events(&record);
    else
        profile->records[profile->record_count++] = record;
    return status;
}

static Status read_time(cl_event event, cl_profiling_info which, cl_ulong *nanoseconds) {
    return cl_check(clGetEventProfilingInfo(event, which, sizeof *nanoseconds, nanoseconds, NULL),
                    "clGetEventProfilingInfo");
}

static Status add_record(Profile *profile, const Record *record) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    TRY(record->before ? read_time(record->before, CL_PROFILING_COMMAND_END, &start)
                       : read_time(record->event, CL_PROFILING_COMMAND_START, &start));
    TRY(read_time(record->event, CL_PROFILING_COMMAND_END, &end));
    size_t at = 0;
    while (at < profile->timing_count && (strcmp(profile->timings[at].operation, record->operation) != 0 ||
                                          strcmp(profile->timings[at].kernel, record->kernel) != 0))
        at++;
    if (at == profile->timing_count) {
        TRY(RESERVE(profile->timings, profile->timing_capacity, at + 1));
        profile->timings[profile->timing_count++] = (Timing){.operation = record->operation, .kernel = record->kernel};
    }
    profile->timings[at].launches++;
    profile->timings[at].seconds += end > start ? (double)(end - start) * 1e-9 : 0;
    return OK;
}

Status profile_collect(Profile *profile, const Timing **timings, size_t *count) {
    Status status = OK;
    profile->timing_count = 0;
    for (size_t i = 0; i < profile->record_count && !status; i++)
        status = add_record(profile, &profile->records[i]);
    drop_records(profile);
    *timings = profile->timings;
    *count = profile->timing_count;
    return status;
}

#include "device/launch.h"

#include "base/memory.h"
#include "device/cl_error.h"
#include "device/program.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    Launch last; // its name and defines, and the arguments that the kernel holds
    bool holds_arguments;
    cl_program program;
    cl_kernel kernel;
    size_t group_limit; // as the driver reports them
    cl_ulong local_bytes;
} CachedKernel;

struct KernelCache {
    CachedKernel *entries;
    size_t count, capacity;
};

void launch_define(Launch *launch, const char *name, int value) {
    launch->overfull |= launch->define_count == MAX_DEFINES;
    if (!launch->overfull)
        launch->defines[launch->define_count++] = (Define){name, value};
}

void launch_argument(Launch *launch, const void *value, size_t size) {
    launch->overfull |= launch->argument_count == MAX_ARGUMENTS || size > MAX_ARGUMENT_BYTES - launch->byte_count;
    if (launch->overfull)
        return;
    launch->sizes[launch->argument_count++] = (unsigned short)size;
    launch->byte_count += size;
    launch_replace_last(launch, value);
}

void launch_replace_last(Launch *launch, const void *value) {
    if (launch->overfull)
        return;
    size_t size = launch->sizes[launch->argument_count - 1];
    memcpy(launch->bytes + launch->byte_count - size, value, size);
}

Status kernel_cache_create(struct KernelCache **cache) {
    return ALLOCATE(*cache, 1);
}

void kernel_cache_free(struct KernelCache *cache) {
    if (!cache)
        return;
    for (size_t i = 0; i < cache->count; i++) {
        clReleaseKernel(cache->entries[i].kernel);
        clReleaseProgram(cache->entries[i].program);
    }
    free(cache->entries);
    free(cache);
}

void kernel_cache_forget_arguments(struct KernelCache *cache) {
    for (size_t i = 0; i < cache->count; i++)
        cache->entries[i].holds_arguments = false;
}

const char *kernel_cache_most_local(const struct KernelCache *cache, size_t *bytes) {
    const char *kernel = NULL;
    *bytes = 0;
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->entries[i].local_bytes > *bytes) {
            *bytes = (size_t)cache->entries[i].local_bytes;
            kernel = cache->entries[i].last.kernel;
        }
    }
    return kernel;
}

static bool same_program(const Launch *a, const Launch *b) {
    if (a->define_count != b->define_count || strcmp(a->file, b->file) != 0)
        return false;
    for (int i = 0; i < a->define_count; i++)
        if (a->defines[i].value != b->defines[i].value || strcmp(a->defines[i].name, b->defines[i].name) != 0)
            return false;
    return true;
}

// The caller owns a reference to the result.
static Status find_program(Device *device, const Launch *launch, cl_program *program) {
    for (size_t i = 0; i < device->kernels->count; i++) {
        if (same_program(&device->kernels->entries[i].last, launch)) {
            *program = device->kernels->entries[i].program;
            return cl_check(clRetainProgram(*program), "clRetainProgram");
        }
    }
    char options[MAX_DEFINES * 48] = "-cl-std=CL1.2 -w";
    for (int i = 0; i < launch->define_count; i++) {
        size_t used = strlen(options);
        (void)snprintf(options + used, sizeof options - used, " -D%s=%d", launch->defines[i].name,
                       launch->defines[i].value);
    }
    return program_build(device->context, &device->info, launch->file, options, program);
}

static Status ask_kernel(const Device *device, cl_kernel kernel, cl_kernel_work_group_info what, size_t size,
                         void *to) {
    return cl_check(clGetKernelWorkGroupInfo(kernel, device->info.id, what, size, to, NULL),
                    "clGetKernelWorkGroupInfo");
}

static Status create_kernel(const Device *device, CachedKernel *entry) {
    cl_int code;
    entry->kernel = clCreateKernel(entry->program, entry->last.kernel, &code);
    TRY(cl_check(code, "clCreateKernel"));
    Status status =
        ask_kernel(device, entry->kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof entry->group_limit, &entry->group_limit);
    if (!status)
        status =
            ask_kernel(device, entry->kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof entry->local_bytes, &entry->local_bytes);
    if (status)
        clReleaseKernel(entry->kernel);
    return status;
}

static Status find_kernel(Device *device, const Launch *launch, CachedKernel **found) {
    struct KernelCache *cache = device->kernels;
    device->build_failed = false;
    if (launch->overfull)
        return fail(FAULT_DEVICE, "a launch holds at most %d defines, and %d arguments of %d bytes in all", MAX_DEFINES,
                    MAX_ARGUMENTS, MAX_ARGUMENT_BYTES);
    for (size_t i = 0; i < cache->count; i++) {
        *found = &cache->entries[i];
        if (strcmp((*found)->last.kernel, launch->kernel) == 0 && same_program(&(*found)->last, launch))
            return OK;
    }
    TRY(RESERVE(cache->entries, cache->capacity, cache->count + 1));
    cl_program program;
    Status status = find_program(device, launch, &program);
    device->build_failed = status != OK;
    TRY(status);
    *found = &cache->entries[cache->count];
    **found = (CachedKernel){.last = *launch, .program = program};
    status = create_kernel(device, *found);
    if (status)
        clReleaseProgram(program);
    else
        cache->count++;
    return status;
}

static bool can_shrink(const Launch *launch, size_t group_limit) {
    return launch->group > group_limit && launch->group > LEAST_GROUP && launch->group_use != GROUP_FIXED;
}

static void shrink_group(Launch *launch, size_t group_limit) {
    for (; can_shrink(launch, group_limit); launch->group /= 2)
        launch->groups[0] *= launch->group_use == GROUP_OF_ITEMS ? 2 : 1;
    for (int i = 0; i < launch->define_count; i++)
        if (strcmp(launch->defines[i].name, "GROUP") == 0)
            launch->defines[i].value = (int)launch->group;
}

// Finds a kernel that keeps to the limits. If that takes smaller groups, `*launch` then points to `smaller`.
static Status fit_kernel(Device *device, const Launch **launch, Launch *smaller, CachedKernel **found) {
    TRY(find_kernel(device, *launch, found));
    while (can_shrink(*launch, (*found)->group_limit)) {
        *smaller = **launch;
        *launch = smaller;
        shrink_group(smaller, (*found)->group_limit);
        TRY(find_kernel(device, smaller, found));
    }
    Status refusal = OK;
    if ((*launch)->group > (*found)->group_limit)
        refusal = fail(FAULT_DEVICE, "it needs work-groups of %zu items, and the driver allows it %zu",
                       (*launch)->group, (*found)->group_limit);
    else if ((*found)->local_bytes > (*launch)->local_limit)
        refusal = fail(FAULT_DEVICE, "it takes %zu bytes of local memory, of %zu allowed",
                       (size_t)(*found)->local_bytes, (*launch)->local_limit);
    device->build_failed = refusal != OK;
    return refusal;
}

static Status set_arguments(CachedKernel *cached, const Launch *launch) {
    bool held = cached->holds_arguments;
    cached->holds_arguments = false;
    size_t at = 0;
    for (int i = 0; i < launch->argument_count; at += launch->sizes[i++]) {
        if (held && memcmp(cached->last.bytes + at, launch->bytes + at, launch->sizes[i]) == 0)
            continue;
        _Alignas(16) char value[MAX_ARGUMENT_BYTES];
        memcpy(value, launch->bytes + at, launch->sizes[i]);
        cl_int code = clSetKernelArg(cached->kernel, (cl_uint)i, launch->sizes[i], value);
        if (code != CL_SUCCESS)
            return status_prefix(cl_check(code, "clSetKernelArg"), "argument %d", i);
    }
    memcpy(cached->last.bytes, launch->bytes, launch->byte_count);
    cached->holds_arguments = true;
    return OK;
}

static Status run(Device *device, const Launch *launch) {
    CachedKernel *cached = NULL;
    Launch smaller;
    TRY(fit_kernel(device, &launch, &smaller, &cached));
    TRY(set_arguments(cached, launch));
    const size_t local[3] = {launch->group, 1, 1};
    const size_t global[3] = {launch->group * launch->groups[0], launch->groups[1], launch->groups[2]};
    cl_event event = NULL;
    TRY(cl_check(clEnqueueNDRangeKernel(device->queue, cached->kernel, 3, NULL, global, local, 0, NULL,
                                        device->profile ? &event : NULL),
                 "clEnqueueNDRangeKernel"));
    return event ? profile_record(device->profile, launch->operation, launch->kernel, NULL, event) : OK;
}

Status launch_run(Device *device, const Launch *launch) {
    return status_prefix(run(device, launch), "kernel %s", launch->kernel);
}

Status launch_prepare(Device *device, const Launch *launch) {
    CachedKernel *cached = NULL;
    Launch smaller;
    Status status = fit_kernel(device, &launch, &smaller, &cached);
    return status_prefix(status, "kernel %s", launch->kernel);
}

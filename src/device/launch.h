// The one way to run a kernel: it builds the program on first use, and checks every call.
#ifndef CLSEQ_DEVICE_LAUNCH_H
#define CLSEQ_DEVICE_LAUNCH_H

#include "device/device.h"

enum { MAX_DEFINES = 24, MAX_ARGUMENT_BYTES = 1024, MAX_ARGUMENTS = 40 };

typedef struct {
    const char *name; // a static string
    int value;
} Define;

// What a launch does if the driver allows its kernel fewer items than `group`. The last two build it anew with a
// smaller GROUP, of no fewer than LEAST_GROUP items.
typedef enum {
    GROUP_FIXED,    // the kernel is refused
    GROUP_SHARED,   // the items share out their group's work, so as many groups serve
    GROUP_OF_ITEMS, // each item has work of its own, so the first dimension takes more groups
} GroupUse;
enum { LEAST_GROUP = 32 };

typedef struct {
    const char *file, *kernel; // static strings
    const char *operation;     // for the profile
    Define defines[MAX_DEFINES];
    int define_count;
    size_t group;     // items in a work-group
    size_t groups[3]; // how many work-groups
    GroupUse group_use;
    size_t local_limit; // a kernel that reports more bytes of local memory is refused
    // The arguments' bytes, end to end.
    int argument_count;
    unsigned short sizes[MAX_ARGUMENTS];
    size_t byte_count;
    char bytes[MAX_ARGUMENT_BYTES];
    bool overfull; // a define or an argument found no room, so running it fails
} Launch;

void launch_define(Launch *launch, const char *name, int value);
void launch_argument(Launch *launch, const void *value, size_t size);
// Overwrites the last argument, to run the same launch again.
void launch_replace_last(Launch *launch, const void *value);
#define LAUNCH_VALUE(launch, value) launch_argument(launch, &(value), sizeof(value))

// A kernel that does not build, or is refused, sets Device.build_failed.
MUST_CHECK Status launch_run(Device *device, const Launch *launch);
// Builds the kernel ahead of its first launch.
MUST_CHECK Status launch_prepare(Device *device, const Launch *launch);

MUST_CHECK Status kernel_cache_create(struct KernelCache **cache);
void kernel_cache_free(struct KernelCache *cache);
// Arguments that did not change are not set again. A new buffer may get a released one's handle, so forget them then.
void kernel_cache_forget_arguments(struct KernelCache *cache);
// The most local memory that the driver has reported for a kernel, even a refused one. NULL if none has any.
const char *kernel_cache_most_local(const struct KernelCache *cache, size_t *bytes);

#endif

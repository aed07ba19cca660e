#include "device/catalog.h"

#include "base/memory.h"
#include "device/advice.h"
#include "device/names.h"
#include "device/registry.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <string.h>
#include <strings.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 64, LONGEST_TEXT = 1024 };

// Drivers pad their strings with spaces, and fail rather than cut one short.
static void copy_trimmed(char *to, size_t size, const char *text) {
    text += strspn(text, " ");
    size_t length = strnlen(text, size - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(to, text, length);
    to[length] = 0;
}

static void platform_text(cl_platform_id platform, cl_platform_info what, char *to, size_t size) {
    char text[LONGEST_TEXT] = "";
    clGetPlatformInfo(platform, what, sizeof text - 1, text, NULL);
    copy_trimmed(to, size, text);
}

static void device_text(cl_device_id device, cl_device_info what, char *to, size_t size) {
    char text[LONGEST_TEXT] = "";
    clGetDeviceInfo(device, what, sizeof text - 1, text, NULL);
    copy_trimmed(to, size, text);
}

// 0 where the driver does not know the property.
static size_t device_number(cl_device_id device, cl_device_info what) {
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (clGetDeviceInfo(device, what, sizeof value, &value, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof value.narrow ? value.narrow : (size_t)value.wide;
}

// By the PCI vendor, since each driver spells the maker's name in its own way.
static DeviceMaker find_maker(cl_device_id id) {
    size_t vendor = device_number(id, CL_DEVICE_VENDOR_ID);
    return vendor == PCI_NVIDIA  ? MAKER_NVIDIA
           : vendor == PCI_AMD   ? MAKER_AMD
           : vendor == PCI_INTEL ? MAKER_INTEL
                                 : MAKER_OTHER;
}

static const char *find_problem(const DeviceInfo *info) {
    if (strncmp(info->version, "OpenCL 1.0", 10) == 0 || strncmp(info->version, "OpenCL 1.1", 10) == 0)
        return "it lacks OpenCL 1.2; for an AMD card under Mesa 23.1 or later, set RUSTICL_ENABLE=radeonsi";
    if (!device_number(info->id, CL_DEVICE_AVAILABLE))
        return "its driver reports it as unavailable; another program may hold it";
    if (!device_number(info->id, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no kernel compiler; install the full OpenCL driver";
    return NULL;
}

static void describe(cl_platform_id platform, cl_device_id id, DeviceInfo *info) {
    info->id = id;
    platform_text(platform, CL_PLATFORM_NAME, info->platform, sizeof info->platform);
    platform_text(platform, CL_PLATFORM_VERSION, info->platform_version, sizeof info->platform_version);
    device_text(id, CL_DEVICE_NAME, info->reported_name, sizeof info->reported_name);
    char board[sizeof info->name];
    device_text(id, CL_DEVICE_BOARD_NAME_AMD, board, sizeof board);
    name_device(info, board);
    device_text(id, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor);
    device_text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    device_text(id, CL_DEVICE_VERSION, info->version, sizeof info->version);
    size_t type = device_number(id, CL_DEVICE_TYPE);
    info->kind = type & CL_DEVICE_TYPE_GPU ? DEVICE_GPU : type & CL_DEVICE_TYPE_CPU ? DEVICE_CPU : DEVICE_OTHER;
    info->maker = info->kind == DEVICE_GPU ? find_maker(id) : MAKER_OTHER;
    info->shares_host_memory = device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    info->compute_units = (int)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->clock_mhz = (int)device_number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    info->memory_bytes = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->buffer_limit_bytes = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->local_bytes = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE);
    info->group_limit = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    if (strstr(info->platform, "NVIDIA"))
        info->nvidia_capability = (int)(10 * device_number(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                        device_number(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    info->problem = find_problem(info);
}

static Status read_platforms(Catalog *catalog) {
    *catalog = (Catalog){0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) == CL_SUCCESS)
        catalog->platform_count = min_int((int)platform_count, MAX_PLATFORMS);
    size_t capacity = 0;
    for (int platform = 0; platform < catalog->platform_count; platform++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS) {
            char name[64];
            platform_text(platforms[platform], CL_PLATFORM_NAME, name, sizeof name);
            catalog->has_empty_pocl |= strcmp(name, POCL_PLATFORM) == 0;
            continue;
        }
        Status status = RESERVE(catalog->devices, capacity, catalog->count + count);
        if (status) {
            catalog_free(catalog);
            return status;
        }
        for (int device = 0; device < min_int((int)count, MAX_DEVICES); device++) {
            DeviceInfo *info = &catalog->devices[catalog->count++];
            *info = (DeviceInfo){.platform_index = platform, .device_index = device};
            describe(platforms[platform], ids[device], info);
        }
    }
    advise(catalog, "");
    return OK;
}

// While one thread is starting PoCL, another finds no device there, or crashes.
Status catalog_read(Catalog *catalog) {
    registry_lock();
    Status status = read_platforms(catalog);
    registry_unlock();
    return status;
}

void catalog_free(Catalog *catalog) {
    free(catalog->devices);
    *catalog = (Catalog){0};
}

// One or two digits are an index; "1080" is part of a name.
static bool is_index(const char *wanted) {
    size_t length = strlen(wanted);
    return length > 0 && length <= 2 && strspn(wanted, "0123456789") == length;
}

static bool is_on_platform(const DeviceInfo *info, const char *wanted) {
    if (is_index(wanted))
        return strtol(wanted, NULL, 10) == info->platform_index;
    return name_contains(info->platform, wanted) || name_contains(info->platform_version, wanted);
}

static bool is_device(const DeviceInfo *info, int index, const char *wanted) {
    return is_index(wanted) ? strtol(wanted, NULL, 10) == index : name_means(wanted, info);
}

static int lanes_in_unit(const DeviceInfo *info) {
    int capability = info->nvidia_capability;
    if (capability)
        return capability == 60 || capability / 10 == 7 ? 64 : 128;
    bool paired = strncmp(info->reported_name, "gfx1", 4) == 0;
    return paired ? 128 : info->maker == MAKER_INTEL ? 8 : 64;
}

// Devices that work come first, then separate GPUs, integrated ones and the rest, each by lanes times clock. Some of
// AMD's drivers call an integrated GPU separate, and then only its size tells it apart.
static double promise(const DeviceInfo *info) {
    int tier = info->problem ? 0 : info->kind != DEVICE_GPU ? 1 : info->shares_host_memory ? 2 : 3;
    bool pocl = name_contains(info->platform_version, "pocl"); // far faster than Mesa on the same CPU
    double speed = (double)lanes_in_unit(info) * info->compute_units * info->clock_mhz;
    return tier * 1e12 + (pocl && info->kind == DEVICE_CPU ? 1e11 : 0) + speed;
}

Status catalog_choose(const Catalog *catalog, const char *platform, const char *device, const DeviceInfo **chosen) {
    if (catalog->count == 0)
        return fail(FAULT_DEVICE, "%s", catalog->advice);
    const DeviceInfo *best = NULL;
    for (size_t i = 0; i < catalog->count; i++) {
        const DeviceInfo *info = &catalog->devices[i];
        if ((!platform || is_on_platform(info, platform)) &&
            (!device || is_device(info, platform ? info->device_index : (int)i, device)) &&
            (!best || promise(info) > promise(best)))
            best = info;
    }
    if (!best)
        return fail(FAULT_INPUT, "no OpenCL device matches%s%s%s%s: 'clseq devices' lists them",
                    platform ? " --platform " : "", platform ? platform : "", device ? " --device " : "",
                    device ? device : "");
    if (best->problem)
        return fail(FAULT_DEVICE, "cannot use %s: %s", best->name, best->problem);
    *chosen = best;
    return OK;
}

bool catalog_expects_gpu(const char *platform, const char *device) {
    return !platform &&
           (!device || !strcasecmp(device, "amd") || !strcasecmp(device, "radeon") || !strcasecmp(device, "intel"));
}

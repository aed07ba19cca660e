// The platforms and devices, and what they say of themselves.
#include "driver.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    cl_platform_id pocl;
    cl_device_id cpu;
    Card cards[CARD_PROFILES];
    cl_uint count;
} machine;

static _Noreturn void give_up(const char *reason) {
    (void)fprintf(stderr, "simulated cards: %s\n", reason);
    abort();
}

static void find_pocl(void) {
    enum { MOST_PLATFORMS = 16 };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    REAL(clGetPlatformIDs)(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        char name[256] = "";
        REAL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Portable Computing Language") == 0)
            machine.pocl = platforms[i];
    }
}

static void start(void) {
    setenv("POCL_DEVICES", "pthread pthread pthread pthread pthread pthread pthread", 1);
    find_pocl();
    cl_device_id devices[1 + CARD_PROFILES];
    cl_uint count = 0;
    if (machine.pocl)
        REAL(clGetDeviceIDs)(machine.pocl, CL_DEVICE_TYPE_ALL, 1 + CARD_PROFILES, devices, &count);
    if (count != 1 + CARD_PROFILES)
        give_up("PoCL does not show a device for each profile");
    machine.cpu = devices[0];
    const char *keys = getenv("CLSEQ_CARDS");
    for (int i = 0; keys && i < CARD_PROFILES; i++)
        if (strstr(keys, card_profiles[i].key))
            machine.cards[machine.count++] = (Card){.profile = &card_profiles[i], .device = devices[1 + i]};
    if (!machine.count)
        give_up("CLSEQ_CARDS names no profile");
}

static Card *card_of_platform(cl_platform_id platform) {
    for (Card *card = machine.cards; card < machine.cards + machine.count; card++)
        if ((cl_platform_id)card == platform)
            return card;
    return NULL;
}

Card *card_of_device(cl_device_id device) {
    for (Card *card = machine.cards; card < machine.cards + machine.count; card++)
        if (card->device == device)
            return card;
    return NULL;
}

Card *card_of_context(cl_context context) {
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    return card_of_device(device);
}

cl_int answer(Query query, const void *bytes, size_t size) {
    if (query.value && query.room < size)
        return CL_INVALID_VALUE;
    if (query.value)
        memcpy(query.value, bytes, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

static cl_int answer_text(Query query, const char *text) {
    return text ? answer(query, text, strlen(text) + 1) : CL_INVALID_VALUE;
}

static cl_int describe_card(Card *card, cl_device_info what, Query query) {
    const CardProfile *profile = card->profile;
    size_t items = profile->group_limit;
    switch (what) {
    case CL_DEVICE_PLATFORM:
        return ANSWER(query, cl_platform_id, (cl_platform_id)card);
    case CL_DEVICE_TYPE:
        return ANSWER(query, cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
        return answer_text(query, profile->name);
    case CL_DEVICE_BOARD_NAME_AMD:
        return answer_text(query, profile->board);
    case CL_DEVICE_VENDOR:
        return answer_text(query, profile->vendor);
    case CL_DEVICE_VERSION:
        return answer_text(query, profile->version);
    case CL_DRIVER_VERSION:
        return answer_text(query, profile->driver);
    case CL_DEVICE_EXTENSIONS:
        return answer_text(query, profile->extension);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(query, cl_uint, profile->vendor_id);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(query, cl_uint, profile->units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return ANSWER(query, cl_uint, profile->clock_mhz);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return profile->capability ? ANSWER(query, cl_uint, profile->capability / 10) : CL_INVALID_VALUE;
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
        return profile->capability ? ANSWER(query, cl_uint, profile->capability % 10) : CL_INVALID_VALUE;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(query, cl_bool, CL_FALSE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, profile->memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(query, cl_ulong, profile->buffer_limit_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, profile->local_bytes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, items);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer(query, (size_t[]){items, items, profile->capability ? 64 : items}, 3 * sizeof items);
    default:
        return REAL(clGetDeviceInfo)(card->device, what, query.room, query.value, query.size);
    }
}

// NOLINTBEGIN(readability-*): the names and signatures are OpenCL's
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    for (cl_uint i = 0; platforms && i < room && i <= machine.count; i++)
        platforms[i] = i ? (cl_platform_id)&machine.cards[i - 1] : machine.pocl;
    if (count)
        *count = 1 + machine.count;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *value, size_t *size) {
    const Card *card = card_of_platform(platform);
    Query query = {room, value, size};
    if (card && what == CL_PLATFORM_NAME)
        return answer_text(query, card->profile->platform);
    if (card && what == CL_PLATFORM_VERSION)
        return answer_text(query, card->profile->platform_version);
    return REAL(clGetPlatformInfo)(machine.pocl, what, room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                      cl_uint *count) {
    const Card *card = card_of_platform(platform);
    if (!(type & (card ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU)))
        return CL_DEVICE_NOT_FOUND;
    if (devices && room)
        *devices = card ? card->device : machine.cpu;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value, size_t *size) {
    Card *card = card_of_device(device);
    Query query = {room, value, size};
    if (card)
        return describe_card(card, what, query);
    if (device == machine.cpu && what == CL_DEVICE_NAME)
        return answer_text(query, machine.cards->profile->cpu->name);
    if (device == machine.cpu && what == CL_DEVICE_VENDOR)
        return answer_text(query, machine.cards->profile->cpu->vendor);
    return REAL(clGetDeviceInfo)(device, what, room, value, size);
}
// NOLINTEND(readability-*)

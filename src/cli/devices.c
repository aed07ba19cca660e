#include "cli/commands.h"
#include "device/catalog.h"

typedef struct {
    bool json;
} Arguments;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Arguments, json), NULL, "print an array with an object for each device"},
    {0},
};

static const char *const KIND_NAMES[] = {[DEVICE_GPU] = "GPU", [DEVICE_CPU] = "CPU", [DEVICE_OTHER] = "other"};

static json_t *device_json(const DeviceInfo *device, size_t index, bool is_default) {
    return json_pack("{s:I, s:s, s:s, s:s, s:s, s:i, s:i, s:s, s:s, s:i, s:i, s:I, s:I, s:I, s:I, s:b, s:s?}", "index",
                     (json_int_t)index, "name", device->name, "kind", KIND_NAMES[device->kind], "vendor",
                     device->vendor, "platform", device->platform, "platform_index", device->platform_index,
                     "device_index", device->device_index, "version", device->version, "driver", device->driver,
                     "compute_units", device->compute_units, "clock_mhz", device->clock_mhz, "memory_bytes",
                     (json_int_t)device->memory_bytes, "buffer_limit_bytes", (json_int_t)device->buffer_limit_bytes,
                     "local_bytes", (json_int_t)device->local_bytes, "group_limit", (json_int_t)device->group_limit,
                     "default", is_default, "problem", device->problem);
}

static Status print_json(const Catalog *catalog, size_t chosen, Console *console) {
    json_t *array = json_array();
    for (size_t i = 0; i < catalog->count; i++)
        if (json_array_append_new(array, device_json(&catalog->devices[i], i, i == chosen)) != 0) {
            json_decref(array);
            return fail_memory();
        }
    return console_print_json(console, array);
}

static void print_text(const Catalog *catalog, size_t chosen, FILE *file) {
    for (size_t i = 0; i < catalog->count; i++) {
        const DeviceInfo *device = &catalog->devices[i];
        fprintf(file, "--device %zu: %s%s\n", i, device->name, i == chosen ? " (the default)" : "");
        fprintf(file, "    %s, %d compute units at %d MHz, %zu MiB (%zu in one buffer)\n", KIND_NAMES[device->kind],
                device->compute_units, device->clock_mhz, device->memory_bytes >> 20, device->buffer_limit_bytes >> 20);
        fprintf(file, "    device %d of platform %d, %s; driver %s; %s\n", device->device_index, device->platform_index,
                device->platform, device->driver, device->version);
        if (device->problem)
            fprintf(file, "    cannot be used: %s\n", device->problem);
    }
    fputs("--device reference: sequential C on one core, without OpenCL\n", file);
}

// Past the end where no device can serve: the list and the advice then say why.
static size_t default_index(const Catalog *catalog) {
    const DeviceInfo *chosen = NULL;
    Status status = catalog_choose(catalog, NULL, NULL, &chosen);
    size_t index = status ? catalog->count : (size_t)(chosen - catalog->devices);
    status_free(status);
    return index;
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    Catalog catalog;
    TRY(catalog_read(&catalog));
    size_t chosen = default_index(&catalog);
    Status status = arguments->json ? print_json(&catalog, chosen, console) : OK;
    if (!arguments->json)
        print_text(&catalog, chosen, console->results);
    if (*catalog.advice)
        tell("%s", catalog.advice);
    catalog_free(&catalog);
    return status;
}

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List the OpenCL devices of this machine",
    .usage = "[--json]",
    .groups = {{"Options", OPTIONS, 0}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};

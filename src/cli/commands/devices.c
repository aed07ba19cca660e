#include "api/handles.h"
#include "cli/commands.h"

#include <string.h>

typedef struct {
    bool json;
} Arguments;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Arguments, json), NULL, "print an array with an object for each device"},
    {0},
};

static const char *const KIND_NAMES[] = {
    [CLSEQ_DEVICE_GPU] = "GPU", [CLSEQ_DEVICE_CPU] = "CPU", [CLSEQ_DEVICE_OTHER] = "other"};

static json_t *device_json(const clseq_device_info *device, size_t index) {
    return json_pack("{s:I, s:s, s:s, s:s, s:s, s:i, s:i, s:s, s:s, s:i, s:i, s:I, s:I, s:I, s:I, s:b, s:s?, s:s}",
                     "index", (json_int_t)index, "name", device->name, "kind", KIND_NAMES[device->kind], "vendor",
                     device->vendor, "platform", device->platform, "platform_index", device->platform_index,
                     "device_index", device->device_index, "version", device->version, "driver", device->driver,
                     "compute_units", device->compute_units, "clock_mhz", device->clock_mhz, "memory_bytes",
                     (json_int_t)device->memory_bytes, "buffer_limit_bytes", (json_int_t)device->buffer_limit_bytes,
                     "local_bytes", (json_int_t)device->local_bytes, "group_limit", (json_int_t)device->group_limit,
                     "default", device->is_default, "problem", device->problem, "usual_name", device->usual_name);
}

static Status print_json(const clseq_devices *devices, Console *console) {
    json_t *array = json_array();
    const clseq_device_info *device = NULL;
    for (size_t i = 0; (device = clseq_devices_at(devices, i)); i++)
        if (json_array_append_new(array, device_json(device, i)) != 0) {
            json_decref(array);
            return fail_memory();
        }
    return console_print_json(console, array);
}

static void print_text(const clseq_devices *devices, FILE *file) {
    const clseq_device_info *device = NULL;
    for (size_t i = 0; (device = clseq_devices_at(devices, i)); i++) {
        fprintf(file, "--device %s: %s%s\n", device->selector, device->usual_name,
                device->is_default ? " (the default)" : "");
        fprintf(file, "    %s, %d compute units at %d MHz, %zu MiB (%zu in one buffer)\n", KIND_NAMES[device->kind],
                device->compute_units, device->clock_mhz, device->memory_bytes >> 20, device->buffer_limit_bytes >> 20);
        fprintf(file, "    device %d of platform %d, %s; driver %s; %s\n", device->device_index, device->platform_index,
                device->platform, device->driver, device->version);
        if (strcmp(device->name, device->usual_name) != 0)
            fprintf(file, "    its driver calls it %s\n", device->name);
        if (device->problem)
            fprintf(file, "    cannot be used: %s\n", device->problem);
    }
    fputs("--device reference: sequential C on one core, without OpenCL\n", file);
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    clseq_devices *devices = NULL;
    TRY(status_of(clseq_devices_list(&devices)));
    Status status = arguments->json ? print_json(devices, console) : OK;
    if (!arguments->json)
        print_text(devices, console->results);
    if (clseq_devices_advice(devices))
        tell("%s", clseq_devices_advice(devices));
    clseq_devices_free(devices);
    return status;
}

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List the OpenCL devices of this machine",
    .usage = "[--json]",
    .groups = {{"Options", .options = OPTIONS}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};

#include "device/tuning.h"

#include "base/memory.h"
#include "device/registry.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_KIB = 48, MOST_KIB = 1024 };

const char *const tuning_mode_names[] = {[MODE_PORTABLE] = "portable", [MODE_CPU] = "cpu", [MODE_BF16] = "bf16"};

#define FIELD(name)                                                                                                    \
    { #name, offsetof(Tuning, name) }

static const struct {
    const char *name;
    size_t offset;
} fields[] = {FIELD(indirect_from), FIELD(cpu_shapes),        FIELD(fused_step_limit), FIELD(wavefront_limit),
              FIELD(local_kib),     FIELD(persistent_groups), FIELD(persistent_tiles), FIELD(persistent_patience)};

static const int cpu_xgemm[XGEMM_PARAMETERS] = {0, 1, 32, 2, 4, 4, 64, 8, 8, 32, 0, 0, 0, 0, 8, 4};
static const int recent_nvidia_xgemm[XGEMM_PARAMETERS] = {0, 1, 32, 8, 16, 16, 64, 8, 8, 64, 1, 1, 1, 1, 4, 4};

Status tuning_built_in(const DeviceInfo *info, TuningMode mode, Tuning *tuning) {
    *tuning = (Tuning){.fused_step_limit = mode == MODE_BF16 ? INT_MAX : 1 << 18};
    TRY(registry_library_parameters(info, tuning));
    if (info->kind == DEVICE_CPU) {
        memcpy(tuning->xgemm, cpu_xgemm, sizeof tuning->xgemm);
        tuning->indirect_from = 64;
        tuning->cpu_shapes = mode == MODE_CPU;
        tuning->fused_step_limit = mode == MODE_CPU ? 0 : tuning->fused_step_limit;
    } else if (info->nvidia_capability >= 80) { // newer than CLBlast's own tables
        memcpy(tuning->xgemm, recent_nvidia_xgemm, sizeof tuning->xgemm);
        tuning->indirect_from = 300;
        tuning->wavefront_limit = mode == MODE_BF16 ? 1 << 16 : 0;
        // Every card reports 48 KiB, but on sm_90 a kernel may declare more.
        tuning->local_kib = info->nvidia_capability == 90 ? 200 : 48;
        tuning->persistent_groups = info->compute_units;
        tuning->persistent_tiles = 4;
        tuning->persistent_patience = 200000;
    }
    return OK;
}

Status tuning_of_library(const DeviceInfo *info, TuningMode mode, Tuning *tuning) {
    TRY(tuning_built_in(info, mode, tuning));
    return registry_library_parameters(info, tuning);
}

static bool is_name(const char *text, size_t length, const char *name) {
    return strlen(name) == length && strncmp(text, name, length) == 0;
}

static int *find_field(Tuning *tuning, const char *name, size_t length) {
    for (size_t i = 0; i < XGEMM_PARAMETERS; i++)
        if (is_name(name, length, xgemm_names[i]))
            return &tuning->xgemm[i];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (is_name(name, length, fields[i].name))
            return (int *)((char *)tuning + fields[i].offset);
    return NULL;
}

static Status apply_items(const char *text, Tuning *tuning) {
    static const char separators[] = ", \t\r\n";
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        size_t name_length = strcspn(text, "=");
        int *field = name_length + 1 < length ? find_field(tuning, text, name_length) : NULL;
        char *end = NULL;
        long value = field ? strtol(text + name_length + 1, &end, 10) : -1;
        if (value < 0 || value > INT_MAX || end != text + length)
            return fail(FAULT_INPUT, "'%.*s' is not a known name=number", (int)length, text);
        *field = (int)value;
        text += length;
    }
    return OK;
}

Status tuning_parse(const char *text, const DeviceInfo *info, Tuning *tuning) {
    Tuning changed = *tuning;
    TRY(apply_items(text, &changed));
    const char *problem =
        memcmp(changed.xgemm, tuning->xgemm, sizeof changed.xgemm) != 0 ? xgemm_problem(changed.xgemm, info) : NULL;
    if (problem)
        return fail(FAULT_INPUT, "CLBlast cannot run these parameters: %s", problem);
    if (changed.cpu_shapes > 1)
        return fail(FAULT_INPUT, "cpu_shapes is 0 or 1");
    if (changed.local_kib != tuning->local_kib && (changed.local_kib < LEAST_KIB || changed.local_kib > MOST_KIB))
        return fail(FAULT_INPUT, "local_kib is from %d to %d", LEAST_KIB, MOST_KIB);
    *tuning = changed;
    return OK;
}

static void format_item(char *text, const char *name, int from, int to) {
    size_t used = strlen(text);
    if (from != to)
        (void)snprintf(text + used, TUNING_TEXT_SIZE - used, "%s%s=%d", used ? "," : "", name, to);
}

static int field_value(const Tuning *tuning, size_t index) {
    return *(const int *)((const char *)tuning + fields[index].offset);
}

void tuning_format_change(const Tuning *from, const Tuning *to, char text[TUNING_TEXT_SIZE]) {
    *text = 0;
    for (size_t i = 0; i < XGEMM_PARAMETERS; i++)
        format_item(text, xgemm_names[i], from->xgemm[i], to->xgemm[i]);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        format_item(text, fields[i].name, field_value(from, i), field_value(to, i));
}

#include "device/tuning.h"

#include "base/memory.h"

#include <limits.h>
#include <string.h>

const char *const xgemm_names[XGEMM_PARAMETERS] = {"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                                                   "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};

#define FIELD(name)                                                                                                    \
    { #name, offsetof(Tuning, name) }

static const struct {
    const char *name;
    size_t offset;
} fields[] = {FIELD(indirect_from), FIELD(cpu_shapes),        FIELD(fused_step_limit), FIELD(wavefront_limit),
              FIELD(local_kib),     FIELD(persistent_groups), FIELD(persistent_tiles), FIELD(persistent_patience)};

static const int cpu_xgemm[XGEMM_PARAMETERS] = {0, 1, 32, 2, 4, 4, 64, 8, 8, 32, 0, 0, 0, 0, 8, 4};
static const int recent_nvidia_xgemm[XGEMM_PARAMETERS] = {0, 1, 32, 8, 8, 8, 64, 8, 8, 64, 1, 1, 1, 1, 4, 4};

static Tuning built_in(const DeviceInfo *info, bool portable) {
    Tuning tuning = {.fused_step_limit = 1 << 18};
    if (info->kind == DEVICE_CPU) {
        memcpy(tuning.xgemm, cpu_xgemm, sizeof tuning.xgemm);
        tuning.indirect_from = 64;
        tuning.cpu_shapes = !portable;
        tuning.fused_step_limit = portable ? tuning.fused_step_limit : 0;
    } else if (info->nvidia_capability >= 80) { // newer than CLBlast's own tables
        memcpy(tuning.xgemm, recent_nvidia_xgemm, sizeof tuning.xgemm);
        tuning.indirect_from = 768;
        // Every card reports 48 KiB, but on sm_90 a kernel may declare more.
        tuning.local_kib = info->nvidia_capability == 90 ? 200 : 48;
        tuning.persistent_groups = info->compute_units;
        tuning.persistent_tiles = 4;
        tuning.persistent_patience = 200000;
    }
    return tuning;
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

Status tuning_parse(const char *text, Tuning *tuning) {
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

Status tuning_choose(const DeviceInfo *info, bool portable, Tuning *tuning) {
    *tuning = built_in(info, portable);
    const char *overrides = getenv("CLSEQ_TUNING");
    return overrides ? status_prefix(tuning_parse(overrides, tuning), "CLSEQ_TUNING") : OK;
}

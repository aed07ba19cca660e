// A file is a line of items as tuning_parse takes them, then a line with the checksum of the first.
#include "device/saved_tuning.h"

#include "base/file.h"
#include "base/random.h"
#include "device/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SEAL_SIZE = 48 };

char *tuning_path(const DeviceInfo *info, TuningMode mode) {
    char extension[32];
    (void)snprintf(extension, sizeof extension, "%s.tuning", tuning_mode_names[mode]);
    return cache_path(cache_device_key(info), extension);
}

static void make_seal(const char *items, size_t length, char seal[SEAL_SIZE]) {
    (void)snprintf(seal, SEAL_SIZE, "\nformat 1, checksum %016" PRIx64 "\n", hash_bytes(0, items, length));
}

static Status apply_file(const char *path, const DeviceInfo *info, Tuning *tuning) {
    char *text = NULL;
    size_t size = 0;
    TRY(file_read(path, &text, &size));
    size_t length = strcspn(text, "\n");
    char seal[SEAL_SIZE];
    make_seal(text, length, seal);
    bool intact = strcmp(text + length, seal) == 0;
    text[length] = 0;
    Status status = intact ? tuning_parse(text, info, tuning) : fail(FAULT_INPUT, "the file is damaged");
    free(text);
    return status_prefix(status, "%s", path);
}

Status tuning_load(const DeviceInfo *info, TuningMode mode, Tuning *tuning, bool *found) {
    char *path = tuning_path(info, mode);
    bool exists = path && access(path, F_OK) == 0;
    Status status = exists ? apply_file(path, info, tuning) : OK;
    *found = exists && !status;
    free(path);
    return status;
}

Status tuning_save(const DeviceInfo *info, TuningMode mode, const Tuning *tuning) {
    Tuning base;
    TRY(tuning_built_in(info, mode, &base));
    if (memcmp(base.xgemm, tuning->xgemm, sizeof base.xgemm) != 0) // a set only makes sense whole
        memset(base.xgemm, -1, sizeof base.xgemm);
    char items[TUNING_TEXT_SIZE];
    char seal[SEAL_SIZE];
    tuning_format_change(&base, tuning, items);
    make_seal(items, strlen(items), seal);
    TRY(cache_create_folder());
    char *path = tuning_path(info, mode);
    Status status =
        path ? file_replace(path, (const Bytes[]){{items, strlen(items)}, {seal, strlen(seal)}}, 2) : fail_memory();
    free(path);
    return status;
}

Status tuning_forget(const DeviceInfo *info, TuningMode mode, bool *found) {
    char *path = tuning_path(info, mode);
    *found = path && unlink(path) == 0;
    Status status = path && !*found && errno != ENOENT ? fail_errno(FAULT_SYSTEM, "cannot remove %s", path) : OK;
    free(path);
    return status;
}

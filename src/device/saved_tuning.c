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

static char *path_of(uint64_t key, TuningMode mode) {
    char extension[32];
    (void)snprintf(extension, sizeof extension, "%s.tuning", tuning_mode_names[mode]);
    return cache_path(key, extension);
}

char *tuning_path(const DeviceInfo *info, TuningMode mode) {
    return path_of(cache_lasting_key(info), mode);
}

// Version 0.1.0 named a file by the device's strict key. Such a file moves to its lasting name, or where the folder
// cannot be written, is used in place.
static char *find_file(const DeviceInfo *info, TuningMode mode) {
    char *path = tuning_path(info, mode), *strict = path_of(cache_device_key(info), mode);
    bool stays = path && strict && access(path, F_OK) != 0 && rename(strict, path) != 0 && access(strict, F_OK) == 0;
    free(stays ? path : strict);
    return stays ? strict : path;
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
    char *path = find_file(info, mode);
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
    if (memcmp(base.narrow_xgemm, tuning->narrow_xgemm, sizeof base.narrow_xgemm) != 0)
        memset(base.narrow_xgemm, -1, sizeof base.narrow_xgemm);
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

static Status remove_file(uint64_t key, TuningMode mode, bool *found) {
    char *path = path_of(key, mode);
    bool removed = path && unlink(path) == 0;
    Status status = path && !removed && errno != ENOENT ? fail_errno(FAULT_SYSTEM, "cannot remove %s", path) : OK;
    *found |= removed;
    free(path);
    return status;
}

Status tuning_forget(const DeviceInfo *info, TuningMode mode, bool *found) {
    *found = false;
    TRY(remove_file(cache_device_key(info), mode, found));
    return remove_file(cache_lasting_key(info), mode, found);
}

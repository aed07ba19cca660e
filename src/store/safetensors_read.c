#include "store/safetensors_format.h"

#include "base/file.h"
#include "base/memory.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum { SHAPE_TEXT = 32 + 24 * STORED_MAX_RANK };

struct Safetensors {
    char *path, *bytes;
    size_t size, header_size;
    json_t *table;
    StoredTensor *tensors;
    size_t count;
};

// `start` is the size field and the first byte of the header.
static Status check_start(const char *start, size_t *header_size) {
    uint64_t size;
    memcpy(&size, start, SIZE_FIELD);
    if (start[SIZE_FIELD] != '{')
        return fail(FAULT_INPUT, "not a safetensors file, or its header is corrupt");
    if (size > SAFETENSORS_HEADER_LIMIT)
        return fail(FAULT_INPUT, "not a safetensors file, or corrupt: its header is over the limit of %d bytes",
                    SAFETENSORS_HEADER_LIMIT);
    *header_size = (size_t)size;
    return OK;
}

// Refuses a file of another kind before all of it is read. Reporting any other fault is left to file_read.
static Status peek(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return OK;
    char start[SIZE_FIELD + 1];
    bool whole = pread(descriptor, start, sizeof start, 0) == (ssize_t)sizeof start;
    close(descriptor);
    size_t header_size;
    return whole ? check_start(start, &header_size) : OK;
}

static Status parse_header(Safetensors *file) {
    if (file->size <= SIZE_FIELD)
        return fail(FAULT_INPUT, "the file is %s", file->size ? "truncated" : "empty");
    TRY(check_start(file->bytes, &file->header_size));
    if (file->header_size > file->size - SIZE_FIELD)
        return fail(FAULT_INPUT, "the file is truncated or corrupt: it ends inside its header");
    json_error_t error;
    file->table = json_loadb(file->bytes + SIZE_FIELD, file->header_size, JSON_REJECT_DUPLICATES, &error);
    if (!json_is_object(file->table))
        return fail(FAULT_INPUT, "the header is corrupt: bad JSON at byte %d", error.position + SIZE_FIELD);
    return OK;
}

static bool parse_shape(const json_t *shape, StoredTensor *tensor, size_t *bytes) {
    if (!json_is_array(shape) || json_array_size(shape) > STORED_MAX_RANK)
        return false;
    tensor->rank = (int)json_array_size(shape);
    *bytes = stored_type_size(tensor->type);
    for (int axis = 0; axis < tensor->rank; axis++) {
        const json_t *length = json_array_get(shape, (size_t)axis);
        if (!json_is_integer(length) || json_integer_value(length) < 0)
            return false;
        tensor->shape[axis] = (size_t)json_integer_value(length);
        if (__builtin_mul_overflow(*bytes, tensor->shape[axis], bytes))
            return false;
    }
    return true;
}

static bool parse_type(const char *name, StoredType *type) {
    for (int i = 0; i < STORED_TYPE_COUNT; i++) {
        *type = (StoredType)i;
        if (!strcmp(name, stored_type_name(*type)))
            return true;
    }
    return false;
}

static Status parse_tensor(const Safetensors *file, json_t *entry, StoredTensor *tensor) {
    const char *type;
    json_t *shape;
    json_int_t begin, end;
    size_t bytes, data_start = SIZE_FIELD + file->header_size;
    if (json_unpack(entry, "{ss so s[II!]}", "dtype", &type, "shape", &shape, "data_offsets", &begin, &end))
        return fail(FAULT_INPUT, "the header is corrupt: a tensor lacks its type, shape or offsets");
    if (!parse_type(type, &tensor->type))
        return fail(FAULT_INPUT, "the header is corrupt, or has a type other than F32, I32 and U8");
    if (!parse_shape(shape, tensor, &bytes) || begin < 0 || end < begin || (uint64_t)(end - begin) != bytes ||
        (data_start + (size_t)begin) % stored_type_size(tensor->type))
        return fail(FAULT_INPUT, "the header is corrupt: a tensor's shape and offsets disagree");
    if ((uint64_t)end > file->size - data_start)
        return fail(FAULT_INPUT, "the file is truncated or corrupt: it has %zu bytes, and its tensors reach beyond",
                    file->size);
    tensor->data = file->bytes + data_start + begin;
    return OK;
}

static Status parse_tensors(Safetensors *file) {
    TRY(ALLOCATE(file->tensors, json_object_size(file->table)));
    const char *name;
    json_t *entry;
    json_object_foreach(file->table, name, entry) {
        if (strcmp(name, METADATA_KEY) != 0) {
            file->tensors[file->count].name = name;
            TRY(parse_tensor(file, entry, &file->tensors[file->count++]));
        }
    }
    return OK;
}

static Status verify_checksum(Safetensors *file) {
    char *digits = find_checksum_digits(file->bytes + SIZE_FIELD, file->header_size);
    if (!digits)
        return fail(FAULT_INPUT, "there is no checksum: the file is corrupt, or clseq did not write it");
    char stored[CHECKSUM_DIGITS], computed[CHECKSUM_DIGITS + 1];
    memcpy(stored, digits, CHECKSUM_DIGITS);
    memset(digits, '0', CHECKSUM_DIGITS);
    (void)snprintf(computed, sizeof computed, "%08x", (unsigned)crc32_z(0, (const Bytef *)file->bytes, file->size));
    if (memcmp(stored, computed, CHECKSUM_DIGITS) != 0)
        return fail(FAULT_INPUT, "the checksum does not match: the file is corrupt, or was changed after it was saved");
    return OK;
}

static Status parse(Safetensors *file) {
    TRY(parse_header(file));
    TRY(parse_tensors(file));
    return verify_checksum(file);
}

static Status load(Safetensors *file, const char *path) {
    file->path = strdup(path);
    if (!file->path)
        return fail_memory();
    TRY(status_prefix(peek(path), "%s", path));
    TRY(file_read(path, &file->bytes, &file->size));
    return status_prefix(parse(file), "%s", path);
}

Status safetensors_read(const char *path, Safetensors **file) {
    TRY(ALLOCATE(*file, 1));
    Status status = load(*file, path);
    if (status) {
        safetensors_free(*file);
        *file = NULL;
    }
    return status;
}

Status safetensors_parse(const char *path, char *bytes, size_t size, Safetensors **file) {
    Status status = ALLOCATE(*file, 1);
    if (status) {
        free(bytes);
        return status;
    }
    **file = (Safetensors){.path = strdup(path), .bytes = bytes, .size = size};
    status = (*file)->path ? status_prefix(parse(*file), "%s", path) : fail_memory();
    if (status) {
        safetensors_free(*file);
        *file = NULL;
    }
    return status;
}

void safetensors_free(Safetensors *file) {
    if (!file)
        return;
    json_decref(file->table);
    free(file->tensors);
    free(file->bytes);
    free(file->path);
    free(file);
}

size_t safetensors_count(const Safetensors *file) {
    return file->count;
}

const StoredTensor *safetensors_at(const Safetensors *file, size_t index) {
    return &file->tensors[index];
}

const StoredTensor *safetensors_find(const Safetensors *file, const char *name) {
    for (size_t i = 0; i < file->count; i++)
        if (!strcmp(file->tensors[i].name, name))
            return &file->tensors[i];
    return NULL;
}

const char *safetensors_metadata(const Safetensors *file, const char *key) {
    return json_string_value(json_object_get(json_object_get(file->table, METADATA_KEY), key));
}

// As in "F32 [3, 4]".
static void describe(const StoredTensor *tensor, char text[SHAPE_TEXT]) {
    int size = snprintf(text, SHAPE_TEXT, "%s [", stored_type_name(tensor->type));
    for (int axis = 0; axis < tensor->rank; axis++)
        size += snprintf(text + size, (size_t)(SHAPE_TEXT - size), "%s%zu", axis ? ", " : "", tensor->shape[axis]);
    (void)snprintf(text + size, (size_t)(SHAPE_TEXT - size), "]");
}

Status safetensors_expect(const Safetensors *file, StoredTensor wanted, const void **data) {
    const StoredTensor *found = safetensors_find(file, wanted.name);
    if (!found)
        return fail(FAULT_INPUT, "%s: the tensor %s is missing", file->path, wanted.name);
    char has[SHAPE_TEXT], needs[SHAPE_TEXT];
    describe(found, has);
    describe(&wanted, needs);
    if (strcmp(has, needs) != 0)
        return fail(FAULT_INPUT, "%s: the tensor %s is %s, and should be %s", file->path, wanted.name, has, needs);
    *data = found->data;
    return OK;
}

#include "store/safetensors_format.h"

#include "base/file.h"
#include "io/text/text_buffer.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

typedef struct {
    StoredTensor *tensors; // in the order of their data
    size_t count;
    json_t *table;
    TextBuffer header;
    Bytes *pieces; // the size field, the header, then each tensor
} Draft;

size_t stored_count(const StoredTensor *tensor) {
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

// Wide types first, which aligns every tensor without gaps.
static int compare_tensors(const void *left, const void *right) {
    const StoredTensor *a = left, *b = right;
    int wider = (int)stored_type_size(b->type) - (int)stored_type_size(a->type);
    return wider ? wider : strcmp(a->name, b->name);
}

// Takes `value`.
static Status add_member(json_t *object, const char *key, json_t *value) {
    if (json_object_get(object, key)) {
        json_decref(value);
        return fail(FAULT_INPUT, "the name '%s' is used twice", key);
    }
    return json_object_set_new(object, key, value) ? fail(FAULT_INPUT, "the entry '%s' is not UTF-8", key) : OK;
}

static Status describe_metadata(json_t *table, const MetadataEntry *metadata, size_t count) {
    json_t *entries = json_pack("{ss}", CHECKSUM_KEY, CHECKSUM_KIND CHECKSUM_BLANK);
    if (json_object_set_new(table, METADATA_KEY, entries))
        return fail_memory();
    for (size_t i = 0; i < count; i++)
        TRY(add_member(entries, metadata[i].key, json_string(metadata[i].value)));
    return OK;
}

static Status describe_tensor(json_t *table, const StoredTensor *tensor, size_t begin, size_t end) {
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (json_array_append_new(shape, json_integer((json_int_t)tensor->shape[axis]))) {
            json_decref(shape);
            return fail_memory();
        }
    }
    json_t *entry = json_pack("{ss so s[II]}", "dtype", stored_type_name(tensor->type), "shape", shape, "data_offsets",
                              (json_int_t)begin, (json_int_t)end);
    return entry ? add_member(table, tensor->name, entry) : fail_memory();
}

static Status lay_out_tensors(Draft *draft, const StoredTensor *tensors) {
    TRY(ALLOCATE(draft->tensors, draft->count));
    TRY(ALLOCATE(draft->pieces, draft->count + 2));
    for (size_t i = 0; i < draft->count; i++)
        draft->tensors[i] = tensors[i];
    qsort(draft->tensors, draft->count, sizeof *draft->tensors, compare_tensors);
    for (size_t i = 0, offset = 0; i < draft->count; i++) {
        const StoredTensor *tensor = &draft->tensors[i];
        size_t size = stored_count(tensor) * stored_type_size(tensor->type);
        TRY(describe_tensor(draft->table, tensor, offset, offset + size));
        draft->pieces[i + 2] = (Bytes){tensor->data, size};
        offset += size;
    }
    return OK;
}

static Status print_header(Draft *draft) {
    char *text = json_dumps(draft->table, JSON_COMPACT | JSON_SORT_KEYS);
    Status status = text ? text_buffer_set(&draft->header, text, strlen(text)) : fail_memory();
    free(text);
    TRY(status);
    while (draft->header.size % SIZE_FIELD)
        TRY(text_buffer_add(&draft->header, " ", 1));
    if (draft->header.size > SAFETENSORS_HEADER_LIMIT)
        return fail(FAULT_INPUT, "the header would be over the limit of %d bytes", SAFETENSORS_HEADER_LIMIT);
    return OK;
}

static Status sign_and_write(Draft *draft, const char *path) {
    uint64_t header_size = draft->header.size;
    draft->pieces[0] = (Bytes){&header_size, SIZE_FIELD};
    draft->pieces[1] = (Bytes){draft->header.text, draft->header.size};
    uLong checksum = 0;
    for (size_t i = 0; i < draft->count + 2; i++)
        if (draft->pieces[i].size) // zlib starts again at a null pointer
            checksum = crc32_z(checksum, draft->pieces[i].bytes, draft->pieces[i].size);
    char digits[CHECKSUM_DIGITS + 1];
    (void)snprintf(digits, sizeof digits, "%08x", (unsigned)checksum);
    char *place = find_checksum_digits(draft->header.text, draft->header.size);
    if (place)
        memcpy(place, digits, CHECKSUM_DIGITS);
    return file_replace(path, draft->pieces, draft->count + 2);
}

Status safetensors_write(const char *path, const StoredTensor *tensors, size_t tensor_count,
                         const MetadataEntry *metadata, size_t metadata_count) {
    Draft draft = {.count = tensor_count, .table = json_object()};
    Status status = describe_metadata(draft.table, metadata, metadata_count);
    if (!status)
        status = lay_out_tensors(&draft, tensors);
    if (!status)
        status = print_header(&draft);
    status = status ? status_prefix(status, "cannot write %s", path) : sign_and_write(&draft, path);
    json_decref(draft.table);
    free(draft.tensors);
    free(draft.pieces);
    free(draft.header.text);
    return status;
}

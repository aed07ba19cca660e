#include "io/formats/idx.h"

#include "io/text/byte_stream.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

enum { MAGIC_SIZE = 4, SIDE_SIZE = 4 };
enum { IDX_U8 = 8, IDX_I8 = 9, IDX_I16 = 11, IDX_I32 = 12, IDX_F32 = 13, IDX_F64 = 14 };

// 0 for an unknown type.
static size_t value_size(int type) {
    static const size_t SIZES[] = {
        [IDX_U8] = 1, [IDX_I8] = 1, [IDX_I16] = 2, [IDX_I32] = 4, [IDX_F32] = 4, [IDX_F64] = 8};
    return (size_t)type < COUNT_OF(SIZES) ? SIZES[type] : 0;
}

static uint64_t big_endian(const unsigned char *bytes, size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << CHAR_BIT | bytes[i];
    return bits;
}

static double value_at(const Idx *idx, size_t index) {
    size_t size = value_size(idx->type);
    uint64_t bits = big_endian((const unsigned char *)idx->values.bytes + index * size, size);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    if (idx->type == IDX_F32 || idx->type == IDX_F64)
        return idx->type == IDX_F32 ? narrow.value : wide.value;
    return idx->type == IDX_I8 ? (int8_t)bits : idx->type == IDX_I16 ? (int16_t)bits : (int32_t)bits;
}

void idx_values(const Idx *idx, size_t first, size_t count, float *values) {
    const unsigned char *bytes = idx->values.bytes;
    if (idx->type == IDX_U8) // the usual type, in a loop that the compiler can vectorise
        for (size_t i = 0; i < count; i++)
            values[i] = bytes[first + i];
    else
        for (size_t i = 0; i < count; i++)
            values[i] = (float)value_at(idx, first + i);
}

// Reads until the buffer holds `size` bytes or the file ends.
static Status read_up_to(ByteStream *stream, TextBuffer *file, size_t size) {
    for (Flow flow = FLOW_MORE; file->size < size && flow != FLOW_ENDED;)
        TRY(byte_stream_read(stream, true, file, &flow));
    return OK;
}

static Status read_header(ByteStream *stream, TextBuffer *file, Idx *idx, size_t *header_size) {
    TRY(read_up_to(stream, file, MAGIC_SIZE + IDX_MAX_RANK * SIDE_SIZE));
    const unsigned char *bytes = (const unsigned char *)file->text;
    if (!file->size)
        return fail(FAULT_INPUT, "the file is empty");
    if (file->size < MAGIC_SIZE || bytes[0] || bytes[1] || !value_size(bytes[2]) || !bytes[3])
        return fail(FAULT_INPUT,
                    "not an IDX file, which begins with two zero bytes, a type and a number of dimensions");
    idx->type = bytes[2];
    idx->rank = bytes[3];
    if (idx->rank > IDX_MAX_RANK)
        return fail(FAULT_INPUT, "it has %d dimensions, and the limit is %d", idx->rank, IDX_MAX_RANK);
    *header_size = MAGIC_SIZE + (size_t)idx->rank * SIDE_SIZE;
    if (file->size < *header_size)
        return fail(FAULT_INPUT, "truncated: it ends within its header");
    size_t size = value_size(idx->type);
    for (int i = 0; i < IDX_MAX_RANK; i++) {
        uint64_t side = i < idx->rank ? big_endian(bytes + MAGIC_SIZE + i * SIDE_SIZE, SIDE_SIZE) : 1;
        if (!side && i > 0)
            return fail(FAULT_INPUT, "dimension %d has the size 0", i + 1);
        if (side > INT_MAX || size > IDX_LIMIT / at_least_one(side))
            return fail(FAULT_INPUT,
                        "its header promises more than the limit of %zu GiB or 2^31 in a dimension; "
                        "sizes in IDX are big-endian",
                        IDX_LIMIT >> 30);
        idx->shape[i] = (int)side;
        size *= side;
    }
    idx->values.size = size;
    return OK;
}

// Memory grows with what the file holds, whatever its header claims.
static Status read_array(ByteStream *stream, TextBuffer *file, Idx *idx) {
    size_t header_size = 0;
    TRY(read_header(stream, file, idx, &header_size));
    size_t size = idx->values.size;
    TRY(read_up_to(stream, file, header_size + size + 1));
    size_t found = file->size - header_size;
    if (found < size)
        return fail(FAULT_INPUT, "truncated: its header promises %d items in %zu bytes, but only %zu bytes follow",
                    idx->shape[0], size, found);
    if (found > size)
        return fail(FAULT_INPUT, "there is more data after the %d items that its header promises", idx->shape[0]);
    idx->values.bytes = file->text + header_size;
    size_t count = idx->type >= IDX_F32 ? size / at_least_one(value_size(idx->type)) : 0;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(value_at(idx, i)) <= FLT_MAX))
            return fail(FAULT_INPUT, "item %zu holds a value that is not finite",
                        i / (count / (size_t)idx->shape[0]) + 1);
    return OK;
}

Status idx_read(const char *path, Idx *idx) {
    *idx = (Idx){0};
    ByteStream *stream = NULL;
    TRY(byte_stream_open(path, &stream));
    TextBuffer file = {0};
    Status status = read_array(stream, &file, idx);
    byte_stream_close(stream);
    idx->file = file.text;
    return status_prefix(status, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
}

void idx_free(Idx *idx) {
    free(idx->file);
    *idx = (Idx){0};
}

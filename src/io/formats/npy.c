#include "io/formats/npy.h"

#include "io/text/byte_stream.h"

#include <float.h>
#include <math.h>
#include <stdint.h>

enum { MAGIC_SIZE = 6, SIZE_AT = 8, LONGEST_HEADER = 1 << 16 };

typedef struct {
    ByteStream *stream;
    TextBuffer bytes; // read and not yet used
    Flow flow;
    char *header;        // a Python dictionary
    size_t element_size; // 4 or 8
    bool by_columns;
} NpyReader;

static Status read_until(NpyReader *reader, size_t size) {
    while (reader->bytes.size < size && reader->flow != FLOW_ENDED)
        TRY(byte_stream_read(reader->stream, true, &reader->bytes, &reader->flow));
    return OK;
}

static Status require_bytes(NpyReader *reader, size_t size) {
    TRY(read_until(reader, size));
    return reader->bytes.size < size ? fail(FAULT_INPUT, "the file is cut short") : OK;
}

static Status read_header(NpyReader *reader) {
    TRY(read_until(reader, SIZE_AT + sizeof(uint32_t)));
    const char *start = reader->bytes.text;
    if (reader->bytes.size < SIZE_AT + sizeof(uint32_t) || memcmp(start, "\x93NUMPY", MAGIC_SIZE) != 0)
        return fail(FAULT_INPUT, "not an array that numpy.save wrote; a text table needs another name than .npy");
    size_t field_size = start[MAGIC_SIZE] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    uint32_t size = 0;
    memcpy(&size, start + SIZE_AT, field_size);
    if (size > LONGEST_HEADER)
        return fail(FAULT_INPUT, "the header is damaged");
    TRY(require_bytes(reader, SIZE_AT + field_size + size));
    reader->header = strndup(reader->bytes.text + SIZE_AT + field_size, size);
    text_buffer_drop_front(&reader->bytes, SIZE_AT + field_size + size);
    return reader->header ? OK : fail_memory();
}

// What follows the key's value if that begins with `start`, or else NULL.
static const char *value_after(const char *header, const char *key, const char *start) {
    const char *at = strstr(header, key);
    if (!at)
        return NULL;
    at += strlen(key);
    at += strspn(at, "': ");
    return strncmp(at, start, strlen(start)) == 0 ? at + strlen(start) : NULL;
}

static Status parse_header(NpyReader *reader, Vectors *vectors) {
    bool doubles = value_after(reader->header, "'descr", "<f8'");
    if (!doubles && !value_after(reader->header, "'descr", "<f4'"))
        return fail(FAULT_INPUT, "the array is not of float32 or float64: save it after .astype('float32')");
    reader->element_size = doubles ? sizeof(double) : sizeof(float);
    reader->by_columns = value_after(reader->header, "'fortran_order", "True");

    const char *at = value_after(reader->header, "'shape", "(");
    size_t shape[2] = {0, 1};
    for (size_t axis = 0; at && axis < COUNT_OF(shape) && *at >= '0' && *at <= '9'; axis++) {
        char *end = NULL;
        shape[axis] = strtoull(at, &end, 10);
        at = end + strspn(end, ", ");
    }
    if (!at || *at != ')' || shape[0] < 1 || shape[0] > INT32_MAX || shape[1] < 1 || shape[1] > WIDEST_VECTOR)
        return fail(FAULT_INPUT, "the array's shape must be (rows, columns), with 1 to %d rows and 1 to %d columns",
                    INT32_MAX, WIDEST_VECTOR);
    vectors->count = shape[0];
    vectors->width = shape[1];
    return OK;
}

static void convert(const NpyReader *reader, size_t count, float *values) {
    if (reader->element_size == sizeof(float))
        memcpy(values, reader->bytes.text, count * sizeof(float));
    for (size_t i = 0; reader->element_size == sizeof(double) && i < count; i++) {
        double value = 0;
        memcpy(&value, reader->bytes.text + i * sizeof value, sizeof value);
        values[i] = fabs(value) <= FLT_MAX ? (float)value : INFINITY;
    }
}

// Memory grows with the bytes that come, and not with what the header claims.
static Status read_values(NpyReader *reader, Vectors *vectors) {
    size_t total = vectors->count * vectors->width, capacity = 0;
    for (size_t done = 0; done < total;) {
        TRY(require_bytes(reader, reader->element_size));
        size_t count = reader->bytes.size / reader->element_size;
        count = count < total - done ? count : total - done;
        TRY(RESERVE(vectors->values, capacity, done + count));
        convert(reader, count, vectors->values + done);
        text_buffer_drop_front(&reader->bytes, count * reader->element_size);
        done += count;
    }
    TRY(read_until(reader, 1));
    return reader->bytes.size ? fail(FAULT_INPUT, "more bytes follow the array") : OK;
}

static Status transpose(Vectors *vectors) {
    float *by_rows = NULL;
    TRY(ALLOCATE(by_rows, vectors->count * vectors->width));
    for (size_t row = 0; row < vectors->count; row++)
        for (size_t column = 0; column < vectors->width; column++)
            by_rows[row * vectors->width + column] = vectors->values[column * vectors->count + row];
    free(vectors->values);
    vectors->values = by_rows;
    return OK;
}

static Status read_array(NpyReader *reader, Vectors *vectors) {
    TRY(read_header(reader));
    TRY(parse_header(reader, vectors));
    TRY(read_values(reader, vectors));
    return reader->by_columns ? transpose(vectors) : OK;
}

Status npy_read(const char *path, Vectors *vectors) {
    NpyReader reader = {0};
    TRY(byte_stream_open(path, &reader.stream));
    Status status = read_array(&reader, vectors);
    byte_stream_close(reader.stream);
    free(reader.bytes.text);
    free(reader.header);
    return status_prefix(status, "%s", path);
}

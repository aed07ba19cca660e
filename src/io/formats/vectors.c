#include "io/formats/vectors.h"

#include "base/file.h"
#include "base/text.h"
#include "io/formats/npy.h"
#include "io/table/vector_layout.h"

#include <math.h>
#include <stdio.h>

enum { LAYOUT_BYTES = 256 << 10, LAYOUT_LINES = 32 }; // the layout is chosen once both have been read
enum { TELLING_ROWS = 8 };                            // in fewer, a pattern may be chance

typedef struct {
    LineReader *input;
    LineList ahead; // lines read, of which those from `next` on are not used yet
    size_t next, lines_before;
    bool ended;
    VectorLayout layout;
    Row row;
    size_t capacity; // of the values
} VectorReader;

static Status read_line(VectorReader *reader) {
    Line line;
    TRY(lines_next(reader->input, &line));
    reader->ended = !line.text;
    return line.text ? line_list_add(&reader->ahead, line.text, line.size) : OK;
}

static Status at_line(const VectorReader *reader, Status status) {
    return status_prefix(status, "%s, line %zu", lines_name(reader->input), reader->lines_before + reader->next + 1);
}

static Status add_row(VectorReader *reader, Vectors *vectors) {
    Row *row = &reader->row;
    TRY(vector_layout_split(&reader->layout, &reader->ahead, reader->next, row));
    while (row->state == ROW_UNCLOSED && !reader->ended) {
        TRY(read_line(reader));
        TRY(vector_layout_split(&reader->layout, &reader->ahead, reader->next, row));
    }
    if (row->state != ROW_COMPLETE)
        return at_line(reader, fail(FAULT_INPUT, "a quoted cell is not closed at a separator: try --quotes no"));
    if (row->filled) {
        TRY(RESERVE(vectors->values, reader->capacity, (vectors->count + 1) * vectors->width));
        TRY(at_line(reader, vector_layout_parse(&reader->layout, row, vector_at(vectors, vectors->count++))));
    }
    reader->next += row->lines;
    return OK;
}

static Status read_text(VectorReader *reader, const TableOptions *options, LineList *notes, Vectors *vectors) {
    while (!reader->ended && (reader->ahead.text_size < LAYOUT_BYTES || reader->ahead.count < LAYOUT_LINES))
        TRY(read_line(reader));
    const char *name = lines_name(reader->input);
    TRY(status_prefix(vector_layout_detect(&reader->ahead, options, &reader->layout), "%s", name));
    vectors->width = reader->layout.used_count;
    for (reader->next = reader->layout.data_line; reader->next < reader->ahead.count;) {
        TRY(add_row(reader, vectors));
        if (reader->next < reader->ahead.count || reader->ended)
            continue;
        reader->lines_before += reader->next;
        reader->next = 0;
        line_list_clear(&reader->ahead);
        TRY(read_line(reader));
    }
    if (!vectors->count)
        return fail(FAULT_INPUT, "%s has no row of numbers", name);
    return vector_layout_describe(&reader->layout, options, name, notes);
}

static bool starts_with_row_numbers(const Vectors *vectors) {
    bool counting = vectors->count >= TELLING_ROWS && vectors->width > 1;
    for (size_t row = 1; counting && row < vectors->count; row++)
        counting = *vector_at(vectors, row) - *vector_at(vectors, row - 1) == 1;
    return counting;
}

static bool ends_with_totals(const Vectors *vectors) {
    const float *last = vector_at(vectors, vectors->count - 1);
    bool summing = vectors->count >= TELLING_ROWS, filled = false;
    for (size_t column = 0; summing && column < vectors->width; column++) {
        double sum = 0;
        for (size_t row = 0; row + 1 < vectors->count; row++)
            sum += vector_at(vectors, row)[column];
        summing = fabs(sum - last[column]) <= 1e-4 * fabs(sum);
        filled |= sum != 0;
    }
    return summing && filled;
}

// Either may be meant as data, so it is kept.
static Status warn_of_strays(const Vectors *vectors, const TableOptions *options, const char *name, LineList *notes) {
    if (!options->columns && starts_with_row_numbers(vectors))
        TRY(vector_note_add(
            notes, text_format("warning: %s: the first coordinate counts the rows (--columns leaves it out)", name)));
    if (ends_with_totals(vectors))
        TRY(vector_note_add(
            notes, text_format("warning: %s: the last row is the total of the others, and counts as a point", name)));
    return OK;
}

static Status read_table(const char *path, const char *encoding, const TableOptions *options, LineList *notes,
                         Vectors *vectors) {
    VectorReader reader = {0};
    TRY(lines_open(path, (TextOptions){encoding, NORMALIZE_NONE, .verbatim = true}, &reader.input));
    Status status = read_text(&reader, options, notes, vectors);
    if (!status)
        status = warn_of_strays(vectors, options, lines_name(reader.input), notes);
    lines_close(reader.input);
    line_list_free(&reader.ahead);
    vector_layout_free(&reader.layout);
    row_free(&reader.row);
    return status;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool vectors_named_npy(const char *path) {
    return ends_with(path, ".npy") || ends_with(path, ".npy.gz");
}

Status vectors_read(const char *path, const char *encoding, const TableOptions *options, LineList *notes,
                    Vectors *vectors) {
    bool numpy = vectors_named_npy(path);
    if (numpy && (options->columns || options->separator || options->header || options->quotes))
        return fail(FAULT_INPUT, "--columns, --separator, --header and --quotes describe text, not %s", path);
    TRY(numpy ? npy_read(path, vectors) : read_table(path, encoding, options, notes, vectors));
    return status_prefix(vectors_survey(vectors, FAULT_INPUT), "%s", path);
}

Status vectors_survey(Vectors *vectors, Fault fault) {
    float largest = 0;
    for (size_t i = 0; i < vectors->count * vectors->width; i++) {
        float size = fabsf(vectors->values[i]);
        if (!isfinite(size))
            return fail(fault, "row %zu, column %zu is not a finite 32-bit number", i / vectors->width + 1,
                        i % vectors->width + 1);
        if (size > largest)
            largest = size;
    }
    vectors->largest = largest;
    return OK;
}

Status vectors_write(const char *path, const Vectors *vectors) {
    TextBuffer text = {0};
    Status status = OK;
    for (size_t i = 0; !status && i < vectors->count * vectors->width; i++) {
        char cell[32];
        int size = snprintf(cell, sizeof cell, "%#.9g%c", vectors->values[i], (i + 1) % vectors->width ? '\t' : '\n');
        status = text_buffer_add(&text, cell, (size_t)size);
    }
    if (!status)
        status = file_replace(path, &(Bytes){text.text, text.size}, 1);
    free(text.text);
    return status;
}

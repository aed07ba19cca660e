#include "io/formats/vectors.h"

#include "base/file.h"
#include "base/text.h"
#include "io/formats/npy.h"
#include "io/table/row_reader.h"

#include <math.h>
#include <stdio.h>

enum { TELLING_ROWS = 8 }; // in fewer, a pattern may be chance

static Status read_rows(RowReader *reader, Vectors *vectors) {
    const NumberColumns *columns = &reader->layout.numbers;
    vectors->width = columns->used_count;
    for (size_t capacity = 0;; vectors->count++) {
        bool found = false;
        TRY(row_reader_next(reader, &found));
        if (!found)
            break;
        TRY(RESERVE(vectors->values, capacity, (vectors->count + 1) * vectors->width));
        TRY(row_reader_locate(reader, number_columns_parse(columns, &reader->row, vector_at(vectors, vectors->count))));
    }
    if (!vectors->count)
        return fail(FAULT_INPUT, "%s has no row of numbers", lines_name(reader->input));
    if (!columns->first_unused)
        return OK;
    return row_reader_note(reader,
                           "ignoring columns of names, ids or blanks, the first of them %zu (--columns chooses)",
                           columns->first_unused);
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

static Status add_warning(RowReader *reader, const char *warning) {
    char *text = text_format("warning: %s: %s", lines_name(reader->input), warning);
    Status status = text ? line_list_add(reader->notes, text, strlen(text)) : fail_memory();
    free(text);
    return status;
}

// Row numbers and totals may be meant as data, so they are kept.
static Status read_text(RowReader *reader, LineReader *input, TableOptions options, LineList *notes, Vectors *vectors) {
    options.numeric = true;
    TRY(row_reader_start(reader, input, &options, notes));
    TRY(read_rows(reader, vectors));
    if (!options.columns && starts_with_row_numbers(vectors))
        TRY(add_warning(reader, "the first coordinate counts the rows (--columns leaves it out)"));
    if (ends_with_totals(vectors))
        TRY(add_warning(reader, "the last row is the total of the others, and counts as a point"));
    return OK;
}

static Status read_table(const char *path, const char *encoding, const TableOptions *options, LineList *notes,
                         Vectors *vectors) {
    LineReader *input = NULL;
    TRY(lines_open(path, (TextOptions){encoding, NORMALIZE_NONE, .verbatim = true}, &input));
    RowReader reader;
    Status status = read_text(&reader, input, *options, notes, vectors);
    row_reader_release(&reader);
    lines_close(input);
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

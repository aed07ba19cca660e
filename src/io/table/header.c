#include "io/table/header.h"

#include "io/table/labels.h"
#include "io/table/number.h"

enum { NO_ROW = SAMPLED_ROWS };

// In a wide table, a row is the header if it has no number above a column of numbers.
static bool heads_numbers(const RowSample *sample, size_t index) {
    const Row *row = &sample->rows[index];
    if (row->extent < 3 || sample->count < index + 3)
        return false;
    for (size_t column = 0; column < row->cells.count; column++) {
        const char *cell = row_cell(row, column);
        bool heads = (*cell || column == 0) && !cell_is_figures(cell); // an index column often has no name
        for (size_t below = index + 1; heads && below < sample->count; below++)
            heads = cell_is_figures(row_cell(&sample->rows[below], column));
        if (heads)
            return true;
    }
    return false;
}

static bool has_named_columns(const char *names, const Row *row) {
    Columns columns;
    Status status = columns_parse(names, row, &columns);
    bool found = !status;
    status_free(status);
    return found;
}

// In "eng, deu, A dog, Ein Hund" the codes are data, since most rows have codes there. So is "English" where most rows
// repeat it.
static bool tags_its_languages(const RowSample *sample, size_t index) {
    const Row *row = &sample->rows[index];
    for (size_t column = 0; row->filled > 2 && column < row->extent; column++) {
        const char *own = row_cell(row, column);
        bool is_code = cell_is_language_code(own);
        size_t rows = 0, alike = 0;
        for (size_t i = index; *own && i < sample->count; i++) {
            const char *cell = row_cell(&sample->rows[i], column);
            rows += sample->rows[i].filled > 1;
            alike += is_code ? cell_is_language_code(cell) : !strcmp(cell, own);
        }
        if (2 * alike > rows && (is_code || alike > 2))
            return true;
    }
    return false;
}

static bool is_header(const TableOptions *options, const RowSample *sample, size_t index) {
    const Row *row = &sample->rows[index];
    size_t class_column, text_column;
    if (options->labelled)
        return row_names_examples(row, &class_column, &text_column);
    if (options->first_reading)
        return row_is_labels(row);
    return (row_is_labels(row) || row_has_roles(row)) && !tags_its_languages(sample, index);
}

static bool follows_gap(const RowSample *sample, size_t index) {
    return index && sample->lines[index] > sample->lines[index - 1] + sample->rows[index - 1].lines;
}

// Above text, the header is the first row of several cells, or a later one that is set off from the notes above it.
static size_t find_above_text(const RowSample *sample, const TableOptions *options, size_t first_full, size_t width) {
    bool named = columns_are_named(options->columns), past_data = false;
    for (size_t i = 0; i < sample->count; i++) {
        const Row *row = &sample->rows[i];
        bool placed = !past_data || follows_gap(sample, i);
        if (named ? has_named_columns(options->columns, row) : placed && is_header(options, sample, i))
            return i;
        past_data |= row->filled > 1 && row->cells.count == width && *row_cell(row, 0) != '#';
    }
    return first_full < sample->count && heads_numbers(sample, first_full) ? first_full : NO_ROW;
}

static size_t count_numbers(const NumberColumns *columns, const Row *row) {
    size_t count = 0;
    float value = 0;
    for (size_t i = 0; i < columns->used_count; i++)
        count += number_parse(row_cell(row, columns->used[i]), columns->decimal_mark, &value);
    return count;
}

static bool spells(const char *cell, size_t number) {
    return *cell && !cell[strspn(cell, "0123456789")] && strtoul(cell, NULL, 10) == number;
}

// pandas names columns 0, 1, 2, after an empty cell if it writes the index. word2vec starts with the two sizes.
static bool is_numeric_header(const NumberColumns *columns, const RowSample *sample) {
    const Row *row = &sample->rows[0];
    if (sample->count < 2)
        return false;
    if (row->extent == 2 && columns->first_unused == 1 && spells(row_cell(row, 1), columns->extent - 1))
        return !cell_is_text(row_cell(row, 0));
    size_t first = !*row_cell(row, 0);
    for (size_t column = first; column < columns->extent; column++)
        if (!spells(row_cell(row, column), column - first))
            return false;
    return first || (columns->extent > 2 && strchr(row_cell(&sample->rows[1], 1), columns->decimal_mark));
}

static bool is_heading(const NumberColumns *columns, const Row *row) {
    bool has_name = cell_is_text(row_cell(row, 0)) && row->extent < columns->extent;
    for (size_t i = 0; i < columns->used_count; i++)
        has_name |= cell_is_text(row_cell(row, columns->used[i]));
    const char *first = row_cell(row, 0);
    bool comment = first[0] == '#' && (!first[1] || first[1] == ' '); // and not a spreadsheet's #N/A
    return comment || (has_name && !count_numbers(columns, row));
}

// Above numbers, it is the last row of names before the first row of numbers. A faulty row below is an error later.
static size_t find_above_numbers(const RowSample *sample, const NumberColumns *columns) {
    size_t header = is_numeric_header(columns, sample) ? 0 : NO_ROW;
    for (size_t i = header == 0; i < sample->count && count_numbers(columns, &sample->rows[i]) < columns->used_count;
         i++)
        if (is_heading(columns, &sample->rows[i]))
            header = i;
    return header;
}

// Without a header, a lone cell at the top may be a source that lacks its target, and in doubt it is kept.
static bool is_title(const RowSample *sample, const TableOptions *options, size_t first_full) {
    if (first_full == 0 || first_full >= sample->count)
        return false;
    return follows_gap(sample, first_full) || (!options->source_only && sample->rows[0].cells.count == 1);
}

bool header_can_name(const RowSample *sample, const TableOptions *options, const char *columns) {
    for (size_t i = 0; options->header != CHOICE_NO && i < sample->count; i++)
        if (has_named_columns(columns, &sample->rows[i]))
            return true;
    return false;
}

const Row *header_detect(const RowSample *sample, const TableOptions *options, Layout *layout) {
    if (options->header == CHOICE_NO)
        return NULL;
    size_t first_full = 0; // a row of several cells; among numbers, a title counts as a header
    while (!options->numeric && layout->width > 1 && first_full < sample->count && sample->rows[first_full].filled < 2)
        first_full++;
    size_t header = options->numeric ? find_above_numbers(sample, &layout->numbers)
                                     : find_above_text(sample, options, first_full, layout->width);
    if (header == NO_ROW && options->header == CHOICE_YES && first_full < sample->count)
        header = first_full;
    layout->title_line = sample->lines[0];
    layout->has_header = header != NO_ROW;
    layout->has_title = layout->has_header ? header > 0 && !options->numeric : is_title(sample, options, first_full);
    if (!layout->has_header) {
        if (layout->has_title)
            layout->data_line = sample->lines[first_full];
        return NULL;
    }
    layout->header_line = sample->lines[header];
    layout->data_line = layout->header_line + sample->rows[header].lines;
    return &sample->rows[header];
}

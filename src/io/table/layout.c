#include "io/table/layout.h"

#include "io/table/dialect.h"
#include "io/table/labels.h"

enum { TOP_ROWS = 10, PROFILED_COLUMNS = 64 };

typedef struct {
    const LineList *lines;
    Dialect dialect;
    const TableOptions *options;
    Row top[TOP_ROWS]; // the first rows that are not empty
    size_t top_lines[TOP_ROWS], top_count;
    Row row;
    size_t filled[PROFILED_COLUMNS], numeric[PROFILED_COLUMNS]; // cells of the data
} Detector;

static Status read_top(Detector *detector, size_t line) {
    while (line < detector->lines->count && detector->top_count < TOP_ROWS) {
        Row *row = &detector->top[detector->top_count];
        TRY(row_parse(row, detector->lines, line, detector->dialect));
        if (row->state != ROW_COMPLETE)
            break;
        if (row->filled)
            detector->top_lines[detector->top_count++] = line;
        line += row->lines;
    }
    return OK;
}

static bool is_number(const char *cell) {
    return strpbrk(cell, "0123456789") && !cell[strspn(cell, "0123456789+-.,")];
}

// In a wide table, a row is the header if it has no number above a column of numbers.
static bool heads_numbers(const Detector *detector, size_t index) {
    const Row *row = &detector->top[index];
    if (row->extent < 3 || detector->top_count < index + 3)
        return false;
    for (size_t column = 0; column < row->cells.count; column++) {
        const char *cell = row_cell(row, column);
        bool heads = (*cell || column == 0) && !is_number(cell); // an index column often has no name
        for (size_t below = index + 1; heads && below < detector->top_count; below++)
            heads = is_number(row_cell(&detector->top[below], column));
        if (heads)
            return true;
    }
    return false;
}

static bool has_named_columns(const Detector *detector, const Row *row) {
    Columns columns;
    Status status = columns_parse(detector->options->columns, row, &columns);
    bool found = !status;
    status_free(status);
    return found;
}

static bool is_header(const TableOptions *options, const Row *row) {
    size_t class_column, text_column;
    return options->labelled ? row_names_examples(row, &class_column, &text_column) : row_is_labels(row);
}

static bool follows_gap(const Detector *detector, size_t index) {
    return index && detector->top_lines[index] > detector->top_lines[index - 1] + detector->top[index - 1].lines;
}

// The header is the first row of several cells, or a later one that is set off from the notes above it. Returns its
// index in `top`, or TOP_ROWS.
static size_t find_header(const Detector *detector, size_t first_full, size_t width) {
    const TableOptions *options = detector->options;
    if (options->header == CHOICE_NO)
        return TOP_ROWS;
    bool named = columns_are_named(options->columns), past_data = false;
    for (size_t i = 0; i < detector->top_count; i++) {
        const Row *row = &detector->top[i];
        bool placed = !past_data || follows_gap(detector, i);
        if (named ? has_named_columns(detector, row) : placed && is_header(options, row))
            return i;
        past_data |= row->filled > 1 && row->cells.count == width && *row_cell(row, 0) != '#';
    }
    if (first_full < detector->top_count && (options->header == CHOICE_YES || heads_numbers(detector, first_full)))
        return first_full;
    return TOP_ROWS;
}

// Without a header, a lone cell at the top may be a source that lacks its target, and in doubt it is kept.
static bool is_title(const Detector *detector, size_t first_full) {
    if (first_full == 0 || first_full >= detector->top_count || detector->options->header == CHOICE_NO)
        return false;
    return follows_gap(detector, first_full) || (!detector->options->source_only && detector->top[0].cells.count == 1);
}

static const Row *find_data(const Detector *detector, Layout *layout) {
    size_t first_full = 0;
    while (layout->width > 1 && first_full < detector->top_count && detector->top[first_full].filled < 2)
        first_full++;
    size_t header = find_header(detector, first_full, layout->width);
    layout->title_line = detector->top_lines[0];
    layout->has_header = header < TOP_ROWS;
    layout->has_title = layout->has_header ? header > 0 : is_title(detector, first_full);
    if (!layout->has_header) {
        if (layout->has_title)
            layout->data_line = detector->top_lines[first_full];
        return NULL;
    }
    layout->header_line = detector->top_lines[header];
    layout->data_line = layout->header_line + detector->top[header].lines;
    layout->width = detector->top[header].cells.count;
    return &detector->top[header];
}

static Status profile_columns(Detector *detector, Layout *layout) {
    Row *row = &detector->row;
    for (size_t line = layout->data_line; line < detector->lines->count; line += row->lines) {
        TRY(row_parse(row, detector->lines, line, detector->dialect));
        if (row->state != ROW_COMPLETE)
            continue;
        if (row->extent > layout->extent && row->extent <= layout->width)
            layout->extent = row->extent;
        for (size_t column = 0; row->filled > 1 && column < row->extent && column < PROFILED_COLUMNS; column++) {
            detector->filled[column] += *row_cell(row, column) != '\0';
            detector->numeric[column] += is_number(row_cell(row, column));
        }
    }
    return OK;
}

static bool pick_by_label(const Row *header, Label label, ColumnSet *set) {
    for (size_t column = 0; header && column < header->cells.count; column++) {
        if (label_of(row_cell(header, column)) == label) {
            *set = (ColumnSet){1, {column}};
            return true;
        }
    }
    return false;
}

// The first two columns in use. Row numbers and ids are passed over while two others remain.
static Columns pick_columns(const Detector *detector, const Row *header, size_t width) {
    Columns columns = {.source.count = 1, .target.count = 1};
    if (detector->options->labelled && header &&
        row_names_examples(header, columns.source.numbers, columns.target.numbers))
        return columns;
    if (pick_by_label(header, LABEL_SOURCE, &columns.source) && pick_by_label(header, LABEL_TARGET, &columns.target))
        return columns;
    for (int with_ids = 0; with_ids < 2; with_ids++) {
        size_t picked[2], count = 0;
        for (size_t column = 0; column < width && column < PROFILED_COLUMNS && count < 2; column++) {
            const char *name = header ? row_cell(header, column) : "";
            size_t filled = detector->filled[column];
            bool ids = (filled && detector->numeric[column] == filled) || label_of(name) == LABEL_ID;
            if ((filled || *name) && (with_ids || !ids))
                picked[count++] = column;
        }
        if (count == 2)
            return (Columns){{1, {picked[0]}}, {1, {picked[1]}}};
    }
    return (Columns){{1, {0}}, {width > 1, {1}}};
}

static Status detect(Detector *detector, size_t first, Layout *layout) {
    const TableOptions *options = detector->options;
    TRY(dialect_width(detector->dialect, detector->lines, first, &layout->width));
    TRY(read_top(detector, first));
    const Row *header = find_data(detector, layout);
    TRY(profile_columns(detector, layout));
    if (!options->columns) {
        layout->columns = pick_columns(detector, header, layout->width);
        return OK;
    }
    TRY(columns_parse(options->columns, header, &layout->columns));
    if (!options->source_only && !layout->columns.target.count)
        return fail(FAULT_INPUT, "--columns needs a source and a target, as in 1,2");
    size_t extent = columns_extent(&layout->columns);
    bool present = extent <= layout->width || (extent <= PROFILED_COLUMNS && detector->filled[extent - 1]);
    if (detector->top_count && !present)
        return fail(FAULT_INPUT, "--columns asks for column %zu, but the table has %zu", extent, layout->width);
    return OK;
}

Status layout_detect(const LineList *lines, size_t first, Dialect dialect, const TableOptions *options,
                     Layout *layout) {
    *layout = (Layout){.data_line = first};
    Detector detector = {.lines = lines, .dialect = dialect, .options = options};
    Status status = detect(&detector, first, layout);
    for (size_t i = 0; i < TOP_ROWS; i++)
        row_free(&detector.top[i]);
    row_free(&detector.row);
    return status;
}

#include "io/table/layout.h"

#include "io/table/dialect.h"
#include "io/table/header.h"
#include "io/table/labels.h"
#include "io/table/number.h"

enum { SAMPLED_TEXT_ROWS = 10, PROFILED_COLUMNS = 64 };

typedef struct {
    const LineList *lines;
    Dialect dialect;
    const TableOptions *options;
    RowSample sample;
    Row row;
    size_t filled[PROFILED_COLUMNS], numeric[PROFILED_COLUMNS]; // cells of the data
} Detector;

// Text is sampled up to its first broken row. Numbers are sampled further, since their columns are chosen from it.
static Status take_sample(Detector *detector, size_t line) {
    RowSample *sample = &detector->sample;
    bool numeric = detector->options->numeric;
    while (line < detector->lines->count && sample->count < (numeric ? SAMPLED_ROWS : SAMPLED_TEXT_ROWS)) {
        Row *row = &sample->rows[sample->count];
        TRY(row_parse(row, detector->lines, line, detector->dialect));
        if (row->state != ROW_COMPLETE && !numeric)
            break;
        if (row->state == ROW_COMPLETE && row->filled)
            sample->lines[sample->count++] = line;
        line += row->lines;
    }
    return OK;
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
            detector->numeric[column] += cell_is_figures(row_cell(row, column));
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

static Status choose_text_columns(Detector *detector, const Row *header, Layout *layout) {
    const TableOptions *options = detector->options;
    if (header)
        layout->width = header->cells.count;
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
    if (detector->sample.count && !present)
        return fail(FAULT_INPUT, "--columns asks for column %zu, but the table has %zu", extent, layout->width);
    return OK;
}

static Status detect(Detector *detector, size_t first, Layout *layout) {
    const TableOptions *options = detector->options;
    TRY(take_sample(detector, first));
    TRY(options->numeric ? number_columns_choose(&detector->sample, options->columns, &layout->numbers)
                         : dialect_width(detector->dialect, detector->lines, first, &layout->width));
    const Row *header = header_detect(&detector->sample, options, layout);
    if (!options->numeric)
        return choose_text_columns(detector, header, layout);
    if (header && !options->columns)
        number_columns_drop_ids(&layout->numbers, header);
    return OK;
}

Status layout_detect(const LineList *lines, size_t first, Dialect dialect, const TableOptions *options,
                     Layout *layout) {
    *layout = (Layout){.data_line = first};
    Detector detector = {.lines = lines, .dialect = dialect, .options = options};
    Status status = detect(&detector, first, layout);
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        row_free(&detector.sample.rows[i]);
    row_free(&detector.row);
    return status;
}

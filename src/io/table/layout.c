#include "io/table/layout.h"

#include "io/table/dialect.h"
#include "io/table/header.h"
#include "io/table/labels.h"
#include "io/table/sides.h"

enum { SAMPLED_TEXT_ROWS = 10 };

typedef struct {
    const LineList *lines;
    Dialect dialect;
    TableOptions options;
    RowSample sample;
    Row row;
    ColumnProfile profiles[PROFILED_COLUMNS]; // of the data
} Detector;

// Text is sampled up to its first broken row. Numbers are sampled further, since their columns are chosen from it.
static Status take_sample(Detector *detector, size_t line) {
    RowSample *sample = &detector->sample;
    bool numeric = detector->options.numeric;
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
        if (row->filled > 1)
            sides_profile(detector->profiles, &row->cells);
    }
    return OK;
}

static Status pick_columns(const Detector *detector, const Row *header, Layout *layout) {
    const TableOptions *options = &detector->options;
    SideQuestion question = {detector->profiles, header ? &header->cells : NULL, layout->width,
                             .source_only = options->source_only};
    Columns *columns = &layout->columns;
    if (!options->labelled && !options->first_reading)
        return sides_choose(question, columns);
    *columns = (Columns){.source.count = 1, .target.count = 1};
    if (!options->labelled || !header || !row_names_examples(header, columns->source.numbers, columns->target.numbers))
        *columns = sides_choose_plainly(question);
    return OK;
}

static Status choose_text_columns(Detector *detector, const Row *header, Layout *layout) {
    const TableOptions *options = &detector->options;
    if (header)
        layout->width = header->cells.count;
    TRY(profile_columns(detector, layout));
    if (!options->columns)
        return pick_columns(detector, header, layout);
    TRY(columns_parse(options->columns, header, &layout->columns));
    if (!options->source_only && !layout->columns.target.count)
        return fail(FAULT_INPUT, "--columns needs a source and a target, as in 1,2");
    size_t extent = columns_extent(&layout->columns);
    bool present = extent <= layout->width || (extent <= PROFILED_COLUMNS && detector->profiles[extent - 1].filled);
    if (detector->sample.count && !present)
        return fail(FAULT_INPUT, "--columns asks for column %zu, but the table has %zu", extent, layout->width);
    return OK;
}

static Status detect(Detector *detector, size_t first, Layout *layout) {
    const TableOptions *options = &detector->options;
    TRY(take_sample(detector, first));
    layout->by_languages =
        !options->columns && options->languages && header_can_name(&detector->sample, options, options->languages);
    if (layout->by_languages)
        detector->options.columns = options->languages;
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
    Detector detector = {.lines = lines, .dialect = dialect, .options = *options};
    Status status = detect(&detector, first, layout);
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        row_free(&detector.sample.rows[i]);
    row_free(&detector.row);
    return status;
}

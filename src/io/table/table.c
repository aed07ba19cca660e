#include "io/table/table.h"

#include "io/table/dialect.h"
#include "io/table/notes.h"
#include "io/table/row_reader.h"
#include "io/text/unicode.h"

struct Table {
    RowReader rows;
    Normalization normalization;
    TagGaps gaps;
    bool source_only, labelled, keeps_ignored;
    bool columns_given; // by the user
    bool any_width;     // the user gave both the separator and the columns
    Status error;       // met by table_ready
    bool warned_of_column, warned_of_short_row, shown_a_pair;
    LineList cells; // the row's, cleaned
    TextBuffer cell, source, target, ignored;
};

static const char *source_noun(const Table *table) {
    return table->labelled ? "label" : "source";
}

static const char *target_noun(const Table *table) {
    return table->labelled ? "text" : "target";
}

static Status start_table(Table *table, LineReader *input, const TableOptions *options, LineList *notes) {
    TRY(row_reader_start(&table->rows, input, options, notes));
    const Columns *columns = &table->rows.layout.columns;
    table->columns_given = options->columns || table->rows.layout.by_languages;
    table->any_width = table->columns_given && options->separator;
    bool usual = columns->source.numbers[0] == 0 && columns->target.numbers[0] == 1;
    if (table->columns_given || usual || !columns->source.count)
        return OK;
    return row_reader_note(&table->rows, "the %s is column %zu and the %s column %zu (--columns changes them)",
                           source_noun(table), columns->source.numbers[0] + 1, target_noun(table),
                           columns->target.numbers[0] + 1);
}

Status table_open(LineReader *input, const TableOptions *options, Normalization normalization, LineList *notes,
                  Table **table) {
    TRY(ALLOCATE(*table, 1));
    **table = (Table){.normalization = normalization,
                      .gaps = options->first_reading ? GAPS_ASCII : GAPS_ANY_SCRIPT,
                      .source_only = options->source_only,
                      .labelled = options->labelled,
                      .keeps_ignored = options->keeps_ignored};
    Status status = start_table(*table, input, options, notes);
    if (status) {
        table_close(*table);
        *table = NULL;
    }
    return status;
}

// Commas and semicolons also occur in text, so a row of another width was probably split in the wrong place.
static Status check_width(const Table *table) {
    const Row *row = &table->rows.row;
    const Layout *layout = &table->rows.layout;
    if (*table->rows.dialect.separator == '\t' || table->any_width || row->filled < 2)
        return OK;
    bool narrow = row->cells.count < layout->extent && !layout->has_header && !table->columns_given;
    if (!narrow && row->extent <= layout->width)
        return OK;
    return fail(FAULT_INPUT,
                "%zu columns where others have %zu; put quotes round cells that hold a %s, or give both "
                "--separator and --columns",
                row->cells.count, layout->width, dialect_separator_name(&table->rows.dialect));
}

// In "label<TAB>text", further tabs belong to the text.
static bool text_takes_the_rest(const Table *table) {
    return table->labelled && !table->columns_given && *table->rows.dialect.separator == '\t' &&
           table->rows.layout.width == 2 && table->rows.layout.columns.target.numbers[0] == 1;
}

static Status warn_of_row(Table *table) {
    const Row *row = &table->rows.row;
    const Columns *columns = &table->rows.layout.columns;
    size_t line = table->rows.line;
    if (!table->warned_of_short_row && row->cells.count == 1 && columns_extent(columns) > 1 && !table->source_only) {
        table->warned_of_short_row = true;
        TRY(row_reader_note(&table->rows, "line %zu is the first without a separator, which leaves one side blank",
                            line));
    }
    for (size_t column = 0; column < row->extent && !table->warned_of_column && !text_takes_the_rest(table); column++) {
        if (*row_cell(row, column) && !columns_include(columns, column) && columns->target.count) {
            table->warned_of_column = true;
            if (table->labelled)
                return row_reader_note(&table->rows, "column %zu is ignored, though line %zu fills it", column + 1,
                                       line);
            TRY(row_reader_note(
                &table->rows,
                "column %zu is ignored, though line %zu fills it (--columns %zu+%zu,%zu joins it to the source)",
                column + 1, line, columns->source.numbers[0] + 1, column + 1, columns->target.numbers[0] + 1));
        }
    }
    return OK;
}

// Nothing in a table says which way to translate, so the user gets to see it.
static Status show_first_pair(Table *table) {
    const TextBuffer *source = &table->source, *target = &table->target;
    if (table->shown_a_pair || table->columns_given || !source->size || !target->size)
        return OK;
    table->shown_a_pair = true;
    return notes_add_first_pair(table->rows.notes, lines_name(table->rows.input), table->labelled, source->text,
                                target->text);
}

static Status join_ignored(Table *table) {
    TRY(text_buffer_set(&table->ignored, "", 0));
    for (size_t i = 0; i < table->rows.row.extent; i++) {
        if (columns_include(&table->rows.layout.columns, i))
            continue;
        TRY(text_buffer_add(&table->ignored, line_list_at(&table->cells, i), line_list_size_at(&table->cells, i)));
        TRY(text_buffer_add(&table->ignored, "\t", 1));
    }
    return OK;
}

static Status make_pair(Table *table, Pair *pair) {
    TRY(check_width(table));
    TRY(warn_of_row(table));
    const LineList *cells = &table->rows.row.cells;
    line_list_clear(&table->cells);
    for (size_t i = 0; i < cells->count; i++) {
        TRY(unicode_clean(line_list_at(cells, i), line_list_size_at(cells, i),
                          (TextOptions){.normalization = table->normalization}, &table->cell));
        TRY(line_list_add(&table->cells, table->cell.text, table->cell.size));
    }
    const Columns *columns = &table->rows.layout.columns;
    TRY(columns_join(&columns->source, &table->cells, table->gaps, &table->source));
    TRY(columns_join(table->source_only ? &(ColumnSet){0} : &columns->target, &table->cells, table->gaps,
                     &table->target));
    for (size_t column = 2; text_takes_the_rest(table) && column < table->rows.row.extent; column++) {
        TRY(text_buffer_add(&table->target, " ", table->target.size && *line_list_at(&table->cells, column)));
        TRY(text_buffer_add(&table->target, line_list_at(&table->cells, column),
                            line_list_size_at(&table->cells, column)));
    }
    TRY(table->keeps_ignored ? join_ignored(table) : OK);
    *pair = (Pair){table->source.text, table->target.text, table->source.size,
                   table->target.size, table->rows.line,   table->ignored.text};
    return show_first_pair(table);
}

Status table_next(Table *table, Pair *pair) {
    Status held = table->error;
    table->error = OK;
    TRY(held);
    *pair = (Pair){0};
    bool found = false;
    TRY(row_reader_next(&table->rows, &found));
    return found ? row_reader_locate(&table->rows, make_pair(table, pair)) : OK;
}

bool table_ready(Table *table) {
    bool ready = false;
    if (!table->error)
        table->error = row_reader_poll(&table->rows, &ready);
    return table->error || ready;
}

void table_close(Table *table) {
    if (!table)
        return;
    status_free(table->error);
    row_reader_release(&table->rows);
    line_list_free(&table->cells);
    free(table->cell.text);
    free(table->source.text);
    free(table->target.text);
    free(table->ignored.text);
    free(table);
}

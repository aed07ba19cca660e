#include "io/table/table.h"

#include "base/text.h"
#include "io/table/dialect.h"
#include "io/table/layout.h"
#include "io/text/unicode.h"

// How far the reader looks ahead to choose the layout, and from the first quote to choose what quotes mean.
enum { LAYOUT_BYTES = 256 << 10, QUOTE_BYTES = 8 << 20 };
enum { SHOWN_BYTES = 40 }; // of a cell in a note

struct Table {
    LineReader *input;
    LineList *notes;
    Normalization normalization;
    bool source_only; // rows may be typed one by one, so looking ahead never waits
    bool labelled;
    bool columns_given; // by the user
    bool any_width;     // the user gave both the separator and the columns
    LineList ahead;     // lines read and not yet used, from `next` on
    size_t next, lines_before;
    bool ended;
    Status error; // met by table_ready
    Dialect dialect;
    bool quotes_settled, warned_of_column, warned_of_short_row, shown_a_pair;
    Layout layout;
    Row row;
    LineList cells; // the row's, cleaned
    TextBuffer cell, source, target;
};

static const char *source_noun(const Table *table) {
    return table->labelled ? "label" : "source";
}

static const char *target_noun(const Table *table) {
    return table->labelled ? "text" : "target";
}

static size_t line_number(const Table *table, size_t index) {
    return table->lines_before + index + 1;
}

static Status at_line(const Table *table, size_t index, Status status) {
    return status_prefix(status, "%s, line %zu", lines_name(table->input), line_number(table, index));
}

PRINTF_LIKE(2, 3) static Status note(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    char *named = text ? text_format("%s: %s", lines_name(table->input), text) : NULL;
    Status status = named ? line_list_add(table->notes, named, strlen(named)) : fail_memory();
    free(text);
    free(named);
    return status;
}

static Status read_line(Table *table) {
    if (table->next == table->ahead.count) {
        table->lines_before += table->next;
        table->next = 0;
        line_list_clear(&table->ahead);
    }
    Line line;
    TRY(lines_next(table->input, &line));
    table->ended = !line.text;
    return line.text ? line_list_add(&table->ahead, line.text, line.size) : OK;
}

static Status look_ahead(Table *table, size_t bytes) {
    while (!table->ended && table->ahead.text_size < bytes && (!table->source_only || lines_ready(table->input)))
        TRY(read_line(table));
    return OK;
}

// Moves `next` to a line that is not blank, if one comes.
static Status skip_blank_lines(Table *table, bool wait) {
    for (;;) {
        for (; table->next < table->ahead.count; table->next++)
            if (!row_line_is_blank(line_list_at(&table->ahead, table->next)))
                return OK;
        if (table->ended || (!wait && !lines_ready(table->input)))
            return OK;
        TRY(read_line(table));
    }
}

static Status settle_quotes(Table *table) {
    const LineList *ahead = &table->ahead;
    if (table->quotes_settled)
        return OK;
    size_t start = ahead->starts[table->next];
    if (!memchr(ahead->text + start, '"', ahead->text_size - start))
        return OK;
    table->quotes_settled = true;
    TRY(look_ahead(table, QUOTE_BYTES));
    TRY(dialect_detect_quotes(&table->dialect, ahead, table->next, table->ended));
    return note(table, table->dialect.quoted ? "double quotes enclose cells (--quotes no keeps them as text)"
                                             : "double quotes are kept as text (--quotes yes reads them as CSV does)");
}

static Status choose_separator(Table *table, const TableOptions *options) {
    const char *first = line_list_at(&table->ahead, table->next);
    bool declared = !strncmp(first, "sep=", 4) && strlen(first) == 5; // Excel's way
    if (options->separator || declared) {
        table->next += declared;
        return dialect_name_separator(&table->dialect, options->separator ? options->separator : first + 4);
    }
    TRY(dialect_detect_separator(&table->dialect, &table->ahead, table->next));
    if (*table->dialect.separator != '\t' &&
        (!strncmp(first, "{\"", 2) || !strncmp(first, "[{", 2) || !strcmp(first, "[") || !strncmp(first, "<?xml", 5)))
        return fail(FAULT_INPUT, "this is JSON or XML, not a table; convert it to TSV or CSV");
    if (!*table->dialect.separator && !table->source_only)
        return fail(FAULT_INPUT,
                    "no tab, comma, semicolon or pipe splits the rows into columns; name the separator, "
                    "as in --separator space%s",
                    table->labelled ? "" : ", or give two files with --src and --tgt");
    return OK;
}

static Status note_layout(Table *table, const TableOptions *options) {
    const Layout *layout = &table->layout;
    const Columns *columns = &layout->columns;
    if (!options->separator)
        TRY(note(table, "the separator is %s (--separator changes it)", dialect_separator_name(&table->dialect)));
    if (layout->has_title)
        TRY(note(table, "skipping the title at line %zu (--header no keeps it)",
                 line_number(table, layout->title_line)));
    if (options->header == CHOICE_AUTO && layout->has_header)
        TRY(note(table, "line %zu is a header (--header no reads it as data)",
                 line_number(table, layout->header_line)));
    if (options->header == CHOICE_AUTO && !layout->has_header)
        TRY(note(table, "line %zu is data (--header yes skips it)", line_number(table, layout->data_line)));
    if (options->columns || (columns->source.numbers[0] == 0 && columns->target.numbers[0] == 1))
        return OK;
    return note(table, "the %s is column %zu and the %s column %zu (--columns changes them)", source_noun(table),
                columns->source.numbers[0] + 1, target_noun(table), columns->target.numbers[0] + 1);
}

static Status start_table(Table *table, const TableOptions *options) {
    TRY(skip_blank_lines(table, true));
    if (table->ended)
        return OK;
    TRY(look_ahead(table, LAYOUT_BYTES));
    size_t first = table->next;
    TRY(at_line(table, first, choose_separator(table, options)));
    if (table->next == table->ahead.count)
        return OK;
    table->dialect.quoted = options->quotes == CHOICE_YES;
    table->quotes_settled = options->quotes != CHOICE_AUTO || *table->dialect.separator == ' ';
    TRY(settle_quotes(table));
    TRY(at_line(table, first, layout_detect(&table->ahead, table->next, table->dialect, options, &table->layout)));
    table->next = table->layout.data_line;
    return note_layout(table, options);
}

Status table_open(LineReader *input, const PairFiles *files, LineList *notes, Table **table) {
    const TableOptions *options = &files->layout;
    TRY(ALLOCATE(*table, 1));
    **table = (Table){.input = input,
                      .notes = notes,
                      .normalization = files->text.normalization,
                      .source_only = options->source_only,
                      .labelled = options->labelled,
                      .columns_given = options->columns != NULL,
                      .any_width = options->columns && options->separator};
    Status status = start_table(*table, options);
    if (status) {
        table_close(*table);
        *table = NULL;
    }
    return status;
}

static Status parse_next_row(Table *table) {
    TRY(settle_quotes(table));
    TRY(row_parse(&table->row, &table->ahead, table->next, table->dialect));
    while (table->row.state == ROW_UNCLOSED && !table->ended) {
        TRY(read_line(table));
        TRY(row_parse(&table->row, &table->ahead, table->next, table->dialect));
    }
    if (table->row.state == ROW_COMPLETE)
        return OK;
    return at_line(table, table->next,
                   fail(FAULT_INPUT, "a quoted cell %s; double each quote inside a cell, or pass --quotes no",
                        table->row.state == ROW_UNCLOSED ? "is never closed" : "does not end at a separator"));
}

// Commas and semicolons also occur in text, so a row of another width was probably split in the wrong place.
static Status check_width(const Table *table) {
    const Row *row = &table->row;
    const Layout *layout = &table->layout;
    if (*table->dialect.separator == '\t' || table->any_width || row->filled < 2)
        return OK;
    bool narrow = row->cells.count < layout->extent && !layout->has_header && !table->columns_given;
    if (!narrow && row->extent <= layout->width)
        return OK;
    return fail(FAULT_INPUT,
                "%zu columns where others have %zu; put quotes round cells that hold a %s, or give both "
                "--separator and --columns",
                row->cells.count, layout->width, dialect_separator_name(&table->dialect));
}

// In "label<TAB>text", further tabs belong to the text.
static bool text_takes_the_rest(const Table *table) {
    return table->labelled && !table->columns_given && *table->dialect.separator == '\t' && table->layout.width == 2 &&
           table->layout.columns.target.numbers[0] == 1;
}

static Status warn_of_row(Table *table) {
    const Row *row = &table->row;
    const Columns *columns = &table->layout.columns;
    size_t line = line_number(table, table->next);
    if (!table->warned_of_short_row && row->cells.count == 1 && columns_extent(columns) > 1 && !table->source_only) {
        table->warned_of_short_row = true;
        TRY(note(table, "line %zu is the first without a separator, which leaves one side blank", line));
    }
    for (size_t column = 0; column < row->extent && !table->warned_of_column && !text_takes_the_rest(table); column++) {
        if (*row_cell(row, column) && !columns_include(columns, column) && columns->target.count) {
            table->warned_of_column = true;
            if (table->labelled)
                return note(table, "column %zu is ignored, though line %zu fills it", column + 1, line);
            TRY(note(table,
                     "column %zu is ignored, though line %zu fills it (--columns %zu+%zu,%zu joins it to the source)",
                     column + 1, line, columns->source.numbers[0] + 1, column + 1, columns->target.numbers[0] + 1));
        }
    }
    return OK;
}

static int shown_size(const TextBuffer *text) {
    size_t size = text->size < SHOWN_BYTES ? text->size : SHOWN_BYTES;
    while ((text->text[size] & 0xc0) == 0x80) // within a character
        size--;
    return (int)size;
}

// Nothing in a table says which way to translate, so the user gets to see it.
static Status show_first_pair(Table *table) {
    const TextBuffer *source = &table->source, *target = &table->target;
    if (table->shown_a_pair || table->columns_given || !source->size || !target->size)
        return OK;
    table->shown_a_pair = true;
    return note(table, "the first %s is '%.*s%s', and its %s '%.*s%s' (--columns changes that)", source_noun(table),
                shown_size(source), source->text, source->size > SHOWN_BYTES ? "..." : "", target_noun(table),
                shown_size(target), target->text, target->size > SHOWN_BYTES ? "..." : "");
}

static Status make_pair(Table *table, Pair *pair) {
    TRY(check_width(table));
    TRY(warn_of_row(table));
    const LineList *cells = &table->row.cells;
    line_list_clear(&table->cells);
    for (size_t i = 0; i < cells->count; i++) {
        TRY(unicode_clean(line_list_at(cells, i), line_list_size_at(cells, i),
                          (TextOptions){.normalization = table->normalization}, &table->cell));
        TRY(line_list_add(&table->cells, table->cell.text, table->cell.size));
    }
    const Columns *columns = &table->layout.columns;
    TRY(columns_join(&columns->source, &table->cells, &table->source));
    TRY(columns_join(table->source_only ? &(ColumnSet){0} : &columns->target, &table->cells, &table->target));
    for (size_t column = 2; text_takes_the_rest(table) && column < table->row.extent; column++) {
        TRY(text_buffer_add(&table->target, " ", table->target.size && *line_list_at(&table->cells, column)));
        TRY(text_buffer_add(&table->target, line_list_at(&table->cells, column),
                            line_list_size_at(&table->cells, column)));
    }
    *pair = (Pair){table->source.text, table->target.text, table->source.size, table->target.size,
                   line_number(table, table->next)};
    return show_first_pair(table);
}

Status table_next(Table *table, Pair *pair) {
    Status held = table->error;
    table->error = OK;
    TRY(held);
    for (*pair = (Pair){0}; !pair->source; table->next += table->row.lines) {
        TRY(skip_blank_lines(table, true));
        if (table->next == table->ahead.count)
            return OK;
        TRY(parse_next_row(table));
        if (table->row.filled)
            TRY(at_line(table, table->next, make_pair(table, pair)));
    }
    return OK;
}

bool table_ready(Table *table) {
    if (!table->error)
        table->error = skip_blank_lines(table, false);
    return table->error || table->ended || table->next < table->ahead.count;
}

void table_close(Table *table) {
    if (!table)
        return;
    status_free(table->error);
    line_list_free(&table->ahead);
    line_list_free(&table->cells);
    row_free(&table->row);
    free(table->cell.text);
    free(table->source.text);
    free(table->target.text);
    free(table);
}

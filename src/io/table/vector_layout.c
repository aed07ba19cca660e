#include "io/table/vector_layout.h"

#include "base/text.h"
#include "io/table/dialect.h"
#include "io/table/labels.h"
#include "io/table/number.h"

enum { SAMPLED_ROWS = 64, SHOWN_BYTES = 40 };

// The first rows that are not empty.
typedef struct {
    Row rows[SAMPLED_ROWS];
    size_t ends[SAMPLED_ROWS]; // the line after each
    size_t count;
} Sample;

// Lines that row_parse cannot take as they are: runs of blanks become tabs, and the brackets of a list go.
static Status rewrite(VectorLayout *layout, const char *line, bool listed) {
    bool spaced = *layout->dialect.separator == ' ';
    line += strspn(line, listed ? " \t[" : " \t");
    TRY(text_buffer_set(&layout->line, line, row_line_is_blank(line) ? 0 : strlen(line)));
    char *text = layout->line.text;
    size_t size = 0;
    for (const char *at = text; *at; at++) {
        if (!spaced || (*at != ' ' && *at != '\t'))
            text[size++] = *at;
        else if (text[size - 1] != '\t')
            text[size++] = '\t';
    }
    while (size && strchr(listed ? " \t]," : " \t,", text[size - 1]))
        size--;
    line_list_clear(&layout->rewritten);
    return line_list_add(&layout->rewritten, text, size);
}

Status vector_layout_split(VectorLayout *layout, const LineList *lines, size_t first, Row *row) {
    const char *line = line_list_at(lines, first);
    bool spaced = *layout->dialect.separator == ' ';
    bool listed =
        line[strspn(line, " ")] == '[' && strchr(line, ']') && !strrchr(line, ']')[strspn(strrchr(line, ']'), "], ")];
    if (!spaced && !listed && !row_line_is_blank(line))
        return row_parse(row, lines, first, layout->dialect);
    Dialect dialect = spaced ? (Dialect){"\t", false} : layout->dialect;
    TRY(rewrite(layout, line, listed));
    return row_parse(row, &layout->rewritten, 0, dialect);
}

// The first of these that most lines hold. A comma comes late, since it may be the decimal mark.
static char common_separator(const LineList *lines) {
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        size_t filled = 0, holding = 0;
        for (size_t i = 0; i < lines->count; i++) {
            const char *line = line_list_at(lines, i);
            filled += !row_line_is_blank(line);
            holding += !row_line_is_blank(line) && strchr(line, *candidate);
        }
        if (2 * holding >= filled)
            return *candidate;
    }
    return ' ';
}

static Status take_sample(VectorLayout *layout, const LineList *lines, Sample *sample) {
    for (size_t line = 0; line < lines->count && sample->count < SAMPLED_ROWS;) {
        Row *row = &sample->rows[sample->count];
        TRY(vector_layout_split(layout, lines, line, row));
        line += row->lines;
        if (row->filled && row->state == ROW_COMPLETE)
            sample->ends[sample->count++] = line;
    }
    return sample->count ? OK : fail(FAULT_INPUT, "there is no row of numbers");
}

// The commonest, and of those the widest.
static size_t common_extent(const Sample *sample) {
    size_t best = 0, most = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t extent = sample->rows[i].extent, count = 0;
        for (size_t other = 0; other < sample->count; other++)
            count += sample->rows[other].extent == extent;
        if (count > most || (count == most && extent > best)) {
            most = count;
            best = extent;
        }
    }
    return best;
}

static char decimal_mark(const VectorLayout *layout, const Sample *sample) {
    for (size_t i = 0; i < sample->count; i++)
        for (size_t used = 0; used < layout->used_count; used++)
            if (cell_has_decimal_comma(row_cell(&sample->rows[i], layout->used[used])))
                return ',';
    return '.';
}

static Status choose_given_columns(VectorLayout *layout, const char *choice) {
    for (const char *at = choice; *at;) {
        char *end = NULL;
        size_t first = strtoul(at, &end, 10), last = first;
        if (end != at && *end == '-')
            last = strtoul(end + 1, &end, 10);
        if (first < 1 || last < first || (*end && *end != ','))
            return fail(FAULT_INPUT, "--columns takes numbers from 1 and ranges, as in 2-5,7, not '%s'", choice);
        if (last > layout->extent || layout->used_count + (last - first) >= layout->extent)
            return fail(FAULT_INPUT, "--columns %s asks for more than the table's %zu columns", choice, layout->extent);
        while (first <= last)
            layout->used[layout->used_count++] = first++ - 1;
        at = end + (*end == ',');
    }
    return OK;
}

// Those in which the full rows hold no more names than numbers.
static void choose_numeric_columns(VectorLayout *layout, const Sample *sample) {
    for (size_t column = 0; column < layout->extent; column++) {
        size_t names = 0, others = 0;
        for (size_t i = 0; i < sample->count; i++) {
            const char *cell = row_cell(&sample->rows[i], column);
            if (*cell && sample->rows[i].extent == layout->extent)
                ++*(cell_is_text(cell) ? &names : &others);
        }
        if (others && others >= names)
            layout->used[layout->used_count++] = column;
        else if (!layout->first_unused)
            layout->first_unused = column + 1;
    }
}

static size_t count_numbers(const VectorLayout *layout, const Row *row) {
    size_t count = 0;
    float value = 0;
    for (size_t i = 0; i < layout->used_count; i++)
        count += number_parse(row_cell(row, layout->used[i]), layout->decimal_mark, &value);
    return count;
}

static bool spells(const char *cell, size_t number) {
    return *cell && !cell[strspn(cell, "0123456789")] && strtoul(cell, NULL, 10) == number;
}

// pandas names columns 0, 1, 2, after an empty cell if it writes the index. word2vec starts with the two sizes.
static bool is_numeric_header(const VectorLayout *layout, const Sample *sample) {
    const Row *row = &sample->rows[0];
    if (sample->count < 2)
        return false;
    if (row->extent == 2 && layout->first_unused == 1 && spells(row_cell(row, 1), layout->extent - 1))
        return !cell_is_text(row_cell(row, 0));
    size_t first = !*row_cell(row, 0);
    for (size_t column = first; column < layout->extent; column++)
        if (!spells(row_cell(row, column), column - first))
            return false;
    return first || (layout->extent > 2 && strchr(row_cell(&sample->rows[1], 1), layout->decimal_mark));
}

static bool is_heading(const VectorLayout *layout, const Row *row) {
    bool has_name = cell_is_text(row_cell(row, 0)) && row->extent < layout->extent;
    for (size_t i = 0; i < layout->used_count; i++)
        has_name |= cell_is_text(row_cell(row, layout->used[i]));
    const char *first = row_cell(row, 0);
    bool comment = first[0] == '#' && (!first[1] || first[1] == ' '); // and not a spreadsheet's #N/A
    return comment || (has_name && !count_numbers(layout, row));
}

// The data follows the last row of names above the first row of numbers. A faulty row below that is an error later.
static size_t find_first_data(const VectorLayout *layout, const Sample *sample, Choice header) {
    if (header == CHOICE_NO)
        return 0;
    size_t first_data = is_numeric_header(layout, sample);
    for (size_t i = first_data; i < sample->count && count_numbers(layout, &sample->rows[i]) < layout->used_count; i++)
        if (is_heading(layout, &sample->rows[i]))
            first_data = i + 1;
    return first_data ? first_data : header == CHOICE_YES;
}

// Row numbers and ids are no coordinates. pandas leaves their name empty, and R leaves it out.
static void drop_ids(VectorLayout *layout, const Row *header) {
    const char *name = row_cell(header, 0);
    bool full = header->extent == layout->extent, unnamed = header->extent + 1 == layout->extent && header->extent > 1;
    bool ids = *name != '#' && (unnamed || (full && (!*name || label_of(name) == LABEL_ID)));
    if (!ids || layout->used_count < 2 || layout->used[0] != 0)
        return;
    memmove(layout->used, layout->used + 1, --layout->used_count * sizeof *layout->used);
    layout->first_unused = 1;
}

static Status detect(const LineList *lines, const TableOptions *options, Sample *sample, VectorLayout *layout) {
    layout->dialect = (Dialect){{common_separator(lines)}, options->quotes != CHOICE_NO};
    if (options->separator)
        TRY(dialect_name_separator(&layout->dialect, options->separator));
    if (options->quotes == CHOICE_AUTO && *layout->dialect.separator == '\t')
        TRY(dialect_detect_quotes(&layout->dialect, lines, 0, false));
    TRY(take_sample(layout, lines, sample));
    layout->extent = common_extent(sample);
    TRY(ALLOCATE(layout->used, layout->extent));
    if (options->columns)
        TRY(choose_given_columns(layout, options->columns));
    else
        choose_numeric_columns(layout, sample);
    if (!layout->used_count)
        return fail(FAULT_INPUT, "no column holds numbers; text is clustered with --model and --input");
    if (layout->used_count > WIDEST_VECTOR)
        return fail(FAULT_INPUT, "a row has %zu numbers, and may have %d", layout->used_count, WIDEST_VECTOR);

    layout->decimal_mark = decimal_mark(layout, sample);
    size_t first_data = find_first_data(layout, sample, options->header);
    layout->has_header = first_data > 0;
    layout->data_line = first_data ? sample->ends[first_data - 1] : 0;
    if (first_data && !options->columns)
        drop_ids(layout, &sample->rows[first_data - 1]);
    return OK;
}

Status vector_layout_detect(const LineList *lines, const TableOptions *options, VectorLayout *layout) {
    Sample sample = {0};
    Status status = detect(lines, options, &sample, layout);
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        row_free(&sample.rows[i]);
    return status;
}

static Status fail_cell(const VectorLayout *layout, const char *cell, size_t column) {
    if (!*cell)
        return fail(FAULT_INPUT, "column %zu is empty: fill it, or choose others with --columns", column + 1);
    size_t shown = strnlen(cell, SHOWN_BYTES);
    while ((cell[shown] & 0xc0) == 0x80) // within a character
        shown--;
    return fail(FAULT_INPUT,
                "column %zu holds '%.*s', not a finite 32-bit number such as -1234%c5: mend it, or see --columns, "
                "--header and --separator",
                column + 1, (int)shown, cell, layout->decimal_mark);
}

Status vector_layout_parse(const VectorLayout *layout, const Row *row, float *values) {
    if (row->extent > layout->extent || row->cells.count <= layout->used[layout->used_count - 1])
        return fail(FAULT_INPUT, "%zu column%s where other rows have %zu", row->extent, row->extent == 1 ? "" : "s",
                    layout->extent);
    for (size_t i = 0; i < layout->used_count; i++) {
        const char *cell = row_cell(row, layout->used[i]);
        if (!number_parse(cell, layout->decimal_mark, &values[i]))
            return fail_cell(layout, cell, layout->used[i]);
    }
    return OK;
}

Status vector_note_add(LineList *notes, char *text) {
    Status status = text ? line_list_add(notes, text, strlen(text)) : fail_memory();
    free(text);
    return status;
}

Status vector_layout_describe(const VectorLayout *layout, const TableOptions *options, const char *name,
                              LineList *notes) {
    if (!options->separator && layout->extent > 1)
        TRY(vector_note_add(notes, text_format("%s: the separator is %s (--separator changes it)", name,
                                               dialect_separator_name(&layout->dialect))));
    if (layout->decimal_mark == ',')
        TRY(vector_note_add(notes, text_format("%s: the decimal mark is a comma", name)));
    if (layout->has_header && options->header == CHOICE_AUTO)
        TRY(vector_note_add(
            notes, text_format("%s: line %zu is a header (--header no reads it as data)", name, layout->data_line)));
    if (layout->first_unused)
        TRY(vector_note_add(notes, text_format("%s: ignoring columns of names, ids or blanks, the first of them %zu "
                                               "(--columns chooses)",
                                               name, layout->first_unused)));
    return OK;
}

void vector_layout_free(VectorLayout *layout) {
    free(layout->used);
    line_list_free(&layout->rewritten);
    free(layout->line.text);
}

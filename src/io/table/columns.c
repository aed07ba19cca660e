#include "io/table/columns.h"

#include "io/text/unicode.h"

#include <strings.h>

bool columns_are_named(const char *choice) {
    return choice && choice[strspn(choice, "0123456789+,- ")];
}

static Status find_column(const char *name, const Row *header, size_t *column) {
    size_t size = strlen(name);
    if (strspn(name, "0123456789-") >= size) {
        long number = size ? strtol(name, NULL, 10) : 0;
        *column = (size_t)number - 1;
        if (number < 1 || memchr(name, '-', size))
            return fail(FAULT_INPUT, "--columns takes numbers from 1 or names, as in 2,1 or 1+3,2");
        return OK;
    }
    size_t matches = 0;
    for (size_t i = 0; header && i < header->cells.count; i++) {
        if (line_list_size_at(&header->cells, i) == size && !strncasecmp(row_cell(header, i), name, size)) {
            *column = i;
            matches++;
        }
    }
    if (matches == 1)
        return OK;
    const char *cause = matches ? "several columns have the name" : "no header row has a column named";
    return fail(FAULT_INPUT, "--columns: %s '%.*s'", cause, (int)size, name);
}

static Status add_name(const char *name, size_t size, LineList *names) {
    for (; size && *name == ' '; size--)
        name++;
    while (size && name[size - 1] == ' ')
        size--;
    return line_list_add(names, name, size);
}

Status columns_split(const char *choice, LineList *names, Columns *columns) {
    *columns = (Columns){0};
    for (ColumnSet *set = &columns->source;; choice++) {
        size_t size = strcspn(choice, "+,");
        if (set->count == MOST_JOINED)
            return fail(FAULT_INPUT, "--columns joins at most %d columns", MOST_JOINED);
        set->numbers[set->count++] = names->count;
        TRY(add_name(choice, size, names));
        choice += size;
        if (!*choice)
            return OK;
        if (*choice == ',' && set == &columns->target)
            return fail(FAULT_INPUT, "--columns takes a source and a target; join further columns as in 1+3,2");
        if (*choice == ',')
            set = &columns->target;
    }
}

static Status find_columns(const LineList *names, const Row *header, ColumnSet *set) {
    for (size_t i = 0; i < set->count; i++)
        TRY(find_column(line_list_at(names, set->numbers[i]), header, &set->numbers[i]));
    return OK;
}

Status columns_parse(const char *choice, const Row *header, Columns *columns) {
    LineList names = {0};
    Status status = columns_split(choice, &names, columns);
    if (!status)
        status = find_columns(&names, header, &columns->source);
    if (!status)
        status = find_columns(&names, header, &columns->target);
    line_list_free(&names);
    return status;
}

static bool set_includes(const ColumnSet *set, size_t column) {
    for (size_t i = 0; i < set->count; i++)
        if (set->numbers[i] == column)
            return true;
    return false;
}

bool columns_include(const Columns *columns, size_t column) {
    return set_includes(&columns->source, column) || set_includes(&columns->target, column);
}

static size_t widen(size_t extent, const ColumnSet *set) {
    for (size_t i = 0; i < set->count; i++)
        extent = set->numbers[i] < extent ? extent : set->numbers[i] + 1;
    return extent;
}

size_t columns_extent(const Columns *columns) {
    return widen(widen(0, &columns->source), &columns->target);
}

static bool parts_tags(int32_t code, TagGaps gaps) {
    if (code < 0x80 || gaps == GAPS_ASCII)
        return code == ' ' || code == ';' || code == ',' || code == '|';
    bool is_arabic = code == 0x60c || code == 0x61b;
    bool is_wide = code == 0x3001 || code == 0xff0c || code == 0xff1b || code == 0xff5c;
    return is_arabic || is_wide || is_invisible(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

Status tags_append(const char *cell, TagGaps gaps, TextBuffer *text) {
    bool in_tag = false;
    for (size_t at = 0, size = strlen(cell), step; at < size; at += step) {
        int32_t code;
        step = unicode_next(cell + at, size - at, &code);
        bool is_gap = parts_tags(code, gaps);
        TRY(is_gap || in_tag ? OK : text_buffer_add(text, "\t", 1));
        TRY(is_gap ? OK : text_buffer_add(text, cell + at, step));
        in_tag = !is_gap;
    }
    return OK;
}

Status columns_join(const ColumnSet *set, const LineList *cells, TagGaps gaps, TextBuffer *text) {
    TRY(text_buffer_set(text, "", 0));
    for (size_t i = 0; i < set->count; i++) {
        const char *cell = set->numbers[i] < cells->count ? line_list_at(cells, set->numbers[i]) : "";
        if (i == 0)
            TRY(text_buffer_add(text, cell, strlen(cell)));
        else if (text->size) // tags alone leave the side blank
            TRY(tags_append(cell, gaps, text));
    }
    return OK;
}

#include "io/table/row.h"

#include "io/text/lines.h"

enum { SHOWN_BYTES = 40 };

typedef struct {
    const LineList *lines;
    size_t first;
    const char *at;
} Cursor;

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

static Status add_cell(Row *row, const char *text, size_t size) {
    for (; size && is_blank(*text); size--)
        text++;
    while (size && is_blank(text[size - 1]))
        size--;
    if (size) {
        row->filled++;
        row->extent = row->cells.count + 1;
    }
    return line_list_add(&row->cells, text, size);
}

static Status split_once(Row *row, const char *line) {
    line += strspn(line, " \t");
    size_t size = strcspn(line, " \t");
    TRY(add_cell(row, line, size));
    return line[size] ? add_cell(row, line + size, strlen(line + size)) : OK;
}

// The cursor starts after the opening quote, and ends after the closing one and any spaces.
static Status read_quoted(Row *row, Cursor *cursor) {
    row->has_quoted_cell = true;
    row->cell.size = 0;
    for (;;) {
        size_t size = strcspn(cursor->at, "\"");
        TRY(text_buffer_add(&row->cell, cursor->at, size));
        cursor->at += size;
        if (cursor->at[0] && cursor->at[1] != '"') {
            cursor->at += 1 + strspn(cursor->at + 1, " ");
            return add_cell(row, row->cell.text, row->cell.size);
        }
        if (cursor->at[0]) {
            TRY(text_buffer_add(&row->cell, "\"", 1));
            cursor->at += 2;
            continue;
        }
        bool too_long = row->lines == ROW_LINE_LIMIT || row->cell.size > LINE_LIMIT;
        if (too_long || cursor->first + row->lines == cursor->lines->count) {
            row->state = too_long ? ROW_MALFORMED : ROW_UNCLOSED;
            return OK;
        }
        TRY(text_buffer_add(&row->cell, " ", 1));
        cursor->at = line_list_at(cursor->lines, cursor->first + row->lines++);
    }
}

static Status read_plain(Row *row, Cursor *cursor, const char *separator) {
    const char *text = cursor->at, *end = *separator ? strstr(text, separator) : NULL;
    size_t size = end ? (size_t)(end - text) : strlen(text);
    row->has_stray_quote |= memchr(text, '"', size) != NULL;
    cursor->at += size;
    return add_cell(row, text, size);
}

bool row_line_is_blank(const char *line) {
    return !line[strspn(line, " \t")] || (!strncmp(line, "```", 3) && !line[3 + strspn(line + 3, "ctsv")]);
}

static Status split(Row *row, const LineList *lines, size_t first, Dialect dialect) {
    Cursor cursor = {lines, first, line_list_at(lines, first)};
    if (*dialect.separator == ' ')
        return split_once(row, cursor.at);
    for (size_t gap = strlen(dialect.separator);; cursor.at += gap) {
        cursor.at += strspn(cursor.at, " ");
        bool quoted = dialect.quoted && *cursor.at == '"';
        cursor.at += quoted;
        TRY(quoted ? read_quoted(row, &cursor) : read_plain(row, &cursor, dialect.separator));
        if (*cursor.at && (!gap || strncmp(cursor.at, dialect.separator, gap) != 0))
            row->state = ROW_MALFORMED;
        if (row->state != ROW_COMPLETE)
            row->lines = 1;
        if (row->state != ROW_COMPLETE || !*cursor.at)
            return OK;
    }
}

static bool is_list(const char *line) {
    const char *closing = strrchr(line, ']');
    return line[strspn(line, " ")] == '[' && closing && !closing[strspn(closing, "], ")];
}

// Runs of blanks become tabs if `spaced`, and the brackets of a list go.
static Status rewrite(Row *row, const char *line, bool spaced) {
    bool listed = is_list(line);
    line += strspn(line, listed ? " \t[" : " \t");
    TRY(text_buffer_set(&row->cell, line, row_line_is_blank(line) ? 0 : strlen(line)));
    char *text = row->cell.text;
    size_t size = 0;
    for (const char *at = text; *at; at++) {
        if (!spaced || !is_blank(*at))
            text[size++] = *at;
        else if (text[size - 1] != '\t')
            text[size++] = '\t';
    }
    while (size && strchr(listed ? " \t]," : " \t,", text[size - 1]))
        size--;
    line_list_clear(&row->rewritten);
    return line_list_add(&row->rewritten, text, size);
}

Status row_parse(Row *row, const LineList *lines, size_t first, Dialect dialect) {
    line_list_clear(&row->cells);
    *row = (Row){.cells = row->cells, .lines = 1, .cell = row->cell, .rewritten = row->rewritten};
    const char *line = line_list_at(lines, first);
    bool spaced = *dialect.separator == ' ';
    if (!dialect.numeric || !(spaced || is_list(line) || row_line_is_blank(line)))
        return split(row, lines, first, dialect);
    TRY(rewrite(row, line, spaced));
    return split(row, &row->rewritten, 0, spaced ? (Dialect){.separator = "\t"} : dialect);
}

const char *row_cell(const Row *row, size_t column) {
    return column < row->cells.count ? line_list_at(&row->cells, column) : "";
}

int cell_shown_size(const char *cell) {
    size_t size = strnlen(cell, SHOWN_BYTES);
    while ((cell[size] & 0xc0) == 0x80) // within a character
        size--;
    return (int)size;
}

void row_free(Row *row) {
    line_list_free(&row->rewritten);
    line_list_free(&row->cells);
    free(row->cell.text);
    *row = (Row){0};
}
